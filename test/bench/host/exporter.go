package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// contender is an exporter and its command line.
type contender struct {
	name    string
	command []string
	// useful matches the series that count as RDMA or pause series.
	useful *regexp.Regexp
}

// roceExporter is credited with counters only, and with none of its settings or identities.
func roceExporter(program string, flags ...string) contender {
	return contender{"roce_exporter", append([]string{program}, flags...),
		regexp.MustCompile(`(?m)^roce_(\w+_total\{device=|\w*(pfc|pause)\w*_total\{)`)}
}

// nodeExporter is credited with every series of its infiniband collector.
func nodeExporter(name, program string, flags ...string) contender {
	command := []string{program, "--collector.disable-defaults", "--collector.infiniband", "--collector.ethtool"}
	return contender{name, append(command, flags...), regexp.MustCompile(`(?m)^node_(infiniband_|ethtool_\w*pause)`)}
}

// exporter is a contender that is running.
type exporter struct {
	contender
	process *exec.Cmd
	url     string
	client  *http.Client
}

// start returns once the exporter listens. It has not been scraped.
func start(c contender) (*exporter, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := free.Addr().String()
	free.Close()

	e := &exporter{
		contender: c, url: "http://" + address + "/metrics",
		process: exec.Command(c.command[0], append(c.command[1:], "--web.listen-address="+address)...),
		client:  &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableCompression: true}},
	}
	var log bytes.Buffer
	e.process.Stderr = &log
	e.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := e.process.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return e, conn.Close()
		}
	}
	e.stop()
	return nil, fmt.Errorf("%s does not listen:\n%s", c.name, &log)
}

func (e *exporter) stop() {
	// Both fail only to say that the process has ended.
	_ = e.process.Process.Kill()
	_ = e.process.Wait()
}

// scrape returns the page as it was sent, over a connection that stays open as Prometheus's does.
func (e *exporter) scrape(encoding string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, e.url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "text/plain;version=0.0.4")
	request.Header.Set("Accept-Encoding", encoding)
	response, err := e.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if sent := response.Header.Get("Content-Encoding"); response.StatusCode != http.StatusOK || (sent == "gzip") != (encoding == "gzip") {
		return nil, fmt.Errorf("%s answers %s in encoding %q", e.name, response.Status, sent)
	}
	return io.ReadAll(response.Body)
}

// page is what one scrape holds.
type page struct{ series, useful, bytes, gzipBytes int }

var (
	seriesLine = regexp.MustCompile(`(?m)^[a-z]`)
	failure    = regexp.MustCompile(`(?m)^(roce_source_success|node_scrape_collector_success)\{.*\} 0$`)
)

// page refuses an exporter that is cheap for having failed.
func (e *exporter) page() (page, error) {
	compressed, err := e.scrape("gzip")
	if err != nil {
		return page{}, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return page{}, err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return page{}, err
	}
	p := page{len(seriesLine.FindAllIndex(text, -1)), len(e.useful.FindAllIndex(text, -1)), len(text), len(compressed)}
	if failed := failure.Find(text); failed != nil || p.useful < nics {
		return p, fmt.Errorf("%s has %d RDMA or pause series. %s", e.name, p.useful, failed)
	}
	return p, nil
}

// cpu returns the time that all its threads have run, in user space and in the kernel.
func (e *exporter) cpu() (time.Duration, error) {
	// The clock's number is made as clock_getcpuclockid(3) makes it.
	const schedulerClock = 2
	var now unix.Timespec
	err := unix.ClockGettime(int32(^e.process.Process.Pid<<3|schedulerClock), &now)
	return time.Duration(now.Nano()), err
}

// memory is in KiB. What is resident and not anonymous is the program's own file.
type memory struct{ resident, anonymous int }

func (e *exporter) memory() (memory, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", e.process.Process.Pid))
	if err != nil {
		return memory{}, err
	}
	fields := regexp.MustCompile(`(?s)VmRSS:\s*(\d+).*RssAnon:\s*(\d+)`).FindSubmatch(status)
	if fields == nil {
		return memory{}, fmt.Errorf("%s has ended", e.name)
	}
	resident, _ := strconv.Atoi(string(fields[1]))
	anonymous, _ := strconv.Atoi(string(fields[2]))
	return memory{resident, anonymous}, nil
}
