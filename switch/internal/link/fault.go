// Package link makes connections to switches, logs in, and says what went wrong in words that are
// safe to show.
package link

import (
	"errors"
	"fmt"
)

// Reason is the kind of a failure. It is the `reason` label of roce_source_errors_total.
type Reason string

// The reasons for which reading a switch fails.
const (
	Connect   Reason = "connect"
	Handshake Reason = "tls"
	Login     Reason = "login"
	UnknownOS Reason = "unknown_os"
	// Rejected is a path or command that the switch does not serve.
	Rejected Reason = "rejected"
	// CallLimit is the switch's cap on concurrent calls.
	CallLimit Reason = "call_limit"
	// Keepalive is the switch's refusal to be pinged so often.
	Keepalive   Reason = "keepalive"
	Closed      Reason = "closed"
	Silent      Reason = "silent"
	MessageSize Reason = "message_size"
	// OverLimit is too many series, or too deep a JSON value.
	OverLimit Reason = "over_limit"
	BadReply  Reason = "bad_reply"
)

// Fault is a failure whose text holds no secret and no control character.
type Fault struct {
	Reason Reason
	Text   string
}

// Faultf returns a fault in our own words. For a switch's words there is Scrubber.Fault.
func Faultf(reason Reason, format string, args ...any) *Fault {
	return &Fault{Reason: reason, Text: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string { return f.Text }

// ReasonOf returns the reason of a fault, Closed for any other error, and "" for nil.
func ReasonOf(err error) Reason {
	if err == nil {
		return ""
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.Reason
	}
	return Closed
}
