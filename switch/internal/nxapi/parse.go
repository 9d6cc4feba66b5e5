package nxapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"roce_exporter/internal/fabric"
	"roce_exporter/switch/internal/link"
)

const flowTable = "etrap_flows"

// Parser turns replies into samples.
type Parser struct {
	// TopFlows is how many elephant flows keep their addresses.
	TopFlows int
	// MaxSeries bounds the values of one reply.
	MaxSeries int
	Scrubber  link.Scrubber
}

// envelope is a JSON-RPC reply. Its result is null when the command printed nothing.
type envelope struct {
	Version string `json:"jsonrpc"`
	Result  struct {
		Body json.RawMessage `json:"body"`
		Text string          `json:"msg"`
	} `json:"result"`
	Error *struct {
		Message string `json:"message"`
		Data    struct {
			Text string `json:"msg"`
		} `json:"data"`
	} `json:"error"`
}

var errTooMany = errors.New("too many values")

// Parse reads the reply to one command. With an error it still returns the values that were good.
func (p Parser) Parse(command Command, reply []byte) ([]fabric.Sample, error) {
	answer, err := openEnvelope(reply)
	if err != nil {
		return nil, p.Scrubber.Fault(link.BadReply, "not a JSON-RPC reply: "+string(reply))
	}
	if answer.Error != nil {
		return nil, p.Scrubber.Fault(link.Rejected, answer.Error.Message+": "+answer.Error.Data.Text)
	}
	values := collection{command: command, limit: p.MaxSeries, places: map[seriesKey]int{}}
	switch err := values.read(answer); {
	case errors.Is(err, errTooMany):
		return nil, link.Faultf(link.OverLimit, "the reply has more than %d values", p.MaxSeries)
	case err != nil:
		return nil, p.Scrubber.Fault(link.BadReply, err.Error())
	}
	if command.table == flowTable {
		values.samples = summariseFlows(values.samples, p.TopFlows, values.problem == nil)
	}
	if values.problem != nil {
		return values.samples, p.Scrubber.Fault(link.BadReply, values.problem.Error())
	}
	return values.samples, nil
}

func openEnvelope(reply []byte) (envelope, error) {
	var answer envelope
	err := oneOrMany(reply, func(one json.RawMessage) error { return json.Unmarshal(one, &answer) })
	if err == nil && answer.Version == "" {
		err = errors.New("no JSON-RPC version")
	}
	return answer, err
}

type seriesKey struct {
	signal *fabric.Signal
	labels string
}

func keyOf(sample fabric.Sample) seriesKey {
	return seriesKey{sample.Signal, strings.Join(sample.Labels, "\x00")}
}

// collection gathers the samples of one reply.
type collection struct {
	command Command
	limit   int
	samples []fabric.Sample
	places  map[seriesKey]int
	// problem is the first value that could not be read.
	problem            error
	hasFields, hasRows bool
}

func (c *collection) read(answer envelope) error {
	body := answer.Result.Body
	if len(body) == 0 || body[0] != '{' {
		return c.command.walkLines(answer.Result.Text+scalar(body), c.visit)
	}
	if err := walkRow(body, &row{}, 0, c.visit); err != nil {
		return err
	}
	// Only for flows does an empty table become a number, so only there must we be sure of it.
	if c.command.table == flowTable && c.hasFields && !c.hasRows {
		return fmt.Errorf("the reply has no TABLE_%s", flowTable)
	}
	return nil
}

func (c *collection) visit(r *row) error {
	c.hasFields = c.hasFields || len(r.fields) > 0 && r.table != "module"
	c.hasRows = c.hasRows || r.table == c.command.table
	for _, column := range c.command.columns {
		text, ok := r.fields[column.field]
		if ok && !notApplicable(text) {
			c.add(column, r, text)
		} else if r.table == flowTable {
			c.problem = cmp.Or(c.problem, fmt.Errorf("a flow has no %s", column.field))
		}
	}
	if len(c.samples) > c.limit {
		return errTooMany
	}
	return nil
}

func notApplicable(text string) bool {
	return slices.Contains([]string{"", "-", "NA", "N/A"}, strings.ToUpper(text))
}

func (c *collection) add(column column, r *row, text string) {
	sample := fabric.Sample{Signal: column.signal, Labels: make([]string, len(column.labels))}
	for i, label := range column.labels {
		var ok bool
		if sample.Labels[i], ok = label(r); ok {
			continue
		}
		// Other kinds of interface, and queues such as the CPU's, are none of ours.
		if name := column.signal.Labels[i]; name != "port" && name != "queue" {
			c.problem = cmp.Or(c.problem, fmt.Errorf("a row with %s %q has no valid %s", column.field, text, name))
		}
		return
	}
	var ok bool
	if sample.Value, ok = column.value(text); !ok {
		c.problem = cmp.Or(c.problem, fmt.Errorf("cannot read %s %q", column.field, text))
		return
	}
	key := keyOf(sample)
	if place, seen := c.places[key]; !seen {
		c.places[key] = len(c.samples)
		c.samples = append(c.samples, sample)
	} else if sample.Signal == fabric.ETRAPFlowRate {
		// Each slice of the ASIC lists the part of a flow that it sees.
		c.samples[place].Value += sample.Value
	}
}

// summariseFlows keeps the fastest flows. Their number and total are known only if all were read.
func summariseFlows(flows []fabric.Sample, top int, complete bool) []fabric.Sample {
	slices.SortFunc(flows, func(a, b fabric.Sample) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), slices.Compare(a.Labels, b.Labels))
	})
	samples := slices.Clone(flows[:min(top, len(flows))])
	if !complete {
		return samples
	}
	var total float64
	for _, flow := range flows {
		total += flow.Value
	}
	return append(samples, fabric.ETRAPFlows.Sample(float64(len(flows))), fabric.ETRAPTotalRate.Sample(total))
}
