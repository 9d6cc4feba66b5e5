package daemon_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The kernel ends the exporter if it takes in any of these inputs.
func TestOversizedInputUnderAMemoryCap(t *testing.T) {
	const memoryCap, oversize = 256 << 20, 1 << 30
	huge := write(t, filepath.Join(t.TempDir(), "huge"), "")
	if err := os.Truncate(huge, oversize); err != nil {
		t.Fatal(err)
	}
	flood := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/grpc")
		_, _ = w.Write(binary.BigEndian.AppendUint32([]byte{0}, oversize))
		if zeros, err := os.Open(huge); err == nil {
			defer zeros.Close()
			_, _ = io.Copy(w, zeros) // It fails when the exporter hangs up.
		}
	}))
	flood.Config.Protocols = new(http.Protocols)
	flood.Config.Protocols.SetUnencryptedHTTP2(true)
	flood.Start()
	t.Cleanup(flood.Close)

	file := write(t, filepath.Join(t.TempDir(), "config.yml"), "")
	p := serve(t, "--config.file="+file)
	if err := unix.Prlimit(p.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil); err != nil {
		t.Fatal(err)
	}
	target := fmt.Sprintf("targets: {leaf1: {address: %q, insecure: true, os: nxos}}\n", flood.Listener.Addr())
	for _, input := range []struct{ config, refusal string }{
		{"targets-file: " + huge, "larger than the limit of 4096 KiB"},
		{target + "username: u\npassword-file: " + huge, "larger than the limit of 64 KiB"},
		{target, "message larger than max"},
	} {
		write(t, file, input.config)
		p.signal(syscall.SIGHUP)
		p.awaitLog(input.refusal)
	}
	if page := p.scrape(); !strings.Contains(page, `roce_switch_up{system="leaf1"} 0`) || !strings.Contains(page, "roce_cnp_sent_total") {
		t.Errorf("want the switch down and the host whole:\n%s", page)
	}
}
