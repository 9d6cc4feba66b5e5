package daemon

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

const maxShards = 1024

// Shard is one instance's part of the targets. The zero value holds them all.
type Shard struct{ index, count int }

// Set parses INDEX/COUNT, counted from 0.
func (s *Shard) Set(value string) error {
	before, after, _ := strings.Cut(value, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > maxShards {
		return fmt.Errorf("shard %q is not INDEX/COUNT, as in 0/3, 1/3 and 2/3, with a COUNT of at most %d", value, maxShards)
	}
	*s = Shard{index, count}
	return nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.index, max(s.count, 1)) }

// Holds gives a target to the shard that hashes highest with its name, so that a new shard takes
// targets from the others and no target moves between those. Instances of different releases must
// agree, so the hash is fixed.
func (s Shard) Holds(name string) bool {
	winner, highest := 0, uint64(0)
	for index := range s.count {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s", index, name))
		if score := binary.BigEndian.Uint64(sum[:]); score > highest {
			winner, highest = index, score
		}
	}
	return winner == s.index
}
