package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// patience is how much a listener puts up with.
type patience struct {
	header, request, reply, idle time.Duration
	// stop is how long requests in hand may take at a stop. Their contexts end halfway.
	stop        time.Duration
	connections int64
}

// usualPatience lets a connection idle for longer than the 60 seconds of most
// balancers, so that they close it first, and lose no request in a race.
func usualPatience() patience {
	return patience{header: 10 * time.Second, request: 30 * time.Second, reply: time.Minute, idle: 75 * time.Second, stop: 8 * time.Second, connections: 8192}
}

// Serve answers until ctx ends, and then lets the requests in hand finish. It
// also deletes old runs. Without a listener of their own, no metrics are kept.
func (s *Server) Serve(ctx context.Context, visitors, operator net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	guard := s.guard()
	if operator != nil {
		guard.metrics = newMetrics(s.storage, guard.limits)
		group.Go(func() error { return s.listen(ctx, operator, guard.metrics.handler()) })
	}
	group.Go(func() error { return s.listen(ctx, visitors, guard) })
	group.Go(func() error {
		s.storage.keepWithinRetention(ctx)
		return nil
	})
	return group.Wait()
}

func (s *Server) listen(ctx context.Context, listener net.Listener, handler http.Handler) error {
	requests, callOff := context.WithCancel(context.WithoutCancel(ctx))
	defer callOff()
	var connections atomic.Int64
	server := &http.Server{
		Handler: handler, ErrorLog: newConnectionLog(s.Site.Log), MaxHeaderBytes: 64 << 10, Protocols: new(http.Protocols),
		ReadHeaderTimeout: s.patience.header, ReadTimeout: s.patience.request, WriteTimeout: s.patience.reply, IdleTimeout: s.patience.idle,
		HTTP2:       &http.HTTP2Config{WriteByteTimeout: s.patience.reply},
		BaseContext: func(net.Listener) context.Context { return requests },
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch {
			case state == http.StateClosed || state == http.StateHijacked:
				connections.Add(-1)
			case state == http.StateNew && connections.Add(1) > s.patience.connections:
				s.Site.Log.Warn("too many connections are open, and new ones are closed")
				_ = conn.Close()
			}
		},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // for gRPC
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	defer time.AfterFunc(s.patience.stop/2, callOff).Stop()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.patience.stop)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	s.Site.Log.Warn("some requests were still open at the stop, and were cut off")
	return server.Close()
}
