// Package daemon_test runs the released binary as a user would.
package daemon_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"roce_exporter/internal/testenv"
)

// onTree reads the synthetic sysfs tree and nothing of the machine that runs the test.
var onTree = []string{"--path.sysfs=testdata/sys", "--system.name=gpu1", "--no-collector.ethtool", "--no-collector.dcb"}

func run(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs bytes.Buffer
	command := exec.CommandContext(t.Context(), testenv.Binary(t, "roce_exporter"), args...)
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type process struct {
	*exec.Cmd
	t       *testing.T
	logPath string
	address string
}

func serve(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, logPath: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	p.Cmd = exec.CommandContext(t.Context(), testenv.Binary(t, "roce_exporter"), slices.Concat(onTree, args, []string{"--web.listen-address=127.0.0.1:0"})...)
	p.Stderr = log
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Wait() })
	p.address = p.awaitLog(`127\.0\.0\.1:\d+`)
	return p
}

func (p *process) log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

func (p *process) awaitLog(pattern string) string {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if found := regexp.MustCompile(pattern).FindString(p.log()); found != "" {
			return found
		}
	}
	p.t.Fatalf("the log never had %s:\n%s", pattern, p.log())
	return ""
}

func (p *process) signal(signal syscall.Signal) {
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func get(t *testing.T, client *http.Client, url string) (int, string) {
	t.Helper()
	response, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

func (p *process) scrape() string {
	_, page := get(p.t, http.DefaultClient, "http://"+p.address+"/metrics")
	return page
}
