// Package docs_test checks that the manual points at things that exist.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"roce_exporter/internal/testenv"
)

var (
	linkPattern    = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]+))?\)`)
	headingPattern = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation    = regexp.MustCompile(`[^\w -]`)
	commandPattern = regexp.MustCompile("(?m)(?:`|^)make ([a-z-]+)")
)

func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(testenv.Root(t), pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(content)
		}
	}
	return texts
}

func anchors(page string) []string {
	var all []string
	for _, heading := range headingPattern.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := read(t, "README.md", "docs/*.md")
	for path, page := range pages {
		for _, link := range linkPattern.FindAllStringSubmatch(page, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s#%s", filepath.Base(path), link[1], anchor)
			}
		}
	}
}

func TestMakeTargetsExist(t *testing.T) {
	var makefiles string
	for _, text := range read(t, "Makefile", "mk/*.mk") {
		makefiles += "\n" + text
	}
	for path, page := range read(t, "README.md", "docs/*.md") {
		for _, command := range commandPattern.FindAllStringSubmatch(page, -1) {
			if !strings.Contains(makefiles, "\n"+command[1]+":") {
				t.Errorf("%s names `make %s`", filepath.Base(path), command[1])
			}
		}
	}
}
