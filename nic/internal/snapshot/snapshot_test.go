package snapshot

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"roce_exporter/nic/internal/raw"
)

type entry struct {
	name, content string
	kind          byte
}

var manifest = entry{name: manifestName, content: `{"format": 1, "system": "gpu-01"}`}

func tarOf(tb testing.TB, entries ...entry) []byte {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, e := range entries {
		if err := w.WriteHeader(&tar.Header{Name: e.name, Typeflag: e.kind, Size: int64(len(e.content))}); err != nil {
			tb.Fatal(err)
		}
		fmt.Fprint(w, e.content)
	}
	w.Close()
	return packed.Bytes()
}

func zip(content []byte) []byte {
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
	fmt.Fprintf(w, "%s", content)
	w.Close()
	return zipped.Bytes()
}

func TestLoadRefuses(t *testing.T) {
	of := func(entries ...entry) []byte { return zip(tarOf(t, entries...)) }
	var deep []entry
	for i := range MaxEntries/200 + 1 {
		deep = append(deep, entry{name: fmt.Sprint(i, strings.Repeat("/d", 200))})
	}
	largest := strings.Repeat("0", MaxFile)
	// A gzip stream may be several joined, which spares packing all of it.
	large := slices.Concat(of(manifest), bytes.Repeat(zip([]byte(largest)), MaxTotal/MaxFile))
	good := of(manifest)
	for want, archive := range map[string][]byte{
		"not a snapshot, which is a tar.gz":   []byte("plain text, and long enough"),
		"cut short":                           good[:len(good)/2],
		"invalid checksum":                    bytes.Replace(good, []byte("gpu-01"), []byte("gpu-02"), 1),
		"not a snapshot: open manifest.json":  of(entry{name: "other"}),
		"has format 2":                        of(entry{name: manifestName, content: `{"format": 2, "system": ["later"]}`}),
		"states no format":                    of(entry{name: manifestName, content: `{}`}),
		"names no system":                     of(entry{name: manifestName, content: `{"format": 1}`}),
		"error parsing regexp":                of(entry{name: manifestName, content: `{"format": 1, "device_include": "("}`}),
		`"../x": a path must be relative`:     of(manifest, entry{name: "../x"}),
		`"/etc/x": a path must be relative`:   of(manifest, entry{name: "/etc/x"}),
		"at most 512 bytes":                   of(manifest, entry{name: strings.Repeat("x", MaxPath+1)}),
		"neither a regular file nor":          of(manifest, entry{name: "sys", kind: tar.TypeSymlink}),
		`"manifest.json": the path is used`:   of(manifest, manifest),
		`"manifest.json/x": the path is used`: of(manifest, entry{name: manifestName + "/x"}),
		"larger than 4 MiB":                   of(entry{name: "x", content: largest + "0"}),
		"more than 100000 entries":            of(deep...),
		"more than 64 MiB":                    large,
	} {
		if _, err := Load(bytes.NewReader(archive)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

// Users edit a snapshot and pack it again with `tar -czf x.tar.gz .`.
func TestRepackedArchiveIsAFileSystem(t *testing.T) {
	archive, err := Load(bytes.NewReader(zip(tarOf(t,
		entry{name: "./", kind: tar.TypeDir}, entry{name: "./dcb/eth0", content: "delay: 7"}, entry{name: "./dcb/", kind: tar.TypeDir},
		entry{name: "./sys/empty/", kind: tar.TypeDir}, entry{name: "./" + manifestName, content: manifest.content}))))
	if err != nil {
		t.Fatal(err)
	}
	if err := fstest.TestFS(archive, manifestName, "dcb/eth0", "sys/empty"); err != nil {
		t.Error(err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(tarOf(f, manifest, entry{name: "sys/a/", kind: tar.TypeDir}, entry{name: "dcb/eth0", content: "app: 5 3 26"}))
	f.Fuzz(func(t *testing.T, packed []byte) {
		archive, err := Load(bytes.NewReader(zip(packed)))
		if err != nil {
			return
		}
		if err := fs.WalkDir(archive, ".", func(name string, _ fs.DirEntry, err error) error {
			if !fs.ValidPath(name) {
				t.Errorf("holds %q", name)
			}
			return err
		}); err != nil {
			t.Error(err)
		}
	})
}

func FuzzDCB(f *testing.F) {
	f.Add([]byte("dcbx: 0x0d\npfc_en: 8\nprio_tc: 1 0 2 3 4 5 6 7\napp: 5 3 26\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if dcb, err := parseDCB(text); err == nil {
			if again, err := parseDCB(formatDCB(dcb)); err != nil || !cmp.Equal(dcb, again) {
				t.Errorf("%+v came back as %+v, %v", dcb, again, err)
			}
		}
	})
}

func TestAnswersSurviveTheirText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dcb := rapid.Make[raw.DCB]().Draw(t, "dcb")
		if len(dcb.Apps) == 0 {
			dcb.Apps = nil
		}
		if got, err := parseDCB(formatDCB(dcb)); err != nil || !cmp.Equal(dcb, got) {
			t.Fatal(err, cmp.Diff(dcb, got))
		}
		eeprom := rapid.SliceOf(rapid.Byte()).Draw(t, "eeprom")
		if got, err := parseHex(formatHex(eeprom)); err != nil || !bytes.Equal(eeprom, got) {
			t.Fatal(err, got)
		}
		counters := raw.Counters{Names: []string{rapid.StringMatching(`\w[ -~]*\w`).Draw(t, "name")}, Values: []uint64{rapid.Uint64().Draw(t, "value")}}
		if diff := cmp.Diff(counters, raw.ParseCounters(formatCounters(&counters))); diff != "" {
			t.Fatal(diff)
		}
	})
	for _, errno := range []unix.Errno{unix.EINVAL, unix.EPERM, unix.EOPNOTSUPP, unix.ETIMEDOUT, unix.EAGAIN} {
		if got := parseErrno(formatErrno(fmt.Errorf("wrapped: %w", errno))); !errors.Is(got, errno) {
			t.Errorf("%v came back as %v", errno, got)
		}
	}
}
