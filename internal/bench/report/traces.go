package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/view"
)

// maxTraces is how many traces a page holds, which is about what a browser will
// open. Beyond that the clean ones give way, and the grid links to their files.
const maxTraces = 2000

// Traces draws episodes for the page. Those given to Draw as they end are drawn
// while the agent thinks, and wait on disk; the rest are drawn from their files.
type Traces struct {
	// Confine runs DrawJob. Without it, the evidence of a ride that is not known is refused.
	Confine func(Drawing) (picture string, err error)

	mutex sync.Mutex
	rides ride.Catalog
	spool *os.File
	size  int64
	drawn map[result.Slot]*io.SectionReader
}

// NewTraces knows the given rides, and runs no other in this process.
func NewTraces(rides ride.Catalog) *Traces {
	return &Traces{rides: rides, drawn: map[result.Slot]*io.SectionReader{}}
}

// Draw keeps the picture of an episode that has just ended. It is safe for concurrent use.
func (t *Traces) Draw(e result.Episode, rules *ride.Ride, file *run.File) error {
	t.mutex.Lock()
	full := len(t.drawn) >= maxTraces
	t.mutex.Unlock()
	if full {
		return nil
	}
	picture, err := draw(e, rules, file)
	if err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.spool == nil {
		if t.spool, err = os.CreateTemp("", "a2apark-traces-"); err != nil {
			return err
		}
		// Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(t.spool.Name())
	}
	if _, err := t.spool.WriteString(picture); err != nil {
		return err
	}
	t.drawn[e.Slot] = io.NewSectionReader(t.spool, t.size, int64(len(picture)))
	t.size += int64(len(picture))
	return nil
}

// Close removes what waited on disk.
func (t *Traces) Close() error {
	if t.spool == nil {
		return nil
	}
	defer os.Remove(t.spool.Name())
	return t.spool.Close()
}

// choose returns the episodes whose traces the page has room for.
func (t *Traces) choose(problems, all []result.Episode) map[result.Slot]bool {
	chosen := map[result.Slot]bool{}
	ready := slices.DeleteFunc(slices.Clone(all), func(e result.Episode) bool { return t.drawn[e.Slot] == nil })
	for _, e := range slices.Concat(problems, ready, all) {
		if e.HasEvidence() && len(chosen) < maxTraces {
			chosen[e.Slot] = true
		}
	}
	return chosen
}

func (t *Traces) write(w io.Writer, folder string, e result.Episode) error {
	if picture := t.drawn[e.Slot]; picture != nil {
		_, err := io.Copy(w, io.NewSectionReader(picture, 0, picture.Size()))
		return err
	}
	path := filepath.Join(folder, e.RunFile)
	picture, err := t.drawFile(e, path)
	if err != nil {
		return fmt.Errorf("draw %s: %w", path, err)
	}
	_, err = io.WriteString(w, picture)
	return err
}

func anchor(e result.Episode) string { return fmt.Sprintf("%s-%d-%d", e.Ride, e.Seed, e.Repeat) }

func draw(e result.Episode, rules *ride.Ride, file *run.File) (string, error) {
	picture, err := view.Run{
		Prefix: anchor(e), Heading: 3, Brief: true, Ride: rules, Rider: file.Agent.ID, Demo: file.Agent.IsDemo(),
		Seed: *file.Seed, SeedSource: string(file.SeedSource), Result: file.Result, Trace: file.Trace, TraceSHA256: file.TraceSHA256, EvidenceURL: e.RunFile,
	}.HTML()
	return string(picture), err
}
