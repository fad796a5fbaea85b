// Package server is the running park: it reads the operator's settings, opens
// the store, mounts the doors and guards what reaches them. It holds no rule of
// any ride or protocol.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/a2apark/a2apark/internal/door"
	"github.com/a2apark/a2apark/internal/door/a2a"
	"github.com/a2apark/a2apark/internal/door/api"
	"github.com/a2apark/a2apark/internal/door/mcp"
	"github.com/a2apark/a2apark/internal/door/web"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/store"
	"github.com/a2apark/a2apark/rides"
)

// A Server is an open park, with or without a listener.
type Server struct {
	Park *park.Park
	Site door.Site

	settings Settings
	store    *store.Store
}

// Open loads the rides and opens the store.
func Open(ctx context.Context, settings Settings, log *slog.Logger) (*Server, error) {
	catalog, err := rides.With(settings.RidesDir)
	if err != nil {
		return nil, err
	}
	if settings.Secret == "" {
		if settings.Secret, err = sign.KeptSecret(settings.DataDir); err != nil {
			return nil, err
		}
	}
	s := &Server{settings: settings}
	if s.store, err = store.OpenSQLite(ctx, filepath.Join(settings.DataDir, store.SQLiteFile), store.Synced); err != nil {
		return nil, err
	}
	s.Site = door.Site{BenchOrigin: settings.BenchOrigin, SourceURL: settings.SourceURL, Adapters: onLoopback(settings.Addr), Log: log}
	s.Park, err = park.New(park.Config{
		Rides: catalog, Store: s.store, Secret: settings.Secret, PreviousSecrets: settings.PreviousSecrets,
		RevokedKeys: settings.RevokedKeys, Environment: settings.Environment, Log: log,
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close closes the store.
func (s *Server) Close() error { return s.store.Close() }

// Handler returns every door, behind the guard.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	api.Mount(mux, s.Park, s.Site)
	mcp.Mount(mux, s.Park, s.Site)
	a2a.Mount(mux, s.Park, s.Site)
	web.Mount(mux, s.Park, s.Site)
	return &guard{next: mux, local: onLoopback(s.settings.Addr), log: s.Site.Log}
}

// Serve answers on listener until ctx ends, and then lets the requests in hand finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.Handler(), ReadHeaderTimeout: 10 * time.Second, Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // for gRPC
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return server.Shutdown(grace)
}
