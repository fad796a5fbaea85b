package report

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/view"
)

// A bench is one report with its pictures, as its pages need it.
type bench struct {
	Summary
	report *result.Report
	// up is the address of the comparison that it is part of, or "".
	up string
	// rides and entries are in the grid's order: the worst ride first, and each case's confirming rides after its repeats.
	rides   []string
	entries []*entry
	bySlot  map[result.Slot]*entry
	byCase  map[suite.Case][]*entry
	// pairs sets each case that flipped beside the baseline, if that has its evidence.
	pairs map[suite.Case]*pair
}

// An entry is one episode in the pages.
type entry struct {
	result.Episode
	// index is its place in the grid.
	index   int
	picture *io.SectionReader
	// traced says that the picture is of its evidence, and heard that its transcript is in the folder.
	traced, heard bool
	// fault is why an episode that should have a picture has none.
	fault error
	cause *Cause
	// next is the next episode that was not clean, in the order of the causes.
	next *entry
}

// hasRuns tells a whole folder from a report that was passed on as one file.
func hasRuns(r *result.Report) bool {
	return slices.ContainsFunc(r.Episodes, func(e result.Episode) bool { return e.HasEvidence() && exists(r.Folder, e.RunFile) })
}

func exists(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return name != "" && err == nil
}

// drawBench draws all that Traces has not drawn yet. It always returns a bench.
// unread has why files did not reach the report's folder, by their names.
func drawBench(r *result.Report, traces *Traces, unread map[string]error) (*bench, error) {
	b := &bench{report: r, rides: ridesWorstFirst(r), bySlot: map[result.Slot]*entry{}, byCase: map[suite.Case][]*entry{}, pairs: map[suite.Case]*pair{}}
	b.arrange()
	jobs, whole := newDrawer(traces), hasRuns(r)
	for _, e := range b.entries {
		e.picture, e.fault = traces.drawn[e.Slot], unread[e.RunFile]
		e.traced, e.heard = e.HasEvidence() && whole, exists(r.Folder, transcriptFile(e.Episode))
		switch {
		case e.picture != nil, e.fault != nil:
		case e.traced:
			jobs.draw(&e.picture, &e.fault, func() (template.HTML, error) { return traces.drawFiles(r.Folder, e.Episode) })
		case e.heard:
			jobs.draw(&e.picture, &e.fault, func() (template.HTML, error) { return drawUntraced(r.Folder, e.Episode) })
		}
	}
	if c := r.Gate.Baseline; c != nil && c.Report != nil && whole && hasRuns(c.Report) {
		before, after := scoredByCase(c.Report), scoredByCase(r)
		for _, flip := range c.Flips {
			old, now := telling(before[flip.Case], after[flip.Case])
			p := &pair{id: "sides." + anchor(now), sides: [2]side{{"Baseline", c.Name, c.Report, old}, {"Now", r.Name(), r, now}}}
			b.pairs[flip.Case] = p
			jobs.draw(&p.picture, &p.fault, p.draw)
		}
	}
	err := jobs.Wait()
	for _, e := range b.entries {
		if e.fault != nil {
			e.traced, traces.faults = false, append(traces.faults, e.fault)
		}
	}
	return b, err
}

func (b *bench) arrange() {
	byRide := map[string][]result.Episode{}
	for _, e := range b.report.AllEpisodes() {
		byRide[e.Ride] = append(byRide[e.Ride], e)
	}
	for _, id := range b.rides {
		for _, tries := range groupBy(byRide[id], func(e result.Episode) suite.Case { return e.Case }) {
			for _, episode := range tries {
				e := &entry{Episode: episode, index: len(b.entries)}
				b.entries, b.bySlot[e.Slot], b.byCase[e.Case] = append(b.entries, e), e, append(b.byCase[e.Case], e)
			}
		}
	}
}

// warning says how many traces are missing, or is "".
func (b *bench) warning() string {
	faulty := slices.DeleteFunc(slices.Clone(b.entries), func(e *entry) bool { return e.fault == nil })
	if len(faulty) == 0 {
		return ""
	}
	return fmt.Sprintf("the report lacks the trace of %s, such as %s, whose evidence could not be drawn",
		view.Count(len(faulty), "episode"), episodeName(faulty[0].Episode, b.report.Repeats))
}

// site orders the panels so that what went wrong is the first to get room on the first page.
func (b *bench) site() *site {
	s := &site{title: b.report.Name(), overview: b.overview, targets: map[result.Slot]string{}}
	var last *entry
	for i := range b.Problems {
		for _, episode := range b.Problems[i].episodes {
			e := b.bySlot[episode.Slot]
			if last != nil {
				last.next = e
			}
			e.cause, last = &b.Problems[i], e
		}
	}
	placed := map[string]bool{}
	add := func(episodes ...result.Episode) {
		for _, episode := range episodes {
			panels := []panel{b.episodePanel(b.bySlot[episode.Slot])}
			if p := b.pairs[episode.Case]; p != nil {
				panels = append(panels, b.pairPanel(p))
			}
			for _, p := range panels {
				if !placed[p.id] {
					s.panels, placed[p.id] = append(s.panels, p), true
				}
			}
		}
	}
	for _, c := range b.Problems {
		add(c.example())
	}
	add(episodesOf(b.Problems)...)
	for _, e := range b.entries {
		add(e.Episode)
		s.targets[e.Slot] = e.target()
	}
	s.panels = append(s.panels, b.sheets().panels("Every episode", func(at place, sheet int) (template.HTML, error) {
		return render("grid", b.grid(at, sheet, filter{}))
	})...)
	return s
}

// A drawer draws pictures side by side, and keeps them.
type drawer struct {
	*errgroup.Group
	traces *Traces
}

func newDrawer(traces *Traces) drawer {
	d := drawer{new(errgroup.Group), traces}
	d.SetLimit(runtime.GOMAXPROCS(0))
	return d
}

// draw sets either picture or fault. Wait fails only if the program is told to
// stop, or if there is no room to keep a picture.
func (d drawer) draw(picture **io.SectionReader, fault *error, draw func() (template.HTML, error)) {
	d.Go(func() error {
		drawn, err := draw()
		switch {
		case errors.Is(err, context.Canceled):
			return err
		case err != nil:
			*fault = err
			return nil
		}
		*picture, err = d.traces.keep(drawn)
		return err
	})
}
