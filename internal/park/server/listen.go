package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

// timeouts bound what a listener puts up with.
type timeouts struct {
	header, request, reply, idle time.Duration
	// stop is how long requests in hand may take at a stop. Their contexts end halfway.
	stop        time.Duration
	connections int64
}

// usualTimeouts lets a connection idle for longer than the 60 seconds of most
// balancers, so that they close it first, and lose no request in a race.
func usualTimeouts() timeouts {
	return timeouts{header: 10 * time.Second, request: 30 * time.Second, reply: time.Minute, idle: 75 * time.Second, stop: 8 * time.Second, connections: 8192}
}

// Serve answers until ctx ends, and then lets the requests in hand finish. It
// also deletes old runs. Without a listener of their own, no metrics are kept.
func (s *Server) Serve(ctx context.Context, visitors, operator net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	guard := s.guard()
	if operator != nil {
		guard.metrics = newMetrics(s.storage, guard.limits)
		group.Go(func() error { return s.listen(ctx, operator, guard.metrics.handler(), nil) })
	}
	group.Go(func() error { return s.listen(ctx, visitors, guard, s.limits) })
	group.Go(func() error {
		s.storage.keepWithinRetention(ctx)
		return nil
	})
	return group.Wait()
}

func (s *Server) listen(ctx context.Context, listener net.Listener, handler http.Handler, shares *limits) error {
	requests, callOff := context.WithCancel(context.WithoutCancel(ctx))
	defer callOff()
	counted := &connections{most: s.timeouts.connections, shares: shares, proxies: s.settings.TrustedProxies, log: s.Site.Log}
	server := &http.Server{
		Handler: handler, ErrorLog: newConnectionLog(s.Site.Log), MaxHeaderBytes: 64 << 10, Protocols: new(http.Protocols),
		ReadHeaderTimeout: s.timeouts.header, ReadTimeout: s.timeouts.request, WriteTimeout: s.timeouts.reply, IdleTimeout: s.timeouts.idle,
		HTTP2:       &http.HTTP2Config{WriteByteTimeout: s.timeouts.reply},
		BaseContext: func(net.Listener) context.Context { return requests },
		ConnState:   counted.changed,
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
	defer time.AfterFunc(s.timeouts.stop/2, callOff).Stop()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.timeouts.stop)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	s.Site.Log.Warn("some requests were still open at the stop, and were cut off")
	return server.Close()
}
