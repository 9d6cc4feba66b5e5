package soak_test

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"roce_exporter/internal/lab/stack"
)

// relay is the network between the exporter and a switch. Its address outlasts the switch's restarts.
type relay struct {
	address  string
	upstream atomic.Pointer[string]
	// flowing is held for writing while the network hangs.
	flowing sync.RWMutex
}

func newRelay(t *testing.T) *relay {
	listener, err := stack.Listen()
	if err != nil {
		t.Fatal(err)
	}
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	r := &relay{address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(client)
		}
	}()
	return r
}

func (r *relay) carry(client net.Conn) {
	defer client.Close()
	address := r.upstream.Load()
	if address == nil {
		return
	}
	server, err := net.Dial("tcp", *address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(heldWriter{server, &r.flowing}, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(heldWriter{client, &r.flowing}, server)
}

type heldWriter struct {
	to      io.Writer
	flowing *sync.RWMutex
}

func (w heldWriter) Write(p []byte) (int, error) {
	w.flowing.RLock()
	to := w.to
	w.flowing.RUnlock()
	return to.Write(p)
}
