package stream

import (
	"sync/atomic"
	"time"
)

// clock measures time since its start on the monotonic clock, so that setting the date ages nothing.
type clock struct{ start time.Time }

func (c clock) now() time.Duration { return c.at(time.Now()) }

// at is never 0, which stands for "never".
func (c clock) at(t time.Time) time.Duration { return t.Sub(c.start) + 1 }

// moment is a reading of a clock that goroutines share.
type moment struct{ value atomic.Int64 }

func (m *moment) set(at time.Duration) { m.value.Store(int64(at)) }

func (m *moment) get() time.Duration { return time.Duration(m.value.Load()) }
