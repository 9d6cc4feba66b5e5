package nic

import (
	"bytes"
	"context"
	"io/fs"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"roce_exporter/nic/internal/raw"
)

// scriptedHost is a changing host that counts its reads and can block in them. Its reader takes it
// for the kernel, and so keeps to the kernel's pace.
type scriptedHost struct {
	reader *Reader
	log    bytes.Buffer

	mu     sync.Mutex
	files  files
	opened map[string]int
	stalls map[string]time.Duration
}

type liveHost struct{ raw.Host }

func (liveHost) Live() bool { return true }

func newScriptedHost(t *testing.T, host files, options Options) *scriptedHost {
	h := &scriptedHost{files: host, opened: map[string]int{}, stalls: map[string]time.Duration{}}
	options.Snapshot, options.Deadline, options.Logger = h, DefaultDeadline, slog.New(slog.NewTextHandler(&h.log, nil))
	h.reader = newReader(t, options)
	h.reader.state.host, h.reader.state.interval = liveHost{h.reader.state.host}, DefaultSettingsInterval
	return h
}

func (h *scriptedHost) Open(name string) (fs.File, error) {
	h.mu.Lock()
	h.opened[name]++
	stall, tree := h.stalls[name], h.files.tree()
	h.mu.Unlock()
	time.Sleep(stall)
	return tree.Open(name)
}

func (h *scriptedHost) change(changes files) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.files = h.files.with(changes)
}

func (h *scriptedHost) stall(name string, duration time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stalls[name] = duration
}

func (h *scriptedHost) expectOpened(t *testing.T, want map[string]int) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, count := range want {
		if h.opened[name] != count {
			t.Errorf("%s was read %d times, want %d", name, h.opened[name], count)
		}
	}
}

// after scrapes when so much time has passed.
func (h *scriptedHost) after(t *testing.T, wait time.Duration) page {
	t.Helper()
	time.Sleep(wait)
	return read(t, h.reader)
}

// inBubble runs a test on a fake clock, and lets the calls that it left blocked return.
func inBubble(t *testing.T, host files, test func(*testing.T, *scriptedHost)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, newScriptedHost(t, host, Options{}))
		time.Sleep(time.Hour)
	})
}

const (
	statistics0, statistics1 = "ethtool/rt0/statistics", "ethtool/rt1/statistics"
	frames0, frames1         = "pfc_frames_received_total{rt0,3}", "pfc_frames_received_total{rt1,3}"
)

func TestSettingsAreReadAtASlowerPace(t *testing.T) {
	inBubble(t, connectX().with(files{"rdma/mlx5_0/1/counters": "np_cnp_sent: 1\n"}), func(t *testing.T, h *scriptedHost) {
		for range 12 {
			h.after(t, 5*time.Second)
		}
		h.expectOpened(t, map[string]int{
			"rdma/mlx5_0/1/counters": 12, statistics0: 12, port0 + "hw_counters/np_cnp_sent": 0,
			"dcb/rt0": 2, "ethtool/rt0/pause": 2, port0 + "state": 2, net + "rt0/speed": 2, "rdma/mlx5_0/1/netdev": 2, "ethtool/rt0/module": 1,
		})
	})
}

