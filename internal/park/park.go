// Package park is the service behind every door: it starts runs and tours, takes their
// steps, signs their scorecards and keeps their publications.
//
// The Store is the truth. A step is stored before it is acknowledged, and the
// store refuses a second step of the same number, so any number of parks may
// serve one store. What a park holds in memory only saves it a replay.
//
// The package declares the Store that it needs, and knows no protocol, address
// or database. What a run is, and how it is signed, is for package run.
package park

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// Config is what a park is made of. Rides, Store and Secret are required.
type Config struct {
	Rides ride.Catalog
	Store Store
	// Secret gives the signing key, public ids and publication links.
	Secret string
	// PreviousSecrets keep classic tokens and publication links valid.
	PreviousSecrets []string
	// RevokedKeys are the ids of keys whose signatures are no longer believed.
	RevokedKeys []string
	// Environment is written in each ledger row. The default is "development".
	Environment string
	Now         func() time.Time
	Log         *slog.Logger
}

// A Park is safe for concurrent use. Every error of its methods is an *Error.
type Park struct {
	rides       ride.Catalog
	store       Store
	secrets     []string // the current one first, and none that is revoked
	key         *sign.Key
	revoked     []string
	environment string
	now         func() time.Time
	log         *slog.Logger

	live     *cache
	pinned   sync.Map // digest → *ride.Ride, for each source known to be in the store
	keySaved atomic.Bool
}

// New makes a park. It does not touch the store, which may be down for now.
func New(config Config) (*Park, error) {
	if config.Secret == "" {
		return nil, errors.New("a park needs a secret to sign with")
	}
	key, err := sign.NewKey(config.Secret)
	if err != nil {
		return nil, err
	}
	if slices.Contains(config.RevokedKeys, key.ID) {
		return nil, fmt.Errorf("the signing key %s is revoked; set a new %s", key.ID, sign.SecretVariable)
	}
	// Whoever holds a leaked secret could forge a classic token or a link as easily as a signature.
	previous := slices.DeleteFunc(slices.Clone(config.PreviousSecrets), func(secret string) bool {
		key, err := sign.NewKey(secret)
		return err != nil || slices.Contains(config.RevokedKeys, key.ID)
	})
	if config.Now == nil {
		config.Now = time.Now
	}
	return &Park{
		rides: config.Rides, store: config.Store, key: key, revoked: config.RevokedKeys,
		secrets:     append([]string{config.Secret}, previous...),
		environment: cmp.Or(config.Environment, "development"),
		now:         config.Now, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		live: newCache(cacheBudget),
	}, nil
}

// Rides returns the rides on offer.
func (p *Park) Rides() ride.Catalog { return p.rides }

// Listing returns what anyone may know of each ride on offer.
func (p *Park) Listing() []ride.Info {
	listing := make([]ride.Info, len(p.rides))
	for i, r := range p.rides {
		listing[i] = r.Listing()
	}
	return listing
}

// Check returns nil while the park can take rides, and otherwise names the cause.
func (p *Park) Check(ctx context.Context) error {
	if err := p.store.Check(ctx); err != nil {
		return &Error{Code: CodeUnavailable, Message: "storage is unavailable: " + err.Error(), cause: err}
	}
	return nil
}

func (p *Park) timestamp() string { return p.now().UTC().Format(run.TimeFormat) }

// pin puts a ride's source in the store, so that its runs outlive a change to it.
func (p *Park) pin(ctx context.Context, r *ride.Ride) error {
	if _, done := p.pinned.Load(r.Digest); done {
		return nil
	}
	if err := p.store.SaveRide(ctx, r.Digest, r.Source); err != nil {
		return p.unavailable(err)
	}
	p.pinned.Store(r.Digest, r)
	return nil
}

// rideOf returns the ride that a run or a tour has pinned.
func (p *Park) rideOf(ctx context.Context, id, digest string) (*ride.Ride, error) {
	if known, ok := p.pinned.Load(digest); ok {
		return known.(*ride.Ride), nil
	}
	r := p.rides.Find(id)
	if r == nil || r.Digest != digest {
		source, err := p.store.RideSource(ctx, digest)
		if err != nil {
			return nil, p.unavailable(err)
		}
		if r, err = ride.Load(id+".star", []byte(source)); err != nil {
			return nil, p.faulted(err)
		}
	}
	p.pinned.Store(digest, r)
	return r, nil
}
