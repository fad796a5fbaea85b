// Package door holds what the doors share: the facts of the site, and JSON over
// HTTP. Each door below it turns one protocol into park calls and holds no
// rules. No door knows the store or another door.
package door

import (
	"context"
	"log/slog"
	"time"

	"github.com/a2apark/a2apark/internal/park"
)

// A Site is what the operator has set that visitors may notice. The origin of
// each request is in its context: see Origin.
type Site struct {
	// BenchOrigin is where /bench leads. It may be empty.
	BenchOrigin string
	// SourceURL is where the running program's source can be had.
	SourceURL string
	// Contact reaches the operator: a mailto: or web address. It may be empty.
	Contact string
	// Retention is how long runs are kept. Zero means for ever.
	Retention time.Duration
	// Adapters says whether POST /api/runs may call an agent on this machine.
	Adapters bool
	// Log is never nil in a server.
	Log *slog.Logger
}

// ContentPolicy allows a reply no inline script or style, and nothing from another site.
const ContentPolicy = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Codes of refusals that are made before the park is asked.
const (
	CodeForbidden   park.Code = "FORBIDDEN"
	CodeNotJSON     park.Code = "UNSUPPORTED_MEDIA_TYPE"
	CodeRateLimited park.Code = "RATE_LIMITED"
	CodeOverloaded  park.Code = "OVERLOADED"
)

// Runs is what a door needs in order to serve runs that have been started: a
// *park.Park, or a *park.Solo.
type Runs interface {
	Run(ctx context.Context, runID string) (*park.Run, error)
	Act(ctx context.Context, act park.Act) (*park.Run, error)
}
