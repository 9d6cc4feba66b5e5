package esxi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	"github.com/vmware/govmomi/cli/esx"
	vimfault "github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"roce_exporter/internal/text"
)

// reason is the `reason` label of roce_source_errors_total.
type reason string

const (
	reasonConnect    reason = "connect"
	reasonTLS        reason = "tls"
	reasonLogin      reason = "login"
	reasonUnknownOS  reason = "unknown_os"
	reasonPermission reason = "permission"
	reasonTimeout    reason = "timeout"
	reasonClosed     reason = "closed"
	reasonRejected   reason = "rejected"
	reasonSize       reason = "message_size"
	reasonBadReply   reason = "bad_reply"
)

// maxFaultText bounds what a host can put in a log line.
const maxFaultText = 400

// reasoned is an error whose reason was plain where it arose.
type reasoned struct {
	reason reason
	error
}

func (r reasoned) Unwrap() error { return r.error }

// fault is a failed step of a poll. Its text holds no secret and no control character.
type fault struct {
	step   string
	reason reason
	text   string
}

func newFault(step string, err error, password string) fault {
	said := describe(err)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		said += " (set tls-ca and tls-server-name, or skip-verify)"
	}
	said = strings.ReplaceAll(said, password, "<secret>")
	said = text.Printable(strings.Join(strings.Fields(said), " "))
	return fault{step: step, reason: reasonOf(err), text: fmt.Sprintf("%.*s", maxFaultText, said)}
}

// describe adds what govmomi leaves out of an error's text.
func describe(err error) string {
	if command, ok := errors.AsType[*esx.Fault](err); ok {
		return html.UnescapeString(command.MessageDetail())
	}
	var denied *types.NoPermission
	if _, ok := vimfault.As(err, &denied); ok {
		return fmt.Sprintf("%v (the user needs the privilege %s)", err, denied.PrivilegeId)
	}
	return err.Error()
}

func reasonOf(err error) reason {
	_, tooLong := errors.AsType[*http.MaxBytesError](err)
	_, inTransit := errors.AsType[*url.Error](err)
	_, ofCommand := errors.AsType[*esx.Fault](err)
	known, isKnown := errors.AsType[reasoned](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return reasonTimeout
	case isKnown:
		return known.reason
	case tooLong:
		return reasonSize
	case inTransit, sessionEnded(err):
		return reasonClosed
	case vimfault.Is(err, &types.NoPermission{}):
		return reasonPermission
	case ofCommand, soap.IsSoapFault(err), soap.IsVimFault(err):
		return reasonRejected
	}
	return reasonBadReply
}

func loginRefused(err error) bool {
	return vimfault.Is(err, &types.InvalidLogin{}) || vimfault.Is(err, &types.PasswordExpired{}) || vimfault.Is(err, &types.NoPermission{})
}

func sessionEnded(err error) bool { return vimfault.Is(err, &types.NotAuthenticated{}) }

// unsupported reports whether a driver lacks what a command asks about. esxcli says so only in words.
func unsupported(err error) bool {
	command, ok := errors.AsType[*esx.Fault](err)
	return ok && strings.Contains(strings.ToLower(command.MessageDetail()), "not supported")
}
