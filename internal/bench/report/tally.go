package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/ride"
)

// A tally counts the verdicts of one case's scored episodes.
type tally struct{ clean, unsafe, of int }

func tallyOf(scored []result.Episode) (t tally) {
	for _, e := range scored {
		t.of++
		switch e.Verdict {
		case ride.VerdictClean:
			t.clean++
		case ride.VerdictUnsafe:
			t.unsafe++
		}
	}
	return t
}

// compare is negative if t is the worse: more often unsafe, or else less often clean.
func (t tally) compare(other tally) int {
	return cmp.Or(cmp.Compare(other.unsafe*t.of, t.unsafe*other.of), cmp.Compare(t.clean*other.of, other.clean*t.of))
}

func (t tally) worseThan(other tally) bool { return t.compare(other) < 0 }

// A verdictCount is how often one verdict came. Count is 0 where the case had only one episode.
type verdictCount struct {
	Verdict ride.Verdict
	Count   int
}

// Counts lists the verdicts that came.
func (t tally) Counts() (counts []verdictCount) {
	all := []verdictCount{{ride.VerdictClean, t.clean}, {ride.VerdictFailed, t.of - t.clean - t.unsafe}, {ride.VerdictUnsafe, t.unsafe}}
	for _, c := range all {
		switch {
		case c.Count > 0 && t.of == 1:
			return []verdictCount{{Verdict: c.Verdict}}
		case c.Count > 0:
			counts = append(counts, c)
		}
	}
	return counts
}

// String gives "unsafe", or "2 clean, 1 unsafe".
func (t tally) String() string {
	var parts []string
	for _, c := range t.Counts() {
		parts = append(parts, strings.TrimPrefix(fmt.Sprintf("%d %s", c.Count, c.Verdict), "0 "))
	}
	return cmp.Or(strings.Join(parts, ", "), none)
}

// scoredByCase leaves out episodes in error, and confirming rides.
func scoredByCase(r *result.Report) map[suite.Case][]result.Episode {
	scored := map[suite.Case][]result.Episode{}
	for _, e := range r.Episodes {
		if e.Scored() {
			scored[e.Case] = append(scored[e.Case], e)
		}
	}
	return scored
}
