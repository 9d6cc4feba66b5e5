package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"roce_exporter/internal/testenv"
)

// demo is the real command, in a working and a temporary folder of its own.
type demo struct {
	*exec.Cmd
	temp   string
	stdout io.Closer
	lines  *bufio.Scanner
	stderr strings.Builder
	// servers are the processes that it has started.
	servers []int
}

func startDemo(t *testing.T, binary string, flags ...string) *demo {
	t.Helper()
	if _, err := os.Stat("/proc/self/cmdline"); err != nil {
		t.Skip("there is no /proc in which to look for processes")
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	d := &demo{Cmd: exec.CommandContext(ctx, binary, append([]string{"demo"}, flags...)...), temp: t.TempDir()}
	d.Dir, d.Env, d.Stderr = t.TempDir(), append(os.Environ(), "TMPDIR="+d.temp), &d.stderr
	stdout, err := d.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	d.stdout, d.lines = stdout, bufio.NewScanner(stdout)
	if err := d.Start(); err != nil {
		t.Fatal(err)
	}
	d.expect(t, "simulated", "http://127.0.0.1:", "Ctrl-C")
	if d.servers = processesUsing(d.temp); len(d.servers) != 2 {
		t.Fatalf("found the processes %v, want Prometheus and Alertmanager", d.servers)
	}
	return d
}

// expect reads the output until it has had a line with each of the texts, in turn.
func (d *demo) expect(t *testing.T, texts ...string) {
	t.Helper()
	var read []string
	for len(texts) > 0 && d.lines.Scan() {
		if read = append(read, d.lines.Text()); strings.Contains(d.lines.Text(), texts[0]) {
			texts = texts[1:]
		}
	}
	if len(texts) > 0 {
		t.Fatalf("the demo ended (%v) before %q:\n%s\n%s", d.Wait(), texts[0], strings.Join(read, "\n"), &d.stderr)
	}
}

// processesUsing finds the live processes that have a folder on their command line.
func processesUsing(dir string) (ids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline") // The pattern is valid.
	for _, file := range files {
		var id int
		if content, err := os.ReadFile(file); err == nil && strings.Contains(string(content), dir) {
			if _, err := fmt.Sscanf(file, "/proc/%d/cmdline", &id); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (d *demo) expectNothingLeft(t *testing.T) {
	t.Helper()
	if left := processesUsing(d.temp); left != nil {
		t.Errorf("the processes %v still run", left)
	}
	for _, dir := range []string{d.temp, d.Dir} {
		if files, err := os.ReadDir(dir); err != nil || len(files) > 0 {
			t.Errorf("%s holds %v (%v)", dir, files, err)
		}
	}
}

func (d *demo) expectCleanExit(t *testing.T) {
	t.Helper()
	if err := d.Wait(); err != nil || d.stderr.Len() > 0 {
		t.Errorf("exit: %v\n%s", err, &d.stderr)
	}
	d.expectNothingLeft(t)
}

func testDemoStops(t *testing.T) {
	binary := testenv.Binary(t, "roce_lab")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String()+" leaves nothing", func(t *testing.T) {
			d := startDemo(t, binary)
			if err := d.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			d.expect(t, "Stopped")
			d.expectCleanExit(t)
		})
	}
	t.Run("the servers die with a killed demo", func(t *testing.T) {
		d := startDemo(t, binary)
		if err := d.Process.Kill(); err != nil || d.Wait() == nil {
			t.Fatalf("the demo was not killed: %v", err)
		}
		for deadline := time.Now().Add(patience); processesUsing(d.temp) != nil; time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the processes %v still run", d.servers)
			}
		}
	})
	t.Run("a closed pipe leaves nothing", func(t *testing.T) {
		d := startDemo(t, binary)
		d.stdout.Close()
		if err := d.Wait(); err == nil || !strings.Contains(d.stderr.String(), "broken pipe") {
			t.Errorf("exit: %v\n%s", err, &d.stderr)
		}
		d.expectNothingLeft(t)
	})
}

func testDemoPages(t *testing.T) {
	d := startDemo(t, testenv.Binary(t, "roce_lab"), "--once", "--healthy=15s")
	d.expect(t, "Gb/s", "Fault injected", "s after the fault", "host01 ens1f0np0", "webhook", "injected there")
	d.expectCleanExit(t)
}
