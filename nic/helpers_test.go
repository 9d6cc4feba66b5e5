package nic

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"

	"roce_exporter/internal/fabric"
	"roce_exporter/internal/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// files is a synthetic host in the layout of a snapshot.
type files map[string]string

const (
	dev0  = "sys/class/infiniband/mlx5_0/"
	port0 = dev0 + "ports/1/"
	net   = "sys/class/net/"
	// gone removes a file in with.
	gone = "\x00"
)

// connectX is a host with one port. The netdev has a name that no machine running the tests has.
func connectX() files {
	return files{
		"manifest.json":                       `{"format": 1, "system": "gpu-01"}`,
		dev0 + "fw_ver":                       "28.39.1002\n",
		dev0 + "board_id":                     "MT_0000000838\n",
		dev0 + "hca_type":                     "MT4129\n",
		dev0 + "device/uevent":                "DRIVER=mlx5_core\nPCI_SLOT_NAME=0000:17:00.0\n",
		port0 + "state":                       "4: ACTIVE\n",
		port0 + "phys_state":                  "5: LinkUp\n",
		port0 + "rate":                        "100 Gb/sec (4X EDR)\n",
		port0 + "link_layer":                  "Ethernet\n",
		port0 + "gid_attrs/ndevs/0":           "rt0\n",
		port0 + "counters/port_xmit_data":     "1000\n",
		port0 + "counters/port_rcv_data":      "2000\n",
		port0 + "hw_counters/np_cnp_sent":     "12\n",
		port0 + "hw_counters/out_of_sequence": "3\n",
		net + "rt0/operstate":                 "up\n",
		net + "rt0/speed":                     "100000\n",
		net + "rt0/mtu":                       "9000\n",
		net + "rt0/address":                   "02:00:00:00:00:01\n",
		"ethtool/rt0/driver":                  "driver: mlx5_core\n",
		"ethtool/rt0/statistics":              "NIC statistics:\n     rx_prio3_pause: 8\n     rx_bytes: 1\n     rx_bytes_phy: 1500\n",
		"dcb/rt0":                             "dcbx: 0x0d\npfc_en: 0x08\ndelay: 7\n",
	}
}

// twoNICs adds mlx5_1 on rt1.
func twoNICs() files {
	host := connectX()
	second := strings.NewReplacer("mlx5_0", "mlx5_1", "rt0", "rt1", "17:00.0", "17:00.1")
	for name, content := range connectX() {
		host[second.Replace(name)] = second.Replace(content)
	}
	return host
}

// with returns a changed copy. A name that ends in "/" and is gone removes all under it.
func (f files) with(changes files) files {
	changed := maps.Clone(f)
	for name, content := range changes {
		if content == gone {
			maps.DeleteFunc(changed, func(old, _ string) bool {
				return old == name || strings.HasSuffix(name, "/") && strings.HasPrefix(old, name)
			})
		}
	}
	for name, content := range changes {
		if content != gone {
			changed[name] = content
		}
	}
	return changed
}

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range f {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

// onDisk writes the sysfs part as a plain directory, and returns its root.
func (f files) onDisk(tb testing.TB) string {
	tb.Helper()
	root := tb.TempDir()
	for name, content := range f {
		if name, inSysfs := strings.CutPrefix(name, "sys/"); inSysfs {
			writeFile(tb, filepath.Join(root, name), content)
		}
	}
	return root
}

func writeFile(tb testing.TB, path, content string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	if link, isLink := strings.CutSuffix(path, ".link"); isLink {
		must(tb, os.Symlink(content, link))
		return
	}
	must(tb, os.WriteFile(path, []byte(content), 0o644))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newReader(tb testing.TB, options Options) *Reader {
	tb.Helper()
	if options.Deadline == 0 {
		options.Deadline = 20 * DefaultDeadline // for a busy machine
	}
	r, err := New(options)
	must(tb, err)
	tb.Cleanup(func() { r.Close() })
	return r
}

// page has each sample under "name{value,value}", without the name's "roce_".
type page map[string]float64

// absent is wanted for a series that must not exist. With no braces it stands for a whole family.
var absent = math.NaN()

// read also holds the reading to what every reading promises.
func read(tb testing.TB, r *Reader) page {
	tb.Helper()
	return pageOf(tb, r.Read(tb.Context()))
}

func pageOf(tb testing.TB, reading fabric.Reading) page {
	tb.Helper()
	p := page{}
	for _, s := range reading.Samples {
		key := strings.TrimPrefix(s.Signal.Name, "roce_") + "{" + strings.Join(s.Labels, ",") + "}"
		if _, twice := p[key]; twice || len(s.Labels) != len(s.Signal.Labels) || key != text.Printable(key) {
			tb.Errorf("%q is there twice, has the wrong number of labels, or is not printable", key)
		}
		p[key] = s.Value
	}
	return p
}

func replay(tb testing.TB, host files, options Options) page {
	tb.Helper()
	options.Snapshot = host.tree()
	return read(tb, newReader(tb, options))
}

func (p page) expect(tb testing.TB, want page) {
	tb.Helper()
	for _, key := range slices.Sorted(maps.Keys(want)) {
		name, _, _ := strings.Cut(key, "{")
		family := maps.Clone(p)
		maps.DeleteFunc(family, func(k string, _ float64) bool { return !strings.HasPrefix(k, name+"{") })
		got, exists := p[key]
		if math.IsNaN(want[key]) {
			if exists || key == name && len(family) > 0 {
				tb.Errorf("%s must be absent; got %v", key, family)
			}
		} else if !exists || got != want[key] {
			tb.Errorf("want %s = %v; got %v", key, want[key], family)
		}
	}
}

func (p page) errors() (sum float64) {
	for key, value := range p {
		if strings.HasPrefix(key, "source_errors_total") {
			sum += value
		}
	}
	return sum
}

// hostCase is a change to a host, and what must come of it.
type hostCase struct {
	name    string
	changes files
	options Options
	want    page
	errors  float64
}

// runCases also checks that a snapshot of each host replays to the same page.
func runCases(t *testing.T, host files, cases []hostCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.options.Snapshot = host.with(c.changes).tree()
			r := newReader(t, c.options)
			got := read(t, r)
			got.expect(t, c.want)
			if got.errors() != c.errors {
				t.Errorf("%v errors were counted, want %v", got.errors(), c.errors)
			}
			expectSameReplay(t, r, got, c.options.UnmappedCounters)
		})
	}
}
