package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/unix"
)

// treeBench lays the NICs out as plain files under root. The kernel has none of their netdevs.
func treeBench(roce, node, root string) (bench, error) {
	var paths []string
	for nic := range nics {
		for name, content := range sysfsFiles(nic, fmt.Sprint("bench", nic)) {
			path := filepath.Join(root, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content+"\n"), 0o644)); err != nil {
				return bench{}, err
			}
			paths = append(paths, path)
		}
	}
	return bench{
		title: "Sysfs tree",
		contenders: []contender{
			roceExporter(roce, "--path.sysfs="+root),
			// This spares it three failed calls and three log lines for each netdev and scrape.
			nodeExporter("node_exporter", node, "--path.sysfs="+root, "--collector.ethtool.device-exclude=.*"),
		},
		watch: func() (callCounter, error) { return watchReads(paths) },
	}, nil
}

// costlyFiles are those that a ConnectX's driver answers by asking the firmware.
var costlyFiles = map[string]*regexp.Regexp{
	"Files read in `hw_counters/`":        regexp.MustCompile(`/hw_counters/`),
	"Files read in `counters/`":           regexp.MustCompile(`/counters/`),
	"Files read for port state and speed": regexp.MustCompile(`/(state|phys_state|rate|speed)$`),
	"Files read for DCQCN":                regexp.MustCompile(`/ecn/`),
}

// readCounter counts reads with inotify. It merges the reads of one file that follow one another,
// just as sysfs asks the driver only for the first.
type readCounter struct {
	inotify int
	kinds   map[uint32]string
}

func watchReads(paths []string) (*readCounter, error) {
	inotify, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, err
	}
	c := &readCounter{inotify, map[uint32]string{}}
	for _, path := range paths {
		for kind, pattern := range costlyFiles {
			if !pattern.MatchString(path) {
				continue
			}
			watch, err := unix.InotifyAddWatch(inotify, path, unix.IN_ACCESS)
			if err != nil {
				return nil, errors.Join(fmt.Errorf("watching %s: %w", path, err), c.Close())
			}
			c.kinds[uint32(watch)] = kind
		}
	}
	return c, nil
}

func (c *readCounter) take() (calls, error) {
	counted := calls{}
	event := make([]byte, unix.SizeofInotifyEvent)
	for {
		if _, err := unix.Read(c.inotify, event); errors.Is(err, unix.EAGAIN) {
			return counted, nil
		} else if err != nil {
			return nil, err
		}
		counted[c.kinds[binary.NativeEndian.Uint32(event)]]++
	}
}

func (c *readCounter) Close() error { return unix.Close(c.inotify) }
