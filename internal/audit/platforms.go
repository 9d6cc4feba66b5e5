package audit

import "roce_exporter/internal/fabric"

// platform is what the audit knows of a NIC driver or a switch OS.
type platform struct {
	// unlistedToQueue0 puts what no classifier matches in queue 0. Other switches have a default map.
	unlistedToQueue0 bool
	// pcpNeedsVLAN is for drivers that send untagged RoCE in priority 0. Others add a priority tag.
	pcpNeedsVLAN bool
	// needsFlowControl is for drivers that slow RoCE down when they find neither PFC nor global pause.
	needsFlowControl bool
	// commands are templates: see fix.command. A NIC falls back on linuxCommands.
	commands map[action]string
}

func platformOf(p *port) *platform {
	if p.system.esxi != nil {
		return esxiPlatform(p)
	}
	known := drivers[p.driver]
	if p.system.kind == fabric.Switch {
		known = switchSystems[p.system.os]
	}
	if known == nil {
		return &platform{}
	}
	return known
}

// linuxCommands need only iproute2, ethtool and configfs.
var linuxCommands = map[action]string{
	setCMToS:           "mkdir -p /sys/kernel/config/rdma_cm/{device} && echo {tos} > /sys/kernel/config/rdma_cm/{device}/ports/{device_port}/default_roce_tos",
	trustDSCP:          "dcb app replace dev {port} dscp-prio {dscp}:{class}",
	mapDSCP:            "dcb app replace dev {port} dscp-prio {dscp}:{class}",
	enablePFC:          "dcb pfc set dev {port} prio-pfc {class}:on",
	disableGlobalPause: "ethtool -A {port} rx off tx off",
	setMTU:             "ip link set dev {netdev} mtu {value}",
}

const (
	mlx5SetCMToS = "cma_roce_tos -d {device} -t {tos}"
	mlx5EnableNP = "echo 1 > /sys/class/net/{port}/ecn/roce_np/enable/{class}"
	mlx5EnableRP = "echo 1 > /sys/class/net/{port}/ecn/roce_rp/enable/{class}"

	irdmaEnableDCQCN = "mkdir -p /sys/kernel/config/irdma/{device} && echo 1 > /sys/kernel/config/irdma/{device}/roce_dcqcn_enable"

	bnxtConfig      = "mkdir -p /sys/kernel/config/bnxt_re/{device} && cd /sys/kernel/config/bnxt_re/{device}/ports/{device_port}/cc && "
	bnxtApply       = " && echo -n 0x1 > apply"
	bnxtEnableDCQCN = bnxtConfig + "echo -n 0x1 > ecn_marking && echo -n 0x1 > ecn_enable" + bnxtApply

	qedOptions     = "echo options qed "
	qedApply       = " >> /etc/modprobe.d/qed.conf # then reload qed"
	qedEnableDCQCN = qedOptions + "dcqcn_enable=1 dcqcn_notification_point=1 dcqcn_reaction_point=1" + qedApply
)

