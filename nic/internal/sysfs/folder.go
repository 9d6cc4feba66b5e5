package sysfs

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"roce_exporter/nic/internal/raw"
)

// clockTick is how coarse a file system's times may be. A directory that changed this lately can
// change again under the same stamp.
const clockTick = 50 * time.Millisecond

// folder keeps its files open. Reading one from its start makes the kernel produce the value anew,
// and an open sysfs file does not hold up the removal of its device.
type folder struct {
	tree *Tree
	dir  string
	path string

	stamp   uint64
	settled bool
	err     error
	names   []string
	files   map[string]int
	buffer  [64]byte
}

// Folder returns a directory of files that each hold a number or a word.
func (t *Tree) Folder(dir string) raw.Folder {
	return &folder{tree: t, dir: dir, path: t.root + dir, files: map[string]int{}}
}

func (f *folder) Stamp() uint64 {
	f.check()
	return f.stamp
}

// check forgets the names and closes the files unless the directory is sure to be unchanged.
func (f *folder) check() {
	var stat unix.Stat_t
	if f.err = absentIfFile(unix.Stat(f.path, &stat)); f.err != nil {
		f.Close()
		return
	}
	if stamp := f.tree.stamp(&stat); stamp != f.stamp || !f.settled {
		f.Close()
		f.stamp, f.settled = stamp, f.tree.live || time.Since(time.Unix(stat.Ctim.Unix())) > clockTick
	}
}

func (f *folder) List() ([]string, error) {
	if f.check(); f.err == nil && f.names == nil {
		f.names, f.err = f.tree.List(f.dir, "")
	}
	return f.names, f.err
}

func (f *folder) Read(name string) ([]byte, error) {
	fd, kept := f.files[name]
	if !kept {
		var err error
		fd, err = open(f.path+"/"+name, unix.O_NOFOLLOW)
		if errors.Is(err, unix.ELOOP) {
			// A link's target can be replaced without a change to this directory.
			return f.tree.ReadFile(f.dir + "/" + name)
		}
		if err != nil {
			return nil, err
		}
		f.files[name] = fd
	}
	n, err := uninterrupted(func() (int, error) { return unix.Pread(fd, f.buffer[:], 0) })
	if err != nil {
		unix.Close(fd)
		delete(f.files, name)
		return nil, err
	}
	return f.buffer[:n], nil
}

func (f *folder) Close() {
	for _, fd := range f.files {
		unix.Close(fd)
	}
	clear(f.files)
	f.stamp, f.settled, f.names = 0, false, nil
}
