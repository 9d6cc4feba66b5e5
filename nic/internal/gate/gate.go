// Package gate runs kernel calls that may never return, and keeps them from piling up.
package gate

import (
	"context"
	"sync"
)

// Gate admits one call at a time. What only its calls touch needs no other lock.
type Gate struct {
	mu      sync.Mutex
	busy    bool
	cleanup func()
}

// Call is a function that has started.
type Call[T any] struct{ result chan T }

// Start runs fn in the background. It returns nil if an earlier call is still under way.
func Start[T any](g *Gate, fn func() T) *Call[T] {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.busy {
		return nil
	}
	g.busy = true
	call := &Call[T]{result: make(chan T, 1)}
	go func() {
		result := fn()
		g.leave()
		call.result <- result
	}()
	return call
}

func (g *Gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.cleanup != nil {
		g.cleanup()
		return
	}
	g.busy = false
}

// Wait returns the result, once, or false if ctx ends first or the call is nil.
func (c *Call[T]) Wait(ctx context.Context) (result T, ok bool) {
	if c == nil {
		return result, false
	}
	select {
	case result = <-c.result:
		return result, true
	case <-ctx.Done():
	}
	select {
	case result = <-c.result:
		return result, true
	default:
		return result, false
	}
}

// Close admits no more calls, and runs cleanup now or when the call under way returns.
func (g *Gate) Close(cleanup func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.busy {
		cleanup()
	}
	g.busy, g.cleanup = true, cleanup
}
