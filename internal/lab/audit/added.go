package audit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
)

// addTrials checks the trials that an amendment adds, and makes them part of the design.
func (a *auditor) addTrials(at place, file amendmentFile) {
	m := a.Manifest
	if a.study == nil {
		a.skip("the study does not load", "design.added-trials")
	} else {
		at.expectNil("design.added-trials", a.compareAdded(file))
	}
	m.Repetitions = max(m.Repetitions, file.Repetitions)
	var plans []string
	for _, trial := range file.Trials {
		usable := idPattern.MatchString(trial.ID) && a.firstUse("trial", trial.ID) && len(m.Trials) < study.MaxTrials
		if !at.expect("design.added-trials", usable, "the trial %.200q is repeated, is no plain name or is one too many", trial.ID) {
			return
		}
		name := planFile(trial.ID)
		a.claim(name)
		a.in(name).expectDigest("design.files", a, file.Files[name])
		m.Trials, plans, a.addedBy[trial.ID] = append(m.Trials, trial), append(plans, name), len(a.periods)-1
	}
	slices.Sort(plans)
	at.expect("design.files", slices.Equal(plans, slices.Sorted(maps.Keys(file.Files))), "the files that it lists are not the plans of its trials")
}

func (a *auditor) compareAdded(file amendmentFile) error {
	m := a.Manifest
	if file.Repetitions <= m.Repetitions {
		return errors.New("it does not raise the repetitions")
	}
	trials, err := a.study.Trials(m.Settings, file.Repetitions)
	if err != nil {
		return err
	}
	trials = slices.DeleteFunc(trials, func(trial study.Trial) bool { return trial.Repetition <= m.Repetitions })
	if m.Order == "seeded" {
		script.Shuffle(script.NewRandom(a.study.ID+"/order/"+strconv.Itoa(file.Repetitions), m.Seed), trials)
	}
	if got, want := encode(file.Trials), encode(trials); got != want {
		return fmt.Errorf("its trials are not those of its repetitions: %s", difference{got, want})
	}
	return nil
}
