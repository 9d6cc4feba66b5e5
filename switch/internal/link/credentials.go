package link

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"roce_exporter/internal/text"
)

// maxFaultText bounds what a switch can put in a log line.
const maxFaultText = 400

// Credentials are what a switch asks for before it answers.
type Credentials struct {
	Username, Password, Token string
	// Scheme, such as "Basic", puts the user name and password in an authorization header.
	// Without them it is the scheme of the token.
	Scheme string
}

// GetRequestMetadata gives gRPC the headers of a login.
func (c Credentials) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	headers := map[string]string{}
	if c.Scheme != "" && c.Username+c.Password != "" {
		headers["authorization"] = c.Scheme + " " + c.basic()
		return headers, nil
	}
	if c.Username != "" {
		headers["username"] = c.Username
	}
	if c.Password != "" {
		headers["password"] = c.Password
	}
	if c.Token != "" {
		headers["authorization"] = cmp.Or(c.Scheme, "Bearer") + " " + c.Token
	}
	return headers, nil
}

// Check refuses a login that gRPC cannot carry. Its error does not quote the login.
func (c Credentials) Check() error {
	headers, _ := c.GetRequestMetadata(context.Background())
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if strings.ContainsFunc(headers[name], func(r rune) bool { return r < ' ' || r > '~' }) {
			return fmt.Errorf("gRPC carries only printable ASCII in its %s header: "+
				"look for a stray line end, or set auth-scheme to Basic if the switch takes that", name)
		}
	}
	return nil
}

// RequireTransportSecurity is false, because a user who turns TLS off still has to log in.
func (Credentials) RequireTransportSecurity() bool { return false }

func (c Credentials) basic() string {
	return base64.StdEncoding.EncodeToString([]byte(c.Username + ":" + c.Password))
}

// Scrubber takes secrets out of what a switch sent, since a switch may echo them.
type Scrubber struct{ replacer *strings.Replacer }

// NewScrubber returns a scrubber of the logins' secrets, in the spellings that error texts use.
func NewScrubber(logins ...Credentials) Scrubber {
	var spellings []string
	for _, login := range logins {
		if login.Password != "" {
			spellings = append(spellings, login.basic())
		}
		spellings = slices.Concat(spellings, spell(login.Password), spell(login.Token))
	}
	// The longest comes first, or a secret that starts with another would keep its end.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, "<secret>")
	}
	return Scrubber{strings.NewReplacer(pairs...)}
}

func spell(secret string) []string {
	if secret == "" {
		return nil
	}
	inGo := strconv.Quote(secret)
	inJSON, _ := json.Marshal(secret)
	return []string{secret, inGo[1 : len(inGo)-1], string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(secret)}
}

// Text returns s without secrets.
func (s Scrubber) Text(raw string) string { return s.replacer.Replace(raw) }

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"\s*:?`)

// JSON returns a document without secrets in its string values. Member names stay, since a password
// such as "admin" is also part of many of them.
func (s Scrubber) JSON(document []byte) []byte {
	if !json.Valid(document) {
		return []byte(s.Text(string(document)))
	}
	return jsonString.ReplaceAllFunc(document, func(token []byte) []byte {
		var value string
		if json.Unmarshal(token, &value) != nil || s.Text(value) == value {
			return token
		}
		clean, _ := json.Marshal(s.Text(value))
		return clean
	})
}

// Fault returns a fault whose text is a switch's own.
func (s Scrubber) Fault(reason Reason, said string) *Fault {
	line := text.Printable(strings.Join(strings.Fields(s.Text(said)), " "))
	return &Fault{Reason: reason, Text: fmt.Sprintf("%.*s", maxFaultText, line)}
}
