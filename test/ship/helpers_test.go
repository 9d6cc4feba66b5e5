// Package ship tests what is shipped round the programs: the unit, the packages, the chart and the
// Compose file. Tests with the tag `release` are slow, and mk/ship.mk runs them.
package ship

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"roce_exporter/internal/lab/stack"
	"roce_exporter/internal/testenv"
)

// patience is far more than any wait takes, even on a busy machine.
const patience = 3 * time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inRepo(tb testing.TB, path string) string { return filepath.Join(testenv.Root(tb), path) }

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(tb testing.TB, path, text string) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

func parse[T any](tb testing.TB, text string) (value T) {
	tb.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// run returns the standard output of a program that must succeed.
func run(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(tb.Context(), testenv.Program(tb, program), args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout)
}

// process is a program that runs in the background.
type process struct {
	pid     int
	logFile string
	stop    func()
}

func start(tb testing.TB, program string, args ...string) process {
	tb.Helper()
	log := must(os.Create(filepath.Join(tb.TempDir(), "log")))
	defer log.Close()
	command := exec.Command(testenv.Program(tb, program), args...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait() // It was killed.
		if tb.Failed() {
			tb.Logf("%s:\n%.4000s", command, read(log.Name()))
		}
	})
	tb.Cleanup(stop)
	return process{command.Process.Pid, log.Name(), stop}
}

// serve starts an exporter on a free port, and returns its URL.
func serve(tb testing.TB, program string, args ...string) (string, process) {
	tb.Helper()
	address := must(stack.FreeAddress())
	return "http://" + address, start(tb, program, append(args, "--web.listen-address="+address)...)
}

func await(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// get waits for the server to listen, and wants a 200.
func get(tb testing.TB, url string) (body string) {
	tb.Helper()
	await(tb, url, func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		body = string(must(io.ReadAll(response.Body)))
		if response.StatusCode != http.StatusOK {
			tb.Fatalf("%s: %s\n%s", url, response.Status, body)
		}
		return true
	})
	return body
}

// standIn returns an address for a switch, an ESXi host or a Prometheus that need not work.
func standIn(tb testing.TB) string {
	server := httptest.NewServer(http.NotFoundHandler())
	tb.Cleanup(server.Close)
	return server.Listener.Addr().String()
}
