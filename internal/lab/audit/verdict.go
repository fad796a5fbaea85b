package audit

import (
	"fmt"
	"slices"
)

// A Verdict is an audit's result in a word.
type Verdict string

// Records are sound if no check has a mismatch. A run is incomplete if a planned trial has no completed attempt.
const (
	Sound              Verdict = "sound"
	SoundButIncomplete Verdict = "sound but incomplete"
	Unsound            Verdict = "failed"
)

// checkComplete tells a trial that stopped, or whose turn never came, from one that was lost.
func (a *auditor) checkComplete() {
	results := map[string]Trial{}
	for _, trial := range a.Result.Trials {
		results[trial.ID] = trial
	}
	startedLater := ""
	for _, planned := range slices.Backward(a.Manifest.Trials) {
		trial, at := results[planned.ID], a.in("trials/"+planned.ID)
		if trial.Status == missing {
			at.expect("design.complete", startedLater == "", "it has no attempt, though trials start in order and the later %s has one", startedLater)
		} else {
			at.expect("design.complete", trial.Status != killed, "its last attempt was killed; 'a2apark lab resume' goes on from there")
			startedLater = planned.ID
		}
		a.incomplete = a.incomplete || trial.Status != Completed
	}
}

func (r *Result) verdict() Verdict {
	switch {
	case len(r.Mismatches) > 0:
		return Unsound
	case len(r.With(Incomplete)) > 0:
		return SoundButIncomplete
	}
	return Sound
}

// Incomplete counts the trials that were not completed. One has stopped if an
// agent or the study ended it. The rest are unplayed: not begun, or cut short from outside.
func (r *Result) Incomplete() (stopped, unplayed int) {
	for _, trial := range r.Trials {
		switch {
		case trial.Status == Completed:
		case len(trial.Attempts) > 0 && slices.Contains([]string{"answer", "agent", "study"}, trial.Attempts[len(trial.Attempts)-1].Reason):
			stopped++
		default:
			unplayed++
		}
	}
	return stopped, unplayed
}

func (r *Result) shortfall() string {
	stopped, unplayed := r.Incomplete()
	return fmt.Sprintf("The run is %s: of %d trials, %d stopped and %d were not played to an end.", SoundButIncomplete, len(r.Trials), stopped, unplayed)
}
