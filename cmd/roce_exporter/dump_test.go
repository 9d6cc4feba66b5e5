package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"roce_exporter/internal/testenv"
)

func TestDumpReadsAPipe(t *testing.T) {
	archive, err := os.ReadFile(filepath.Join(snapshotFolder(t, nil), "host.tar.gz"))
	if err != nil {
		t.Fatal(err)
	}
	binary := testenv.Binary(t, "roce_exporter")
	for want, input := range map[string][]byte{
		`roce_port_up{port="eth0",system="gpu-01"} 1`: archive,
		"/dev/stdin: the archive is cut short":        archive[:len(archive)/2],
		"nor a recording made by probe --record":      []byte("rx_prio3_pause: 7\n"),
	} {
		command := exec.Command(binary, "dump", "--from=/dev/stdin")
		command.Stdin = bytes.NewReader(input)
		if out, _ := command.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("want %s in:\n%s", want, out)
		}
	}
}
