package audit

import (
	"cmp"
	"strconv"
	"strings"

	"roce_exporter/internal/fabric"
)

// action is a change for which each platform has its own command.
type action int

const (
	noAction action = iota
	setTrafficClass
	setCMToS
	trustDSCP
	setVLANPriority
	attachClassifier
	mapDSCP
	enablePFC
	disableGlobalPause
	assignBuffer
	setCableLength
	enableDCQCN
	enableNP
	enableRP
	enableECN
	setCNPDSCP
	setCNPPriority
	setMTU
	setClassMTU
	enableDCBX
)

// fix is an action and its arguments. It becomes text only when someone is to read it.
type fix struct {
	action      action
	classes     classes
	dscp, value int
	// rdma defaults to the first RDMA port of the netdev.
	rdma *rdmaPort
}

const commandSeparator = " ; "

// command fills in the platform's template, once for each class if it has {class} or {queue}.
func (f fix) command(p *port) string {
	template, ok := p.platform.commands[f.action]
	if !ok && p.system.kind != fabric.Switch && p.system.esxi == nil {
		template = linuxCommands[f.action]
	}
	rdma := cmp.Or(f.rdma, p.firstRDMA())
	if strings.Contains(template, "{device}") && rdma.device == "" {
		return ""
	}
	const ect0 = 2
	arguments := []string{
		"{port}", shellQuote(p.name),
		"{netdev}", shellQuote(cmp.Or(p.bond, p.name)),
		"{device}", shellQuote(rdma.device),
		"{device_port}", shellQuote(rdma.number),
		"{dscp}", strconv.Itoa(f.dscp),
		"{tos}", strconv.Itoa(f.dscp<<2 | ect0),
		"{value}", strconv.Itoa(f.value),
		"{flags}", f.classes.asFlags(),
		"{mask}", f.classes.asMask(),
	}
	if !strings.Contains(template, "{class}") {
		return strings.NewReplacer(arguments...).Replace(template)
	}
	var commands []string
	for class := range f.classes.each {
		perClass := append([]string{
			"{class}", strconv.Itoa(class),
			"{queue}", p.queuesOf(classesOf(class)).String(),
		}, arguments...)
		commands = append(commands, strings.NewReplacer(perClass...).Replace(template))
	}
	return strings.Join(commands, commandSeparator)
}

func (p *port) firstRDMA() *rdmaPort {
	if len(p.rdma) == 0 {
		return &rdmaPort{}
	}
	return p.rdma[0]
}

// asFlags writes priority 3 as 0,0,0,1,0,0,0,0.
func (c classes) asFlags() string {
	flags := make([]int, fabric.Priorities)
	for class := range c.each {
		flags[class] = 1
	}
	return joinNumbers(flags)
}

// shellQuote makes a name one word. Linux allows `;` and `$` in the name of a netdev.
func shellQuote(name string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:"
	if name != "" && strings.Trim(name, plain) == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
