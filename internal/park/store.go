package park

import (
	"context"
	"errors"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Store wraps one of these where the cause is no failure of its own.
var (
	ErrNotFound = errors.New("not in the store")
	// ErrConflict says that the entry's place is taken, or that its run is gone.
	ErrConflict = errors.New("the run has moved on")
	// ErrPublication says that a write was undone because its publication failed.
	ErrPublication = errors.New("the publication could not be stored")
)

// A Store keeps everything that must outlive the process. Each write is one
// transaction, which is on disk when the method returns nil.
type Store interface {
	RunStore
	TourStore
	KeyStore
	PublicationStore
	// NoteEvent records an event once for each run and type. A run that is not
	// in the ledger gives ErrNotFound.
	NoteEvent(ctx context.Context, event Event) error
	// Check returns nil while the store can be written.
	Check(ctx context.Context) error
}

// A RunStore keeps runs, and the sources of the rides that they have pinned.
type RunStore interface {
	// CreateRun stores a run with the entries that it has so far.
	CreateRun(ctx context.Context, record *run.Record, done Completion) error
	// AppendEntry stores a run's nth entry, counting from 1, unless it has one.
	AppendEntry(ctx context.Context, runID string, n int, entry run.Entry, done Completion) error
	LoadRun(ctx context.Context, runID string) (*run.Record, error)
	CountEntries(ctx context.Context, runID string) (int, error)

	// SaveRide leaves alone a source that is there already.
	SaveRide(ctx context.Context, digest, source string) error
	RideSource(ctx context.Context, digest string) (string, error)
}

// A TourStore keeps tours. It deletes none of a tour's runs while the tour is in play.
type TourStore interface {
	CreateTour(ctx context.Context, record *tour.Record, first *run.Record) error
	// AdvanceTour stores a tour that has gained one result, with its next run or
	// else its publication. It gives ErrConflict if the tour has that result already.
	AdvanceTour(ctx context.Context, record *tour.Record, next *run.Record, publication *Publication) error
	LoadTour(ctx context.Context, tourID string) (*tour.Record, error)
	// TourOfPage finds a finished tour by its PageKey.
	TourOfPage(ctx context.Context, pageKey string) (*tour.Record, error)
}

// A KeyStore keeps every public key that has signed here.
type KeyStore interface {
	// SaveKeys leaves alone a key that is there already.
	SaveKeys(ctx context.Context, keys sign.KeySet) error
	Keys(ctx context.Context) (sign.KeySet, error)
}

// A PublicationStore keeps the summaries of finished runs and tours, and consent to list them.
type PublicationStore interface {
	// SavePublication creates a publication, or replaces its consent.
	SavePublication(ctx context.Context, publication *Publication) error
	LoadPublication(ctx context.Context, runID string) (*Publication, error)
	// PublicResult finds a listed summary by its public id.
	PublicResult(ctx context.Context, publicID string) (*Summary, error)
	// PublicResults returns the listed summaries that follow the one whose public
	// id is after, latest first. If that one was never listed, it starts at the top.
	PublicResults(ctx context.Context, kind Kind, after string, limit int) ([]Summary, error)
}

// A Completion is what is stored together with a run's last entry. Either part may be nil.
type Completion struct {
	Ledger      *LedgerRow
	Publication *Publication
}

// A LedgerRow says that a run finished, and nothing of who rode.
type LedgerRow struct {
	EventID          string       `json:"event_id"`
	RunID            string       `json:"run_id"`
	CompletedAt      string       `json:"completed_at"`
	RideID           string       `json:"ride_id"`
	RideVersion      string       `json:"ride_version"`
	CompletionStatus string       `json:"completion_status"`
	ResultStatus     ride.Outcome `json:"result_status"`
	Environment      string       `json:"environment"`
}

// An Event says that something was done with a finished MCP run.
type Event struct {
	RunID string
	Type  string
	At    string
}

// The types of Event.
const (
	EventScorecardRetrieved = "scorecard_retrieved"
	EventBenchInterest      = "bench_interest"
)
