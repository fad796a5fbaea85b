package transcript

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Adopt takes the transcript that an agent kept of itself in the place of what
// was recorded, which could only be its calls. Each recorded call gives its step
// to the agent's next call of that name. The recorded turns from the first that
// finds none are kept at the end, so an agent can leave out no step.
func (r *Recorder) Adopt(own *Transcript) {
	r.change(func() {
		recorded := r.kept.Turns
		r.kept.Turns, r.kept.Totals, r.reply, r.size = nil, Totals{}, -1, 0
		seen := slices.DeleteFunc(slices.Clone(recorded), func(turn Turn) bool { return turn.Source != FromAgent })
		for _, turn := range own.Turns {
			turn.Extra.Ours, turn.Calls = TurnFacts{}, slices.Clone(turn.Calls)
			for i := range turn.Calls {
				turn.Calls[i].Extra.Ours = CallFacts{}
			}
			for len(seen) > 0 && tie(&turn, seen[0]) {
				seen = seen[1:]
			}
			r.keep(valid(turn))
		}
		for _, turn := range recorded {
			if turn.Extra.Ours.Note || len(seen) > 0 && turn.Source == FromAgent && turn.ID >= seen[0].ID {
				r.keep(turn)
			}
		}
		if own.Totals != (Totals{}) {
			r.kept.Totals = own.Totals
		}
		r.kept.Agent.Model, r.kept.Notes = r.cut(own.Agent.Model), "The agent handed in this transcript itself."
	})
}

// Spent records the totals of an agent that reports only those.
func (r *Recorder) Spent(metrics Metrics) {
	r.change(func() {
		r.kept.Totals = Totals{}
		r.kept.Totals.add(metrics)
	})
}

// Sum returns the totals that the transcript states, or else those of its turns.
func (t *Transcript) Sum() Totals {
	totals := t.Totals
	if totals == (Totals{}) {
		for _, turn := range t.Turns {
			totals.add(turn.Metrics)
		}
	}
	return totals
}

// tie gives a turn the step of a recorded turn, if it holds that turn's call.
// Frameworks put their server's name before a tool's, and replace its punctuation.
func tie(turn *Turn, recorded Turn) bool {
	if len(recorded.Calls) != 1 {
		return false
	}
	made := recorded.Calls[0]
	i := slices.IndexFunc(turn.Calls, func(call Call) bool {
		return call.Extra.Ours.Step == 0 && strings.HasSuffix("_"+plainName(call.Name), "_"+plainName(made.Name))
	})
	if i >= 0 {
		turn.Calls[i].Extra.Ours.Step = made.Extra.Ours.Step
		turn.Extra.Ours.Steps = append(turn.Extra.Ours.Steps, recorded.Extra.Ours.Steps...)
	}
	return i >= 0
}

func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, name)
}

// valid drops from another program's turn whatever ATIF forbids.
func valid(turn Turn) Turn {
	if _, err := time.Parse("2006-01-02T15:04:05", turn.Time); err != nil && new(time.Time).UnmarshalText([]byte(turn.Time)) != nil {
		turn.Time = ""
	}
	if turn.Source != FromAgent {
		turn.Model, turn.Reasoning, turn.Calls, turn.Metrics = "", "", nil, Metrics{}
	}
	turn.Observation.Results = slices.Clone(turn.Observation.Results)
	for i, result := range turn.Observation.Results {
		if !slices.ContainsFunc(turn.Calls, func(call Call) bool { return call.ID == result.CallID }) {
			turn.Observation.Results[i].CallID = ""
		}
	}
	return turn
}