func TestChangesAreFollowed(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		h.after(t, 0)
		h.change(files{"dcb/rt0": "pfc_en: 0x20\n", statistics0: "rx_prio5_pause: 8\nrx_bytes: 1\nrx_bytes_phy: 1500\n"})
		h.after(t, time.Second).expect(t, page{frames0: absent, "pfc_frames_received_total{rt0,5}": 8, "pfc_enabled{rt0,3}": 0, "pfc_enabled{rt0,5}": 1})

		h.change(files{net + "rt0/operstate": "down\n", port0 + "state": "1: DOWN\n", net + "rt0/speed": "-1\n"})
		h.after(t, time.Second).expect(t, page{"rdma_port_up{mlx5_0,1}": 0, "port_speed_bytes_per_second": absent})

		// The RDMA port comes up after its netdev.
		h.change(files{net + "rt0/operstate": "up\n"})
		h.after(t, time.Second).expect(t, page{"rdma_port_up{mlx5_0,1}": 0})
		h.change(files{port0 + "state": "4: ACTIVE\n"})
		h.after(t, time.Second).expect(t, page{"rdma_port_up{mlx5_0,1}": 1})

		h.change(twoNICs().with(files{statistics0: gone, "dcb/rt0": "pfc_en: 0x01\n"}))
		h.after(t, time.Second).expect(t, page{"rdma_devices{}": 2, "pfc_enabled{rt0,0}": 1, frames1: 8})

		h.change(files{"dcb/rt0": "pfc_en: 0x02\n"})
		h.after(t, DefaultSettingsInterval).expect(t, page{"pfc_enabled{rt0,1}": 1})
	})
}

func TestBlockedStatisticsCostOnlyWhatNeedsRTNL(t *testing.T) {
	inBubble(t, twoNICs(), func(t *testing.T, h *scriptedHost) {
		h.stall(statistics0, 5*time.Minute)
		start := time.Now()
		want := page{
			"cnp_sent_total{mlx5_0,1}": 12, "cnp_sent_total{mlx5_1,1}": 12, "port_up{rt0}": 1, "rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": 1,
			frames0: absent, "source_success{rdma}": 1, "source_success{ethtool}": 0,
		}
		first := h.after(t, 0)
		first.expect(t, want)
		first.expect(t, page{"pfc_enabled{rt0,3}": 1, "port_speed_bytes_per_second{rt1}": 12.5e9})
		if took := time.Since(start); took != DefaultDeadline {
			t.Errorf("the scrape took %v", took)
		}
		for range 16 {
			h.after(t, 15*time.Second).expect(t, want)
		}
		if took := time.Since(start); took != DefaultDeadline+16*15*time.Second {
			t.Errorf("later scrapes waited too: %v in all", took)
		}
		h.expectOpened(t, map[string]int{statistics0: 1, net + "rt0/speed": 1})
		h.after(t, 0).expect(t, page{"pfc_enabled": absent, "source_success{dcb}": 0})
		if lines := strings.Count(h.log.String(), "statistics of rt0"); lines != 1 {
			t.Errorf("logged %d times:\n%s", lines, &h.log)
		}

		// The NIC that blocked is now asked last, and after blocking again it is left alone for a while.
		h.after(t, time.Minute).expect(t, page{frames0: absent, frames1: 8})
		h.stall(statistics0, 0)
		h.after(t, 6*time.Minute).expect(t, page{frames0: absent, frames1: 8, "source_success{ethtool}": 0})
		h.after(t, 5*time.Minute).expect(t, page{frames0: 8, frames1: 8, "source_success{ethtool}": 1})
	})
}

func TestSlowSettingDoesNotStarveStatistics(t *testing.T) {
	for _, slow := range []string{"dcb/rt0", "ethtool/rt0/module", net + "rt0/ecn/roce_np/cnp_dscp"} {
		inBubble(t, connectX().with(files{net + "rt0/ecn/roce_np/cnp_dscp": "48"}), func(t *testing.T, h *scriptedHost) {
			h.stall(slow, 5*time.Second)
			h.after(t, 0)
			h.after(t, 10*time.Second).expect(t, page{frames0: 8, "source_success{ethtool}": 1})
			h.expectOpened(t, map[string]int{slow: 1})
		})
	}
}

func TestRTNLHeldBySomeoneElse(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		h.stall("rdma/mlx5_0/1/netdev", time.Minute)
		h.after(t, 0).expect(t, page{"cnp_sent_total{mlx5_0,1}": 12, "rdma_port_info{mlx5_0,1,rt0,mlx5_core,roce,}": 1, "source_success{ethtool}": 0})
	})
}

