package ethtool

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"roce_exporter/nic/internal/raw"
)

const (
	statisticsSet = 1  // ETH_SS_STATS
	nameSize      = 32 // ETH_GSTRING_LEN
	attempts      = 3
)

// Statistics is `ethtool -S`. The names can change at any time, even with no change in their number,
// so values count only if the same names were seen before and after them. The last call's names
// serve as those before, which leaves two ioctls a call. The library checks none of this.
func (c *Client) Statistics(netdev string, into *raw.Counters) error {
	if err := c.open(netdev); err != nil {
		return err
	}
	if into.Names == nil {
		if _, err := c.names(netdev, into); err != nil {
			return err
		}
	}
	for range attempts {
		values, err := c.list(netdev, 8, unix.ETHTOOL_GSTATS)
		if err != nil {
			return err
		}
		into.Values = into.Values[:0]
		for value := range slices.Chunk(values, 8) {
			into.Values = append(into.Values, binary.NativeEndian.Uint64(value))
		}
		same, err := c.names(netdev, into)
		if err != nil || same && len(into.Names) == len(into.Values) {
			return err
		}
	}
	return unix.EAGAIN
}

// names updates into.Names, and reports whether they were right already.
func (c *Client) names(netdev string, into *raw.Counters) (bool, error) {
	table, err := c.list(netdev, nameSize, unix.ETHTOOL_GSTRINGS, statisticsSet)
	if err != nil {
		return false, err
	}
	name := func(i int) []byte {
		field, _, _ := bytes.Cut(table[i*nameSize:][:nameSize], []byte{0})
		return field
	}
	count := len(table) / nameSize
	same := count == len(into.Names)
	for i := 0; same && i < count; i++ {
		same = string(name(i)) == into.Names[i]
	}
	if !same {
		into.Names = make([]string, count)
		for i := range into.Names {
			into.Names[i] = string(name(i))
		}
	}
	return same, nil
}

// list makes a call whose answer is its header, a count and that many entries. Given a count of 0,
// every kernel writes all the entries that it has, whatever the room: the buffer's guard page turns
// too many into EFAULT.
func (c *Client) list(netdev string, entrySize int, header ...uint32) ([]byte, error) {
	countAt := 4 * len(header)
	for size := 64 << 10; ; size = 4 * len(c.buffer.data) {
		if err := c.buffer.reserve(size); err != nil {
			return nil, err
		}
		data := c.buffer.data
		binary.NativeEndian.PutUint32(data[countAt:], 0)
		err := c.ioctl(netdev, data, header...)
		// The kernel writes the header first, so the count is there after a fault too.
		end := countAt + 4 + entrySize*int(binary.NativeEndian.Uint32(data[countAt:]))
		if errors.Is(err, unix.EFAULT) && end > len(data) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return data[countAt+4 : end], nil
	}
}

// guarded is memory outside Go's heap, followed by a page that cannot be written.
type guarded struct{ mapping, data []byte }

func (g *guarded) reserve(size int) error {
	if len(g.data) >= size {
		return nil
	}
	g.release()
	mapping, err := unix.Mmap(-1, 0, size+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	g.mapping = mapping
	if err := unix.Mprotect(mapping[size:], unix.PROT_NONE); err != nil {
		return err
	}
	g.data = mapping[:size]
	return nil
}

func (g *guarded) release() {
	if g.mapping != nil {
		_ = unix.Munmap(g.mapping) // fails only for memory that is not mapped
	}
	*g = guarded{}
}
