package park

import (
	"context"
	"errors"

	"github.com/a2apark/a2apark/internal/ride"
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
	// Check returns nil while the store can be written.
	Check(ctx context.Context) error

	// CreateRun stores a run with the entries that it has so far.
	CreateRun(ctx context.Context, run *RunRecord, done Completion) error
	// AppendEntry stores a run's nth entry, counting from 1, unless it has one.
	AppendEntry(ctx context.Context, runID string, n int, entry Entry, done Completion) error
	LoadRun(ctx context.Context, runID string) (*RunRecord, error)

	// SaveRide and SaveKeys leave alone what is there already.
	SaveRide(ctx context.Context, digest, source string) error
	RideSource(ctx context.Context, digest string) (string, error)
	SaveKeys(ctx context.Context, keys sign.KeySet) error
	Keys(ctx context.Context) (sign.KeySet, error)

	// SavePublication creates a publication, or replaces its consent.
	SavePublication(ctx context.Context, publication *Publication) error
	LoadPublication(ctx context.Context, runID string) (*Publication, error)
	// PublicResult finds a listed summary by its public id.
	PublicResult(ctx context.Context, publicID string) (*Summary, error)
	// PublicResults returns the listed summaries that follow the one whose public
	// id is after, latest first. If none has that id, it starts at the top.
	PublicResults(ctx context.Context, after string, limit int) ([]Summary, error)

	// NoteEvent records an event once for each run and type. A run that is not
	// in the ledger gives ErrNotFound.
	NoteEvent(ctx context.Context, event Event) error
}

// A RunRecord is a run as it is stored.
type RunRecord struct {
	ID, PublicID       string
	CreatedAt          string
	Mode               Mode
	Agent              Agent
	RideID, RideDigest string
	Seed               int64
	SeedSource         SeedSource
	Entries            []Entry
}

// An Entry is one step of a run, as bytes that no store may change. The last
// has an Ending, and no Step if the agent walked away.
type Entry struct {
	Step   []byte // a ride.Step
	Retry  []byte // a digest of the retry key and the action, if there was a key
	Ending []byte // an Ending
}

// An Ending is how a run finished.
type Ending struct {
	ride.Result
	CompletedAt string `json:"completedAt"`
	TraceSHA256 string `json:"traceSha256"`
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