func TestBlockedDeviceCostsOnlyItsCounters(t *testing.T) {
	inBubble(t, twoNICs(), func(t *testing.T, h *scriptedHost) {
		h.stall("rdma/mlx5_0/1/counters", time.Minute)
		for range 3 {
			h.after(t, time.Second).expect(t, page{"cnp_sent_total{mlx5_0,1}": absent, "cnp_sent_total{mlx5_1,1}": 12, frames0: 8, "source_success{rdma}": 0})
		}
		h.expectOpened(t, map[string]int{"rdma/mlx5_0/1/counters": 1})
		must(t, h.reader.Close())
	})
}

// In a pod netlink is the only way, and it has one error for failed firmware and for no counters at all.
func TestCountersThatStopComingAreAFailure(t *testing.T) {
	const counters = "rdma/mlx5_0/1/counters"
	inBubble(t, connectX().with(files{port0 + "hw_counters/": gone}), func(t *testing.T, h *scriptedHost) {
		for _, step := range []struct {
			content string
			success float64
		}{{gone, 1}, {"np_cnp_sent: 1", 1}, {gone, 0}, {"np_cnp_sent: 2", 1}} {
			h.change(files{counters: step.content})
			h.after(t, time.Second).expect(t, page{"source_success{rdma}": step.success})
		}
	})
}

func TestContextDeadlineIsKept(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		h.stall(statistics0, time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		pageOf(t, h.reader.Read(ctx)).expect(t, page{"cnp_sent_total{mlx5_0,1}": 12, "source_success{ethtool}": 0})
		if ctx.Err() != nil {
			t.Error("the answer came late")
		}
	})
}

func TestBlockedSysfsStillAnswers(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		h.stall("sys/class/infiniband", time.Minute)
		for range 3 {
			h.after(t, 0).expect(t, page{"system_info{host}": 1, "source_success{rdma}": 0})
		}
		h.expectOpened(t, map[string]int{"sys/class/infiniband": 1})
	})
}

func TestOverlappingReadsShareOne(t *testing.T) {
	inBubble(t, connectX(), func(t *testing.T, h *scriptedHost) {
		h.stall(statistics0, time.Second)
		var scrapes sync.WaitGroup
		for range 50 {
			scrapes.Go(func() { read(t, h.reader).expect(t, page{frames0: 8}) })
		}
		scrapes.Wait()
		h.expectOpened(t, map[string]int{statistics0: 1})
	})
}

func TestFailingFileIsLoggedOnceAndBackedOffFrom(t *testing.T) {
	const file = port0 + "hw_counters/np_cnp_sent"
	inBubble(t, connectX().with(files{file: gone, file + ".error": "EIO"}), func(t *testing.T, h *scriptedHost) {
		for range 20 {
			h.after(t, time.Second).expect(t, page{"out_of_sequence_total{mlx5_0,1}": 3})
		}
		h.expectOpened(t, map[string]int{file: 3})
		if lines := strings.Count(h.log.String(), "\n"); lines != 1 || !strings.Contains(h.log.String(), "np_cnp_sent") {
			t.Errorf("logged:\n%s", &h.log)
		}
		h.change(files{file + ".error": gone, file: "5\n"})
		h.after(t, DefaultSettingsInterval).expect(t, page{"cnp_sent_total{mlx5_0,1}": 5, "source_errors_total{rdma,read}": 3})
	})
}

func TestWrapIsToldFromReload(t *testing.T) {
	const file, gaps = port0 + "hw_counters/out_of_sequence", "out_of_sequence_total{mlx5_0,1}"
	inBubble(t, connectX().with(files{file: "4294967290"}), func(t *testing.T, h *scriptedHost) {
		h.after(t, 0)
		h.change(files{file: "4"})
		h.after(t, time.Second).expect(t, page{gaps: 1<<32 + 4})
		h.change(files{dev0: gone})
		h.after(t, time.Second)
		h.change(connectX())
		h.after(t, time.Second).expect(t, page{gaps: 3})
	})
}
