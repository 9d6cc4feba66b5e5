// Package recording saves what a switch sent, without secrets, and reads it back.
//
// A recording is lines of JSON: a Header, then one Entry for each thing that happened.
package recording

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/openconfig/gnmi/proto/gnmi"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"roce_exporter/switch/internal/link"
	"roce_exporter/switch/internal/table"
)

const (
	format  = "roce_exporter switch recording"
	version = 1
)

// Header is the first line. It names no address and no user.
type Header struct {
	Format         string    `json:"format"`
	Version        int       `json:"version"`
	System         string    `json:"system"`
	Time           time.Time `json:"time"`
	SampleInterval float64   `json:"sample_interval_seconds"`
}

// Event says which fields of an Entry are set.
type Event string

// The events of a recording.
const (
	// Capabilities has Message.
	Capabilities Event = "capabilities"
	// Identified has OS.
	Identified Event = "os"
	// Opened has Group and Paths.
	Opened Event = "subscribe"
	// Received has Group and Message.
	Received Event = "response"
	// Garbled has Group. It stands for a response that was not valid protobuf.
	Garbled Event = "garbled"
	// Closed has Group.
	Closed Event = "close"
	// Polled has Command and Reply.
	Polled Event = "nxapi"
)

// Entry is a line after the first.
type Entry struct {
	Event Event    `json:"event"`
	OS    string   `json:"os,omitempty"`
	Group string   `json:"group,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Message is a gNMI message as protobuf JSON.
	Message json.RawMessage `json:"message,omitempty"`
	Command string          `json:"command,omitempty"`
	Reply   string          `json:"reply,omitempty"`
}

// Writer makes a recording. It is a stream.Observer, and safe for concurrent use.
type Writer struct {
	scrubber link.Scrubber

	mu      sync.Mutex
	lines   *json.Encoder
	stopped bool
	err     error
}

// NewWriter starts a recording of one switch.
func NewWriter(out io.Writer, system string, interval time.Duration, scrubber link.Scrubber) *Writer {
	w := &Writer{scrubber: scrubber, lines: json.NewEncoder(out)}
	w.lines.SetEscapeHTML(false)
	w.err = w.lines.Encode(Header{format, version, system, time.Now().UTC().Truncate(time.Second), interval.Seconds()})
	return w
}

// Stop ends the recording, so that our own hanging up is not in it. It returns the first error.
func (w *Writer) Stop() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	return w.err
}

func (w *Writer) write(entry Entry, message proto.Message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped || w.err != nil {
		return
	}
	if message != nil {
		message = proto.Clone(message)
		w.scrub(message.ProtoReflect())
		if entry.Message, w.err = protojson.Marshal(message); w.err != nil {
			return
		}
	}
	w.err = w.lines.Encode(entry)
}

// scrub cleans every text in a message, except the names of a path's elements: those are the schema's.
func (w *Writer) scrub(message protoreflect.Message) {
	if elem, ok := message.Interface().(*gnmi.PathElem); ok {
		for key, value := range elem.Key {
			elem.Key[key] = w.scrubber.Text(value)
		}
		return
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsList():
			for i := range value.List().Len() {
				value.List().Set(i, w.scrubValue(field, value.List().Get(i)))
			}
		case field.IsMap(), field.Message() != nil && field.Message().FullName() == "google.protobuf.Any":
			message.Clear(field)
		default:
			message.Set(field, w.scrubValue(field, value))
		}
		return true
	})
}

func (w *Writer) scrubValue(field protoreflect.FieldDescriptor, value protoreflect.Value) protoreflect.Value {
	switch field.Kind() {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(w.scrubber.Text(value.String()))
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes(w.scrubber.JSON(value.Bytes()))
	case protoreflect.MessageKind:
		w.scrub(value.Message())
	}
	return value
}

// Capabilities records what the switch says it can do.
func (w *Writer) Capabilities(response *gnmi.CapabilityResponse) {
	w.write(Entry{Event: Capabilities}, response)
}

// Identified records the table in use.
func (w *Writer) Identified(osTable *table.Table) {
	w.write(Entry{Event: Identified, OS: osTable.Name}, nil)
}

// Opened records the start of a group's call.
func (w *Writer) Opened(group *table.Group, paths []*table.Path) {
	entry := Entry{Event: Opened, Group: group.Name}
	for _, path := range paths {
		entry.Paths = append(entry.Paths, path.Text)
	}
	w.write(entry, nil)
}

// Received records one response.
func (w *Writer) Received(group *table.Group, wire []byte) {
	var response gnmi.SubscribeResponse
	if proto.Unmarshal(wire, &response) != nil {
		// What cannot be taken apart cannot be cleared of secrets.
		w.write(Entry{Event: Garbled, Group: group.Name}, nil)
		return
	}
	w.write(Entry{Event: Received, Group: group.Name}, &response)
}

// Closed records the end of a group's call.
func (w *Writer) Closed(group *table.Group) { w.write(Entry{Event: Closed, Group: group.Name}, nil) }

// Polled records the reply to an NX-API command.
func (w *Writer) Polled(command string, reply []byte) {
	w.write(Entry{Event: Polled, Command: command, Reply: string(w.scrubber.JSON(reply))}, nil)
}
