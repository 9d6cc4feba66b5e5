package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"roce_exporter/internal/testenv"
)

// topOfOnePort returns the command for a host whose one netdev the kernel lacks, which is logged.
func topOfOnePort(t *testing.T, arguments ...string) *exec.Cmd {
	t.Helper()
	root := t.TempDir()
	for name, content := range map[string]string{
		"class/infiniband/mlx5_0/ports/1/gid_attrs/ndevs/0":       "rt0",
		"class/infiniband/mlx5_0/ports/1/hw_counters/np_cnp_sent": "12",
		"class/net/rt0/operstate":                                 "up",
	} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	command := []string{"top", "--path.sysfs=" + root, "--system.name=gpu-01"}
	return exec.CommandContext(t.Context(), testenv.Binary(t, "roce_exporter"), append(command, arguments...)...)
}

func TestTopPrintsPlainLinesWhenPiped(t *testing.T) {
	output, err := topOfOnePort(t, "--interval=100ms", "--count=2").Output()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(lines) != 3 || !strings.HasPrefix(lines[0], "TIME ") {
		t.Fatalf("%v:\n%s", err, output)
	}
	for _, line := range lines[1:] {
		if got := strings.Join(strings.Fields(line)[1:], " "); got != "rt0 mlx5_0 up ? ? ? ? - ? 0 ? ? ?" {
			t.Errorf("got %q", got)
		}
	}
}

func TestTopRefusesBadFlags(t *testing.T) {
	for _, flag := range []string{"--interval=1ms", "--interval=0s", "--count=-1"} {
		command := topOfOnePort(t, flag)
		output, _ := command.CombinedOutput()
		if name, _, _ := strings.Cut(flag, "="); command.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), name) {
			t.Errorf("%s: %v: %s", flag, command.ProcessState, output)
		}
	}
}

// openTerminal returns the two ends of a pseudo-terminal.
func openTerminal(t *testing.T) (user, program *os.File) {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	user = os.NewFile(uintptr(fd), "terminal")
	t.Cleanup(func() { user.Close() })
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	if err := errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), user.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	if program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { program.Close() })
	return user, program
}

func TestTopLeavesTheTerminalAsItWas(t *testing.T) {
	for name, quit := range map[string]func(user *os.File, top *os.Process) error{
		"q":       func(user *os.File, _ *os.Process) error { _, err := user.WriteString("q"); return err },
		"SIGTERM": func(_ *os.File, top *os.Process) error { return top.Signal(unix.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			command := topOfOnePort(t)
			user, program := openTerminal(t)
			command.Stdin, command.Stdout, command.Stderr, command.Env = program, program, program, []string{"TERM=xterm"}
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			screen := bufio.NewReader(user)
			shown := readUntil(t, screen, "rt0")
			if err := quit(user, command.Process); err != nil {
				t.Fatal(err)
			}
			shown += readUntil(t, screen, "\x1b[?1049l")
			if err := command.Wait(); err != nil {
				t.Error(err)
			}
			if modes, err := unix.IoctlGetTermios(int(program.Fd()), unix.TCGETS); err != nil || modes.Lflag&unix.ECHO == 0 {
				t.Errorf("the terminal is left without echo (%v)", err)
			}
			if strings.Contains(shown, "level=") {
				t.Errorf("the log is on the screen: %q", shown)
			}
		})
	}
}

func readUntil(t *testing.T, screen *bufio.Reader, text string) string {
	t.Helper()
	var shown strings.Builder
	for !strings.HasSuffix(shown.String(), text) {
		next, err := screen.ReadByte()
		if err != nil {
			t.Fatalf("%v before %q in %q", err, text, shown.String())
		}
		shown.WriteByte(next)
	}
	return shown.String()
}
