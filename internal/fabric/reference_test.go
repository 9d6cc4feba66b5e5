package fabric

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/metrics.md anew")

const (
	referencePath = "../../docs/metrics.md"
	marker        = "<!-- `make docs` writes the rest from the catalogue in internal/fabric. -->\n"
)

// firstTopics lead the reference. Any other follows in the order of the catalogue.
var firstTopics = []string{string(pause), string(rdma), string(ports)}

func reference() string {
	topics, rows := slices.Clone(firstTopics), map[string]string{}
	for _, s := range Catalogue() {
		if !slices.Contains(topics, s.Topic) {
			topics = append(topics, s.Topic)
		}
		rows[s.Topic] += fmt.Sprintf("| `%s` | %s | %s | %s |\n", s.Name, s.Kind, strings.Join(s.Labels, ", "), strings.ReplaceAll(s.Help, "|", `\|`))
	}
	var page strings.Builder
	for _, topic := range topics {
		fmt.Fprintf(&page, "\n## %s\n\n| Metric | Type | Labels besides `system` | Meaning |\n|---|---|---|---|\n%s", topic, rows[topic])
	}
	return page.String()
}

func TestMetricReferenceIsCurrent(t *testing.T) {
	written, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(written), marker)
	want := introduction + marker + reference()
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(written) != want {
		t.Error("docs/metrics.md differs from the catalogue: run `make docs`")
	}
}