var drivers = map[string]*platform{
	"mlx5_core": {
		pcpNeedsVLAN: true,
		commands: map[action]string{
			setTrafficClass: "echo {tos} > /sys/class/infiniband/{device}/tc/{device_port}/traffic_class" + commandSeparator + mlx5SetCMToS,
			setCMToS:        mlx5SetCMToS,
			trustDSCP:       "mlnx_qos -i {port} --trust dscp",
			mapDSCP:         "mlnx_qos -i {port} --dscp2prio set,{dscp},{class}",
			enablePFC:       "mlnx_qos -i {port} --pfc {flags}",
			assignBuffer:    "mlnx_qos -i {port} --prio2buffer={flags}",
			setCableLength:  "mlnx_qos -i {port} --cable_len={value}",
			enableNP:        mlx5EnableNP,
			enableRP:        mlx5EnableRP,
			enableDCQCN:     mlx5EnableNP + commandSeparator + mlx5EnableRP,
			setCNPDSCP:      "echo {dscp} > /sys/class/net/{port}/ecn/roce_np/cnp_dscp",
			setCNPPriority:  "echo {class} > /sys/class/net/{port}/ecn/roce_np/cnp_802p_prio",
		},
	},
	"ice": {
		needsFlowControl: true,
		commands:         map[action]string{enableDCQCN: irdmaEnableDCQCN, enableNP: irdmaEnableDCQCN, enableRP: irdmaEnableDCQCN},
	},
	"bnxt_en": {
		commands: map[action]string{
			enableDCQCN: bnxtEnableDCQCN, enableNP: bnxtEnableDCQCN, enableRP: bnxtEnableDCQCN,
			setCNPDSCP:     bnxtConfig + "echo -n {dscp} > cnp_dscp" + bnxtApply,
			setCNPPriority: bnxtConfig + "echo -n {class} > cnp_prio" + bnxtApply,
		},
	},
	"qede": {
		commands: map[action]string{
			enableDCQCN: qedEnableDCQCN, enableNP: qedEnableDCQCN, enableRP: qedEnableDCQCN,
			setVLANPriority: "debugfs.sh -n {port} -t rdma_glob_vlan_pri {class}",
			setCNPDSCP:      qedOptions + "dcqcn_cnp_dscp={dscp}" + qedApply,
			setCNPPriority:  qedOptions + "dcqcn_cnp_vlan_priority={class}" + qedApply,
		},
	},
}

// Words in capitals stand for the names of the switch's own policies.
var switchSystems = map[string]*platform{
	"nxos": {
		unlistedToQueue0: true,
		commands: map[action]string{
			attachClassifier:   "interface {port} ; service-policy type qos input QOS_POLICY",
			mapDSCP:            "class-map type qos match-any DSCP{dscp} ; match dscp {dscp} ; policy-map type qos QOS_POLICY ; class DSCP{dscp} ; set qos-group {class}",
			enablePFC:          "policy-map type network-qos NETWORK_POLICY ; class type network-qos c-8q-nq{queue} ; pause pfc-cos {class} ; interface {port} ; priority-flow-control mode on",
			disableGlobalPause: "interface {port} ; flowcontrol receive off ; flowcontrol send off",
			enableECN:          "policy-map type queuing QUEUING_POLICY ; class type queuing c-out-8q-q{class} ; random-detect minimum-threshold 150 kbytes maximum-threshold 3000 kbytes drop-probability 7 weight 0 ecn",
			setMTU:             "interface {port} ; mtu {value}",
			setClassMTU:        "policy-map type network-qos NETWORK_POLICY ; class type network-qos c-8q-nq{class} ; mtu {value}",
		},
	},
	"eos": {
		commands: map[action]string{
			attachClassifier:   "interface {port} ; qos trust dscp",
			mapDSCP:            "qos map dscp {dscp} to traffic-class {class}",
			enablePFC:          "interface {port} ; priority-flow-control on ; priority-flow-control priority {class} no-drop",
			disableGlobalPause: "interface {port} ; flowcontrol receive off ; flowcontrol send off",
			enableECN:          "interface {port} ; tx-queue {class} ; random-detect ecn minimum-threshold 256 kbytes maximum-threshold 512 kbytes",
			setMTU:             "interface {port} ; mtu {value}",
		},
	},
	"sonic": {
		unlistedToQueue0: true,
		commands: map[action]string{
			attachClassifier: "config qos reload",
			mapDSCP:          "sonic-db-cli CONFIG_DB hset 'DSCP_TO_TC_MAP|MAP_NAME' {dscp} {class}",
			enablePFC:        "config interface pfc priority {port} {class} on",
			enableECN:        "ecnconfig -q {class} on",
			setMTU:           "config interface mtu {port} {value}",
		},
	},
	"cumulus": {
		commands: map[action]string{
			enablePFC: "nv set qos roce mode lossless ; nv config apply",
			setMTU:    "nv set interface {port} link mtu {value} ; nv config apply",
		},
	},
}
