package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/text"
	"roce_exporter/switch/internal/decode"
	"roce_exporter/switch/internal/nxapi"
	"roce_exporter/switch/internal/table"
)

// ErrNotRecording is the error for input that does not start with a recording's header.
var ErrNotRecording = errors.New("not a recording of a switch")

// maxLineBytes holds a message of the default size limit, which base64 makes a third larger.
const maxLineBytes = 96 << 20

// Replayed is a switch as it was at the end of its recording.
type Replayed struct {
	Header
	Table *table.Table
	// Streamed holds the values from gNMI. BadValues counts the responses with some that were unusable.
	Streamed  []fabric.Sample
	BadValues int
	// Poll has no outcomes if NX-API was not polled.
	Poll nxapi.Poll
}

// Replay decodes a recording with today's tables.
func Replay(in io.Reader, tables *table.Set, parser nxapi.Parser) (Replayed, error) {
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	p := player{tables: tables, parser: parser, streams: map[string]*decode.Stream{}, now: time.Now()}
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		switch {
		case len(line) == 0:
		case p.Format == "":
			if err := p.readHeader(line); err != nil {
				return Replayed{}, err
			}
		default:
			if err := p.play(line); err != nil {
				return Replayed{}, fmt.Errorf("line %d: %.300s", number, text.Printable(err.Error()))
			}
		}
	}
	switch err := lines.Err(); {
	case p.Format == "" && (err == nil || errors.Is(err, bufio.ErrTooLong)):
		return Replayed{}, ErrNotRecording
	case errors.Is(err, bufio.ErrTooLong):
		return Replayed{}, fmt.Errorf("line %d: longer than %d MiB", number, maxLineBytes>>20)
	case err != nil:
		return Replayed{}, err
	}
	if p.store != nil {
		p.Streamed = p.store.Samples(p.now)
	}
	return p.Replayed, nil
}

type player struct {
	Replayed
	tables  *table.Set
	parser  nxapi.Parser
	store   *decode.Store
	streams map[string]*decode.Stream
	// now stands still, so that nothing expires.
	now time.Time
}

func (p *player) readHeader(line []byte) error {
	err := json.Unmarshal(line, &p.Header)
	switch {
	case p.Format != format:
		return ErrNotRecording
	case p.Version != version:
		return fmt.Errorf("the recording has version %d, and this program reads version %d", p.Version, version)
	case err != nil:
		return fmt.Errorf("the recording's header: %s", text.Printable(err.Error()))
	case p.System == "":
		return errors.New("the recording's header names no system")
	}
	p.System = text.Printable(p.System)
	return nil
}

func (p *player) play(line []byte) error {
	var entry Entry
	if err := json.Unmarshal(line, &entry); err != nil {
		return err
	}
	switch entry.Event {
	case Capabilities:
		return nil
	case Identified:
		return p.identify(entry.OS)
	case Opened:
		return p.open(entry)
	case Received:
		return p.receive(entry)
	case Garbled:
		p.BadValues++
		return nil
	case Closed:
		p.close(entry.Group)
		return nil
	case Polled:
		p.poll(entry)
		return nil
	default:
		return fmt.Errorf("unknown event %q", entry.Event)
	}
}

func (p *player) identify(os string) error {
	osTable, ok := p.tables.Get(os)
	if !ok {
		return fmt.Errorf("recorded with the table %q, which is not loaded", os)
	}
	p.Table, p.store = osTable, decode.NewStore(osTable, decode.Limits{})
	clear(p.streams)
	return nil
}

// maxGroups is far more than a table has.
const maxGroups = 256

func (p *player) open(entry Entry) error {
	if p.store == nil {
		return errors.New("a subscription comes before the OS")
	}
	p.close(entry.Group)
	if len(p.streams) == maxGroups {
		return fmt.Errorf("more than %d subscriptions", maxGroups)
	}
	var paths []*table.Path
	for _, group := range p.Table.Groups {
		for _, path := range group.Paths {
			if slices.Contains(entry.Paths, path.Text) {
				paths = append(paths, path)
			}
		}
	}
	p.streams[entry.Group] = p.store.Open(paths, 0)
	return nil
}

func (p *player) close(group string) {
	if values, ok := p.streams[group]; ok {
		values.Close()
		delete(p.streams, group)
	}
}

func (p *player) receive(entry Entry) error {
	values, ok := p.streams[entry.Group]
	if !ok {
		return fmt.Errorf("a response to %q, which is not subscribed to", entry.Group)
	}
	var response gnmi.SubscribeResponse
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(entry.Message, &response); err != nil {
		return err
	}
	wire, err := proto.Marshal(&response)
	if err != nil {
		return err
	}
	if values.Apply(decode.ReadResponse(wire), p.now).Err != nil {
		p.BadValues++
	}
	return nil
}

func (p *player) poll(entry Entry) {
	for _, command := range nxapi.Commands() {
		if command.Text != entry.Command {
			continue
		}
		samples, err := p.parser.Parse(command, []byte(entry.Reply))
		p.Poll.Outcomes = slices.DeleteFunc(p.Poll.Outcomes, func(o nxapi.Outcome) bool { return o.Command.Text == command.Text })
		p.Poll.Outcomes = append(p.Poll.Outcomes, nxapi.Outcome{Command: command, Samples: samples, Err: err})
	}
}
