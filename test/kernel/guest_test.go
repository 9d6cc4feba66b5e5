package kernel_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"roce_exporter/internal/testenv"
)

// guest is a root shell in the virtual machine.
type guest struct {
	binary string
	input  io.Writer
	output *bufio.Reader
	// Only read once the rig has exited.
	rig       *exec.Cmd
	rigErrors bytes.Buffer
}

// endMark starts the line that follows each command's output, and is followed by its exit status.
const endMark = "@@exit "

func boot(t *testing.T) *guest {
	t.Helper()
	if exec.Command("./rdma-vm", "-c").Run() != nil {
		testenv.Missing(t, "the virtual machine that test/kernel/prepare builds")
	}
	g := &guest{binary: testenv.Binary(t, "roce_exporter")}
	script := filepath.Join(t.TempDir(), "shell")
	if err := os.WriteFile(script, []byte("echo "+endMark+"0; exec sh\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(context.Background())
	g.rig = exec.CommandContext(ctx, "./rdma-vm", "-i", "-f", g.binary, script)
	g.rig.Env = append(os.Environ(), "RDMA_VM_TIMEOUT=540")
	g.rig.Stderr = &g.rigErrors
	g.rig.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	g.rig.Cancel = func() error { return syscall.Kill(-g.rig.Process.Pid, syscall.SIGTERM) }
	input, err := g.rig.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := g.rig.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := g.rig.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		_ = g.rig.Wait() // It reports the signal.
	})
	g.input, g.output = input, bufio.NewReader(output)
	g.await(t)
	return g
}

func (g *guest) await(t *testing.T) (output string, status int) {
	t.Helper()
	var lines strings.Builder
	for {
		line, err := g.output.ReadString('\n')
		if err != nil {
			t.Fatalf("the guest stopped (%v) after:\n%s\n%s", g.rig.Wait(), lines.String(), g.rigErrors.String())
		}
		if rest, ok := strings.CutPrefix(line, endMark); ok {
			status, _ = strconv.Atoi(strings.TrimSpace(rest))
			return strings.TrimSpace(lines.String()), status
		}
		lines.WriteString(line)
	}
}

// try runs commands until one fails.
func (g *guest) try(t *testing.T, script string) (output string, status int) {
	t.Helper()
	// A write that fails shows in await, with the rig's own errors.
	fmt.Fprintf(g.input, "(set -e\n%s\n) </dev/null; printf '\\n%s%%d\\n' $?\n", script, endMark)
	return g.await(t)
}

// run runs commands that must succeed.
func (g *guest) run(t *testing.T, format string, arguments ...any) string {
	t.Helper()
	script := fmt.Sprintf(format, arguments...)
	output, status := g.try(t, script)
	if status != 0 {
		t.Fatalf("%.300s\nexited with %d:\n%s", script, status, output)
	}
	return output
}

// write makes a file in the guest.
func (g *guest) write(t *testing.T, path, content string) {
	t.Helper()
	g.run(t, "cat >%s <<'END'\n%s\nEND", path, content)
}

// asNobody returns a command that runs the exporter with no privilege. Its log is kept apart.
func asNobody(arguments string) string {
	return "su nobody -c 'exec /usr/local/bin/roce_exporter " + arguments + "' 2>>/tmp/log"
}
