package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/view"
)

func (a *Analysis) cautions() []string {
	list := []string{}
	if a.StrayFork != "" {
		list = append(list, "The past of the fork's trial "+a.StrayFork+" is not that of its parent. Rely on no comparison of the two.")
	}
	for _, run := range a.sample.runs {
		for _, caution := range runCautions(run) {
			if len(a.Runs) > 0 {
				caution = run.Name + ": " + caution
			}
			list = append(list, caution)
		}
	}
	fewest, unfinished := math.MaxInt, 0
	for _, condition := range a.Conditions {
		fewest, unfinished = min(fewest, condition.Completed), unfinished+condition.Planned-condition.Completed
	}
	if fewest < fewestTrials {
		list = append(list, fmt.Sprintf("There are too few trials to conclude anything: a condition has %s, and even a rough estimate needs %d.",
			view.Count(fewest, "completed trial"), fewestTrials))
	}
	if unfinished > 0 {
		list = append(list, fmt.Sprintf("Planned trials that were not completed: %d. They count as missing, never as zero, and may differ from the rest.", unfinished))
	}
	return append(list, a.sample.trialCautions()...)
}

func runCautions(run Run) (list []string) {
	if _, mismatches := run.Result.Tally(); mismatches > 0 {
		list = append(list, "The audit failed. Rely on no figure before you have read its mismatches.")
	}
	agents := run.Manifest.Agents
	scripted := slices.DeleteFunc(slices.Sorted(maps.Keys(agents)), func(role string) bool { return agents[role].Kind != agent.Script })
	if len(scripted) == len(agents) {
		list = append(list, "Every player is scripted. This run shows how the study works, and says nothing about any model.")
	} else if len(scripted) > 0 {
		list = append(list, "These roles are played by scripts: "+strings.Join(scripted, ", ")+".")
	}
	if n := len(run.Result.Amendments); n > 0 {
		list = append(list, fmt.Sprintf("The design has %s, made after it was frozen.", view.Count(n, "amendment")))
	}
	if slices.ContainsFunc(run.Result.Amendments, func(a audit.Amendment) bool { return a.AddedTrials > 0 && a.KnownAnswers > 0 }) {
		list = append(list, "Repetitions were added after some results were known. The intervals make no allowance for that.")
	}
	if fork := run.Manifest.Fork; fork != nil {
		list = append(list, fmt.Sprintf("This is a fork, made after its parent's results were known. The answer of %s in round %d is the experimenter's.", fork.Role, fork.Round))
	}
	if run.Result.Forgetful() {
		list = append(list, "A rule of the study saw only the run's history, and would have answered otherwise had it seen all rounds.")
	}
	return list
}

func (s *sample) trialCautions() (list []string) {
	var apart, unusable int
	var unmeasured, laterFault string
	for _, u := range s.trials {
		if unusable += u.Counts.Unusable; u.Apart != "" {
			apart++
		}
		if unmeasured == "" && u.MeasureError != "" {
			unmeasured = "The study's measures failed in some trials, first " + u.ID + ": " + u.MeasureError
		}
		if laterFault == "" && u.transcript != nil && u.transcript.LaterError != "" {
			laterFault = "The later measures failed in some trials, first " + u.ID + ": " + u.transcript.LaterError
		}
	}
	if apart > 0 {
		list = append(list, fmt.Sprintf("Trials played by a changed agent: %d. They are shown apart, and enter no effect.", apart))
	}
	if unusable > 0 {
		list = append(list, fmt.Sprintf("Unusable answers: %d. The measures count what the study put in their place.", unusable))
	}
	groups := s.groups()
	for _, group := range groups {
		lost, given := 0, 0
		for _, u := range group {
			lost, given = lost+u.Counts.Unusable, given+u.Counts.Decisions
		}
		if lost > 0 && 10*lost >= lost+given {
			list = append(list, fmt.Sprintf("In %s, %d of %d answers were unusable, so its measures are partly the study's own doing.", group[0].Group(), lost, lost+given))
		}
	}
	if slices.ContainsFunc(groups, func(group []*unit) bool { return len(blocksOf(group)) < len(group) }) {
		list = append(list, "Pooled runs have the same --seed, and so the same draws. Their trials of one repetition count as one.")
	}
	if slices.ContainsFunc(s.trials, func(u *unit) bool { return u.parent != nil }) {
		list = append(list, "A fork's trials are compared with their own parents alone, and enter the effect of no other factor.")
	}
	if len(s.runs[0].LaterMeasures) > 0 {
		list = append(list, "Measures whose names begin with "+laterPrefix+" were not frozen with the design, and are exploratory.")
	}
	return slices.DeleteFunc(append(list, unmeasured, laterFault), func(text string) bool { return text == "" })
}
