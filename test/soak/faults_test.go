package soak_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"roce_exporter/test/rig"
)

// Each fault checks what the exporter shows while it lasts, and then ends it.
var faults = []func(*site){
	(*site).restartWithExpiredCertificate, (*site).hang, (*site).jumpClocks, (*site).scrapeDuringReloads,
	(*site).scrapeSlowlyAndVanish, (*site).replugNIC, (*site).stopPrometheus, (*site).oversize,
}

func (s *site) restartWithExpiredCertificate() {
	s.stopSwitches()
	s.startSwitches(time.Now().Add(-time.Hour))
	time.Sleep(3 * time.Second)
	s.awaitSwitches("its values withdrawn", withdrawn)
	s.stopSwitches()
	s.startSwitches(time.Now().Add(time.Hour))
}

func (s *site) hang() {
	for _, d := range s.switches {
		d.relay.flowing.Lock()
		defer d.relay.flowing.Unlock()
	}
	s.awaitSwitches("its values withdrawn", withdrawn)
}

func (s *site) jumpClocks() {
	for _, ahead := range []time.Duration{24 * time.Hour, -24 * time.Hour, 0} {
		for _, d := range s.switches {
			d.SetClockAhead(ahead)
		}
		time.Sleep(3 * sampleInterval)
		s.awaitSwitches("live values", live)
	}
}

func (s *site) reload(moreTargets string) {
	s.write(filepath.Base(s.exporter.ConfigFile), s.config(moreTargets))
	s.must(s.exporter.Signal(syscall.SIGHUP))
}

func (s *site) scrapeDuringReloads() {
	var scrapers sync.WaitGroup
	for i := range 50 {
		scrapers.Go(func() {
			for range 10 {
				name := s.switches[i%len(s.switches)].name
				if page, err := s.exporter.Scrape(s.Context(), name); err != nil || !page.Up() {
					s.Errorf("a reload that did not touch %s cost its scrape: %v", name, err)
				}
				time.Sleep(200 * time.Millisecond)
			}
		})
	}
	for i := range 4 {
		// A new name each time would show anything that is kept by name.
		s.reload(target(fmt.Sprint("guest", time.Now().UnixNano()), s.switches[i], ""))
		time.Sleep(500 * time.Millisecond)
	}
	s.reload("  not: [a target\n")
	s.awaitValue("roce_config_last_reload_successful", 0)
	s.reload("")
	s.awaitValue("roce_config_last_reload_successful", 1)
	scrapers.Wait()
}

func (s *site) scrapeSlowlyAndVanish() {
	for range 10 {
		scraper, err := net.Dial("tcp", s.exporter.Address)
		s.must(err)
		defer scraper.Close()
		_, err = fmt.Fprint(scraper, "GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
		s.must(err)
	}
	time.Sleep(2 * time.Second)
	s.awaitSwitches("live values", live)
}

func (s *site) replugNIC() {
	const counter = "roce_cnp_sent_total"
	s.must(os.RemoveAll(filepath.Join(s.dir, nicDir)))
	s.await("/metrics/self", "its NIC gone", func(p rig.Page) bool { return p.Count(counter) == 0 })
	count := int(time.Now().Unix())
	s.plugNIC(count)
	s.awaitValue(counter, float64(count))
}

func (s *site) stopPrometheus() {
	s.prometheus.Stop()
	s.awaitValue("roce_diagnosis_up", 0)
	s.must(s.prometheus.Start(s.Context()))
	s.awaitValue("roce_diagnosis_up", 1)
}

func (s *site) oversize() {
	s.reload(target("long", s.switches[0], "os: nxos, max-msg-size: 1024") + target("wide", s.switches[1], "max-series: 10"))
	for _, name := range []string{"long", "wide"} {
		s.await("/metrics?target="+name, "an error", func(p rig.Page) bool { return p.Value("roce_source_errors_total") > 0 })
	}
	s.awaitSwitches("live values", live)
	s.reload("")
}
