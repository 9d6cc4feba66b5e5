package link

import (
	"context"
	"math/rand/v2"
	"time"
)

// Backoff gives waits that double from First to Max. Each is up to half as long again, at random,
// so that switches that failed together do not come back together.
type Backoff struct {
	First, Max time.Duration
	last       time.Duration
}

// LoginBackoff is for after a refused login. It is slow enough for lockout policies that count a few
// failures in a few minutes.
func LoginBackoff() Backoff { return Backoff{First: 5 * time.Minute, Max: 30 * time.Minute} }

// Next returns the next wait.
func (b *Backoff) Next() time.Duration {
	b.last = max(b.First, min(2*b.last, b.Max))
	return b.last + rand.N(b.last/2+1)
}

// Reset makes the next wait the first again.
func (b *Backoff) Reset() { b.last = 0 }

// Sleep waits for d, and returns false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
