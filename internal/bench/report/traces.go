package report

import (
	"context"
	"html/template"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/verify"
)

// Traces draws episodes for the pages. Those given to Draw as they end are drawn
// while the agent thinks; the rest are drawn from their files. Pictures wait on
// disk, since those of a large bench would not fit in memory.
type Traces struct {
	rides ride.Catalog
	// confined draws the evidence of any other ride, or is nil.
	confined func(Drawing) (template.HTML, error)

	mutex  sync.Mutex
	spool  *os.File
	size   int64
	drawn  map[result.Slot]*io.SectionReader
	faults []error
	// greedy has the error of each ride's source that ran into a limit, so that it runs only once.
	greedy map[string]error
}

// NewTraces knows the given rides, and runs no other in this process.
func NewTraces(rides ride.Catalog) *Traces {
	return &Traces{rides: rides, drawn: map[result.Slot]*io.SectionReader{}, greedy: map[string]error{}}
}

// AllowStrangers lets the evidence of any ride be drawn, by a child process that runs DrawJob.
func (t *Traces) AllowStrangers(ctx context.Context) {
	t.confined = func(job Drawing) (template.HTML, error) { return DrawJob.Run(ctx, verify.RideLimits, job) }
}

// Draw keeps the picture of an episode that has just ended, with its transcript's
// file if it has one. It is safe for concurrent use. An episode that it can't draw
// or keep is left for Write, which tries again and says why.
func (t *Traces) Draw(e result.Episode, rules *ride.Ride, file *run.File, said []byte) {
	picture, err := drawEpisode(e, rules, file, said)
	if err != nil {
		return
	}
	kept, err := t.keep(picture)
	if err != nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.drawn[e.Slot] = kept
}

func (t *Traces) keep(picture template.HTML) (*io.SectionReader, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.spool == nil {
		spool, err := os.CreateTemp("", "a2apark-traces-")
		if err != nil {
			return nil, err
		}
		// Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(spool.Name())
		t.spool = spool
	}
	if _, err := t.spool.WriteAt([]byte(picture), t.size); err != nil {
		return nil, err
	}
	kept := io.NewSectionReader(t.spool, t.size, int64(len(picture)))
	t.size += kept.Size()
	return kept, nil
}

// Faults returns why files of evidence could not be drawn.
func (t *Traces) Faults() []error { return slices.Clone(t.faults) }

// Close removes what waited on disk.
func (t *Traces) Close() error {
	if t.spool == nil {
		return nil
	}
	defer os.Remove(t.spool.Name())
	return t.spool.Close()
}
