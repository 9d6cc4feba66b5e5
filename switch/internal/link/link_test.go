package link

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestBackoffDoublesWithJitterUpToItsMax(t *testing.T) {
	backoff := Backoff{First: time.Second, Max: 5 * time.Second}
	seen := map[time.Duration]bool{}
	for range 20 {
		for _, least := range []time.Duration{1, 2, 4, 5, 5} {
			wait := backoff.Next()
			if least *= time.Second; wait < least || wait > least*3/2 {
				t.Fatalf("wait = %s, want from %s to half as much again", wait, least)
			}
			seen[wait] = true
		}
		backoff.Reset()
	}
	if len(seen) < 50 {
		t.Errorf("only %d of 100 waits differ", len(seen))
	}
}

func TestScrubber(t *testing.T) {
	scrubber := NewScrubber(Credentials{Username: "me", Password: `a"b <c`, Token: "admin"}, Credentials{Password: "admin2"})
	for said, want := range map[string]string{
		`a"b <c a\"b <c a\"b \u003cc a%22b+%3Cc`: "<secret> <secret> <secret> <secret>",
		"Basic bWU6YSJiIDxj":                     "Basic <secret>",
		"admin2\n\x1b[2J":                        "<secret> \ufffd[2J",
		strings.Repeat("x", 397) + "admin":       strings.Repeat("x", 397) + "<se",
	} {
		if got := scrubber.Fault(Login, said).Error(); got != want {
			t.Errorf("%q gives %q, want %q", said, got, want)
		}
	}
	const document, want = `{"adminSt" : "up", "a": ["\u0061dmin", 1]}`, `{"adminSt" : "up", "a": ["\u003csecret\u003e", 1]}`
	if got := string(scrubber.JSON([]byte(document))); got != want {
		t.Errorf("JSON = %s, want %s", got, want)
	}
}

func TestCallReasons(t *testing.T) {
	for _, test := range []struct {
		code     codes.Code
		message  string
		loggedIn bool
		want     Reason
	}{
		{codes.Unauthenticated, "", true, Login},
		{codes.PermissionDenied, "", false, Login},
		{codes.PermissionDenied, "", true, Rejected},
		{codes.Internal, "Authentication failed", false, Login},
		{codes.InvalidArgument, "bad path /system/aaa/authentication", false, Rejected},
		{codes.ResourceExhausted, "too many clients", true, CallLimit},
		{codes.Unavailable, `received prior goaway: code: ENHANCE_YOUR_CALM, debug data: "too_many_pings"`, true, Keepalive},
	} {
		if got := NewScrubber().CallFault(status.Error(test.code, test.message), test.loggedIn).Reason; got != test.want {
			t.Errorf("%+v: reason = %s", test, got)
		}
	}
}
