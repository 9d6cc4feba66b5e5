package table

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/openconfig/gnmi/proto/gnmi"
)

var (
	elementSyntax = regexp.MustCompile(`^([^/\[\]]+)((?:\[[^=\[\]]+=[^\[\]]*\])*)(?:/|$)`)
	keySyntax     = regexp.MustCompile(`\[([^=]+)=([^\]]*)\]`)
	// keyedName matches {port} and {port}:{queue}.
	keyedName = regexp.MustCompile(`^(\{[a-z]+\})(?:([^{}]+)(\{[a-z]+\}))?$`)
)

// ParsePath parses a path such as /interfaces/interface[name=eth1/1]/state.
func ParsePath(text string) (*gnmi.Path, error) {
	path := &gnmi.Path{}
	for rest := strings.TrimPrefix(text, "/"); rest != ""; {
		match := elementSyntax.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("expected name or name[key=value] at %q", rest)
		}
		elem := &gnmi.PathElem{Name: match[1]}
		for _, key := range keySyntax.FindAllStringSubmatch(match[2], -1) {
			if elem.Key == nil {
				elem.Key = map[string]string{}
			}
			elem.Key[key[1]] = key[2]
		}
		path.Elem = append(path.Elem, elem)
		rest = rest[len(match[0]):]
	}
	return path, nil
}

// element is one step of a path under `values`.
type element struct {
	name string
	// keys are a list's, sorted.
	keys []string
	// values holds, for each key, a {variable}, * or the text that the key must have.
	values []string
	// keyed is set when the name itself is one key, or two around separator.
	keyed     bool
	separator string
}

func parseElements(text string) ([]element, error) {
	path, err := ParsePath(text)
	if err != nil {
		return nil, err
	}
	var elements []element
	for _, elem := range path.Elem {
		e := element{name: elem.Name, keys: slices.Sorted(maps.Keys(elem.Key))}
		for _, key := range e.keys {
			e.values = append(e.values, elem.Key[key])
		}
		if match := keyedName.FindStringSubmatch(e.name); match != nil && len(e.keys) == 0 {
			e.keyed, e.values, e.separator = true, []string{match[1]}, match[2]
			if e.separator != "" {
				e.values = append(e.values, match[3])
			}
		} else if strings.ContainsAny(e.name, "{}") {
			return nil, fmt.Errorf("%q must be a plain name, {variable} or {variable}:{variable}", e.name)
		} else {
			e.name = withoutModule(e.name)
		}
		elements = append(elements, e)
	}
	return elements, nil
}

func withoutModule(name string) string {
	return name[strings.IndexByte(name, ':')+1:]
}

// variable returns the name in "{name}".
func variable(value string) (string, bool) {
	name, opens := strings.CutPrefix(value, "{")
	name, closes := strings.CutSuffix(name, "}")
	return name, opens && closes
}
