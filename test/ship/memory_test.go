//go:build release

package ship

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// linkESXi makes the ESXi client reachable, and never uses it.
const linkESXi = `package main

import ("os"; "roce_exporter/internal/esxi")

func init() {
	if len(os.Args) == 0 {
		_ = esxi.New(nil).Apply(nil)
	}
}`

// BenchmarkLinkedESXi gives the memory of a host's exporter after 100 scrapes, without and with the client.
func BenchmarkLinkedESXi(b *testing.B) {
	b.Setenv("CGO_ENABLED", "0")
	dir, source := b.TempDir(), inRepo(b, "cmd/roce_exporter")
	for _, variant := range []struct{ name, code string }{{"without", "package main"}, {"with", linkESXi}} {
		added := map[string]string{source + "/linked.go": write(b, dir+"/linked.go", variant.code)}
		overlay := write(b, dir+"/overlay.json", string(must(json.Marshal(map[string]map[string]string{"Replace": added}))))
		program := filepath.Join(dir, variant.name)
		run(b, "go", "build", "-trimpath", "-ldflags=-s -w", "-overlay="+overlay, "-o", program, source)
		b.Run(variant.name, func(b *testing.B) {
			kibibytes := map[string]float64{}
			for b.Loop() {
				url, exporter := serve(b, program)
				for range 100 {
					get(b, url+"/metrics")
				}
				status := read(fmt.Sprintf("/proc/%d/status", exporter.pid))
				for _, field := range regexp.MustCompile(`(VmRSS|RssAnon):\s*(\d+)`).FindAllStringSubmatch(status, -1) {
					kibibytes[field[1]] += must(strconv.ParseFloat(field[2], 64))
				}
				exporter.stop()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(kibibytes["VmRSS"]/1024/float64(b.N), "resident-MiB")
			b.ReportMetric(kibibytes["RssAnon"]/1024/float64(b.N), "anonymous-MiB")
			b.ReportMetric(float64(must(os.Stat(program)).Size())/(1<<20), "file-MiB")
		})
	}
}
