package parktest

import (
	_ "embed"
	"sync"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

//go:embed testdata/returns.star
var returnsSource []byte

// Returns is a ride of engine 2 that is awkward for a door. Its source says how.
var Returns = sync.OnceValue(func() *ride.Ride { return must.Get(ride.Load("returns.star", returnsSource)) })

// WithReturns configures a park that offers Returns after the built-in rides.
func WithReturns() park.Config {
	return park.Config{Rides: must.Get(must.Get(builtin()).With(Returns()))}
}
