// Package server is the running park: it reads the operator's settings, keeps
// storage open and healthy, mounts the doors and guards what reaches them. It
// holds no rule of any ride or protocol.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/a2a"
	"github.com/a2apark/a2apark/internal/park/door/api"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/door/web"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/rides"
)

// A Server is an open park, with or without a listener.
type Server struct {
	Park *park.Park
	Site door.Site

	settings     Settings
	timeouts     timeouts
	storage      *storage
	limits       *limits
	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// Open loads the rides and opens storage. A park with PostgreSQL or a ledger file
// opens even while its storage is down, and waits for it.
func Open(ctx context.Context, settings Settings, log *slog.Logger) (*Server, error) {
	if err := errors.Join(settings.CheckStorage(), settings.checkSecret()); err != nil {
		return nil, err
	}
	catalog, err := rides.With(settings.RidesDir)
	if err != nil {
		return nil, err
	}
	if settings.Secret == "" {
		if settings.Secret, err = sign.KeptSecret(settings.DataDir); err != nil {
			return nil, err
		}
	}
	s := &Server{settings: settings, timeouts: usualTimeouts(), storage: newStorage(settings, log)}
	s.limits = newLimits(settings.RateLimit, settings.TotalRateLimit, settings.ShareBytes)
	s.Site = door.Site{
		BenchOrigin: settings.BenchOrigin, SourceURL: settings.SourceURL, Contact: settings.Contact,
		Retention: settings.Retention.Age, Adapters: settings.Adapters, Log: log,
	}
	s.Park, err = park.New(park.Config{
		Rides: catalog, Store: s.storage, Secret: settings.Secret, PreviousSecrets: settings.PreviousSecrets,
		RevokedKeys: settings.RevokedKeys, Environment: settings.Environment, Log: log,
	})
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.warnings {
		log.Warn(warning)
	}

	err = s.storage.diagnose(ctx, true)
	waits := settings.Database != "" || settings.LedgerPath != "" || s.storage.opened.Load() != nil
	if errors.Is(err, store.ErrNewer) || err != nil && !waits {
		return nil, errors.Join(err, s.storage.close())
	}
	s.storage.conclude(ctx, err)
	ctx, s.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	s.watching.Go(func() { s.storage.watch(ctx) })
	return s, nil
}

// Close closes storage.
func (s *Server) Close() error {
	s.stopWatching()
	s.watching.Wait()
	return s.storage.close()
}

func (s *Server) guard() *guard {
	mux := http.NewServeMux()
	api.Mount(mux, s.Park, s.Site)
	mcp.Mount(mux, s.Park, s.Site)
	a2a.Mount(mux, s.Park, s.Site)
	web.Mount(mux, s.Park, s.Site)
	return &guard{
		doors: mux, settings: s.settings, site: s.Site, local: onLoopback(s.settings.Addr), limits: s.limits,
	}
}
