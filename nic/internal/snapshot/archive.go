package snapshot

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"testing/fstest"
	"time"
)

// The limits of an archive.
const (
	MaxEntries = 100_000
	MaxFile    = 4 << 20
	MaxTotal   = 64 << 20
	MaxPath    = 512
)

// Archive is a file tree in memory. It has indexes because MapFS searches all of itself for each
// directory and each missing file.
type Archive struct {
	files fstest.MapFS
	dirs  map[string][]string
}

func newArchive() *Archive {
	return &Archive{files: fstest.MapFS{}, dirs: map[string][]string{".": nil}}
}

// Open implements fs.FS.
func (a *Archive) Open(name string) (fs.File, error) {
	if a.files[name] == nil && name != "." {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if _, isDir := a.dirs[name]; isDir {
		return a.files.Open(name)
	}
	return fstest.MapFS{name: a.files[name]}.Open(name)
}

// ReadDir implements fs.ReadDirFS.
func (a *Archive) ReadDir(name string) ([]fs.DirEntry, error) {
	children, isDir := a.dirs[name]
	if !isDir {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	level := fstest.MapFS{}
	for _, child := range children {
		level[path.Base(child)] = a.files[child]
	}
	return level.ReadDir(".")
}

// add stores a file or directory, and the directories above it.
func (a *Archive) add(name string, file *fstest.MapFile) error {
	if len(name) > MaxPath || !fs.ValidPath(name) {
		return fmt.Errorf("a path must be relative, without \"..\" and at most %d bytes long", MaxPath)
	}
	if _, isDir := a.dirs[name]; isDir && file.Mode.IsDir() {
		return nil
	}
	if a.files[name] != nil || name == "." {
		return errors.New("the path is used twice")
	}
	parent := path.Dir(name)
	if err := a.add(parent, directory()); err != nil {
		return err
	}
	if len(a.files) == MaxEntries {
		return fmt.Errorf("more than %d entries", MaxEntries)
	}
	a.files[name] = file
	a.dirs[parent] = append(a.dirs[parent], name)
	if file.Mode.IsDir() {
		a.dirs[name] = nil
	}
	return nil
}

func directory() *fstest.MapFile { return &fstest.MapFile{Mode: fs.ModeDir | 0o755} }

// Load reads a tar.gz into memory, within the limits, and checks its manifest.
func Load(r io.Reader) (*Archive, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, fmt.Errorf("not a snapshot, which is a tar.gz: %w", err)
	}
	limited := &io.LimitedReader{R: unzipped, N: MaxTotal + 1}
	a := newArchive()
	if err = a.load(tar.NewReader(limited)); err == nil {
		// gzip checks its sum only at the end, which tar stops short of.
		_, err = io.Copy(io.Discard, limited)
	}
	if limited.N == 0 {
		err = errTooLarge
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the archive is cut short: %w", err)
	}
	if err == nil {
		_, err = ReadManifest(a)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

var errTooLarge = fmt.Errorf("more than %d MiB uncompressed", MaxTotal>>20)

func (a *Archive) load(entries *tar.Reader) error {
	// Sparse files hold more than they take up in the stream.
	var total int64
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := a.loadEntry(header, entries); err != nil {
			return fmt.Errorf("entry %.100q: %w", header.Name, err)
		}
		if total += header.Size; total > MaxTotal {
			return errTooLarge
		}
	}
}

func (a *Archive) loadEntry(header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	switch {
	case header.Size < 0 || header.Size > MaxFile:
		return fmt.Errorf("larger than %d MiB", MaxFile>>20)
	case header.Typeflag == tar.TypeDir:
		return a.add(name, directory())
	case header.Typeflag != tar.TypeReg:
		return errors.New("neither a regular file nor a directory")
	}
	data := make([]byte, header.Size)
	if _, err := io.ReadFull(content, data); err != nil {
		return err
	}
	return a.add(name, &fstest.MapFile{Data: data, Mode: 0o644})
}

// write refuses a tree that Load would refuse, before it writes any of it.
func (a *Archive) write(w io.Writer, now time.Time) error {
	var packed bytes.Buffer
	entries := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(a.files)) {
		file := a.files[name]
		header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(file.Mode.Perm()), Size: int64(len(file.Data)), ModTime: now}
		if file.Mode.IsDir() {
			header.Typeflag, header.Name = tar.TypeDir, name+"/"
		}
		if header.Size > MaxFile {
			return fmt.Errorf("%q is larger than %d MiB", name, MaxFile>>20)
		}
		if err := entries.WriteHeader(header); err != nil {
			return err
		}
		if _, err := entries.Write(file.Data); err != nil {
			return err
		}
	}
	if err := entries.Close(); err != nil {
		return err
	}
	if packed.Len() > MaxTotal {
		return errTooLarge
	}
	zipped := gzip.NewWriter(w)
	if _, err := packed.WriteTo(zipped); err != nil {
		return err
	}
	return zipped.Close()
}
