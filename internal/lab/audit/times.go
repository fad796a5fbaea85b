package audit

import (
	"fmt"
	"slices"
	"time"
)

// Unknowns returns what no audit of this run can show, however sound its records are.
func (r *Result) Unknowns() []string {
	unknowns := []string{
		"Whether this is the only result of its manifest. The key's holder can resume copies of a folder, or delete a trial with the closings and play it again.",
		"Who wrote the answers. Agents do not sign them.",
	}
	if r.Fork != nil {
		unknowns = append(unknowns, "Whether its past is really its parent's. A report over both folders checks that.")
	}
	if r.StampedAt.IsZero() {
		return append(unknowns, "When anything happened. No stamp that you trust vouches for these times.")
	}
	return unknowns
}

// Times are when the parts of a run say that they were made. All but the stamps are the experimenter's word.
type Times struct {
	Frozen   time.Time      `json:"frozen"`
	Attempts []AttemptTimes `json:"attempts"` // in the order in which they started
	Closings []ClosingTimes `json:"closings"`
}

// AttemptTimes are those of a log's first and last records, and of its stamps if the reader's root vouches for them.
type AttemptTimes struct {
	Trial        string    `json:"trial"`
	Attempt      int       `json:"attempt"`
	Started      time.Time `json:"started"`
	Ended        time.Time `json:"ended"`
	StartStamped time.Time `json:"startStamped,omitzero"`
	EndStamped   time.Time `json:"endStamped,omitzero"`
}

// ClosingTimes are those of a closing, whose hash pins every log before it.
type ClosingTimes struct {
	SHA256  string    `json:"sha256"`
	Signed  time.Time `json:"signed"`
	Stamped time.Time `json:"stamped,omitzero"`
}

func (t *Times) sort() {
	slices.SortStableFunc(t.Attempts, func(x, y AttemptTimes) int { return x.Started.Compare(y.Started) })
}

// Lines puts the times in words. With every, each attempt has a line.
func (t Times) Lines(every bool) []string {
	lines := []string{"Frozen " + clock(t.Frozen, time.Time{})}
	var pause time.Duration
	var afterPause AttemptTimes
	busyUntil := t.Frozen
	for i, a := range t.Attempts {
		if every || i == 0 || i == len(t.Attempts)-1 {
			lines = append(lines, fmt.Sprintf("%s, attempt %d, ran from %s to %s", a.Trial, a.Attempt, clock(a.Started, a.StartStamped), clock(a.Ended, a.EndStamped)))
		} else if i == 1 {
			lines = append(lines, fmt.Sprintf("%d more started before the next; --checks lists them", len(t.Attempts)-2))
		}
		if idle := a.Started.Sub(busyUntil); idle > pause {
			pause, afterPause = idle, a
		}
		if a.Ended.After(busyUntil) {
			busyUntil = a.Ended
		}
	}
	if pause > 0 {
		lines = append(lines, fmt.Sprintf("The longest time with no attempt under way was %s, before attempt %d at %s", pause.Round(time.Millisecond), afterPause.Attempt, afterPause.Trial))
	}
	for i, c := range t.Closings {
		lines = append(lines, fmt.Sprintf("Closing %d signed %s, with the hash %s", i+1, clock(c.Signed, c.Stamped), c.SHA256))
	}
	return lines
}

func clock(said, stamped time.Time) string {
	text := said.UTC().Format(time.RFC3339)
	if stamped.IsZero() {
		return text
	}
	return text + " (stamped " + stamped.Format(time.RFC3339) + ")"
}
