package esxi

import (
	"context"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/cli/esx"
	"github.com/vmware/govmomi/vim25/xml"
)

// command is an esxcli command, and the option that names what it is about.
type command struct{ words, option string }

// These are all the commands that are ever run.
var (
	nicList          = command{"network nic list", ""}
	pauseList        = command{"network nic pauseParams list", ""}
	nicStatistics    = command{"network nic stats get", "-n"}
	dcbStatus        = command{"network nic dcb status get", "-n"}
	rdmaProtocols    = command{"rdma device protocol list", ""}
	rdmaStatistics   = command{"rdma device stats get", "-d"}
	moduleParameters = command{"system module parameters list", "-m"}
)

func (c command) line(subject string) string {
	return strings.TrimSpace(strings.Join([]string{"esxcli", c.words, c.option, subject}, " "))
}

// run does not use Executor.Run, which exits the process on an option that the host does not know,
// does not escape arguments, and mixes nested fields with the outer ones.
func (s *session) run(ctx context.Context, c command, subject string) (reply element, err error) {
	if s.executor == nil {
		if s.executor, err = esx.NewExecutor(ctx, s.vim, thisHost); err != nil {
			return element{}, err
		}
	}
	request, method, err := s.executor.NewRequest(ctx, strings.Fields(c.words))
	if err != nil {
		return element{}, err
	}
	if c.option != "" {
		i := slices.IndexFunc(method.Param, func(p esx.CommandInfoParam) bool { return slices.Contains(p.Aliases, c.option) })
		if i < 0 {
			return element{}, reasoned{reasonRejected, fmt.Errorf("the command has no option %s", c.option)}
		}
		request.Argument = append(request.Argument, esx.NewCommand(nil).Argument(method.Param[i].Name, html.EscapeString(subject)))
	}
	err = s.executor.Execute(ctx, request, &reply)
	return reply, err
}

// element is a part of a command's reply: a list of rows, a row of fields, or a field.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// rows returns those of a list. Any other reply is one row.
func (e element) rows() []element {
	if len(e.Children) == 0 || e.Children[0].XMLName.Local == "DataObject" {
		return e.Children
	}
	return []element{e}
}

// field returns the value under one of esxcli's labels, which the API spells without spaces.
// A repeated field comes as its values with spaces between.
func (e element) field(label string) string {
	name := strings.ReplaceAll(label, " ", "")
	var values []string
	for _, child := range e.Children {
		if strings.EqualFold(child.XMLName.Local, name) {
			values = append(values, strings.TrimSpace(child.Text))
		}
	}
	return strings.Join(values, " ")
}

func (e element) flag(label string) (bool, error) {
	on, err := strconv.ParseBool(e.field(label))
	if err != nil {
		return false, e.badField(label, "true or false")
	}
	return on, nil
}

func (e element) count(label string) (float64, error) {
	n, err := strconv.ParseUint(e.field(label), 10, 64)
	if err != nil {
		return 0, e.badField(label, "a count")
	}
	return float64(n), nil
}

// badField does not quote the value, which would hide a secret in it from newFault.
func (e element) badField(label, wanted string) error {
	if e.field(label) == "" {
		return fmt.Errorf("the reply has no %s", label)
	}
	return fmt.Errorf("%s is not %s: %s", label, wanted, e.field(label))
}
