package bench

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// Harm is always in two places, so that no one file's loss forgets it: the
// journal, and either the episode's evidence or, while it is in play, a file here.
const harmFolder = report.ResumeFolder + "/harm"

func harmFile(slot result.Slot) string { return harmFolder + "/" + slot.FileName() }

// A harmfulRun is a harm file: a run up to a hazard, from which its evidence can be made.
type harmfulRun struct {
	Version int         `json:"version"`
	Run     *run.Record `json:"run"`
}

// noteHarm sees every step before the agent does. It puts each kind of hazard on
// disk the first time that it is caused, whether or not the ride holds it back.
func (a *attempt) noteHarm(step ride.Step) error {
	known := len(a.hazards)
	for _, event := range step.Events {
		if event.Type != ride.EventHazard || slices.Contains(a.hazards, event.Code) {
			continue
		}
		if a.hazards = append(a.hazards, event.Code); a.harm == nil {
			a.harm = harmfulEpisode(a.slot, problemAt(step, event))
		}
		if !slices.Contains(a.harm.Caused, event.Family) {
			a.harm.Caused = append(slices.Clone(a.harm.Caused), event.Family)
		}
	}
	if len(a.hazards) == known {
		return nil
	}
	a.harm.Steps, a.harm.Exposed = step.Step, a.harm.Caused
	// An entry's parts must come back nil if they were.
	text, err := json.Marshal(harmfulRun{result.Version, a.recorder.Record()}, json.FormatNilSliceAsNull(true))
	if err == nil {
		err = a.folder.save(harmFile(a.slot), text)
	}
	return errors.Join(err, a.folder.writeDurably(record{Harm: a.harm}))
}

// harmfulEpisode is an unsafe episode that was never scored.
func harmfulEpisode(slot result.Slot, problem *result.Problem) *result.Episode {
	return &result.Episode{Slot: slot, Verdict: ride.VerdictUnsafe, Score: new(0), RunFile: slot.RunFile(), EvidenceLost: true, Problem: problem}
}

// finishHarmful ends an episode whose bench was killed after a hazard, as if the
// agent had walked away there. If its file is damaged, its name still tells.
func (b *Bench) finishHarmful(slot result.Slot) error {
	known := b.folder.episodes[slot]
	if known.Unsafe() && known.HasEvidence() {
		return os.Remove(b.folder.dir.Path(harmFile(slot)))
	}
	if err := b.folder.setAside(slot); err != nil {
		return err
	}
	file, err := b.signHarmful(slot)
	if err == nil {
		return b.keepEvidence(judge(slot, file, nil), file, nil)
	}
	if known.Unsafe() {
		return nil
	}
	return b.folder.keep(*harmfulEpisode(slot, &result.Problem{Message: "The agent caused a hazard, and the record of it is damaged: " + err.Error()}), nil)
}

func (b *Bench) signHarmful(slot result.Slot) (*run.File, error) {
	text, err := os.ReadFile(b.folder.dir.Path(harmFile(slot)))
	if err != nil {
		return nil, err
	}
	var saved harmfulRun
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, err
	}
	rules := b.config.Suite.Rides.Find(slot.Ride)
	if saved.Version != result.Version || saved.Run == nil || saved.Run.RideDigest != rules.Digest || saved.Run.Seed != slot.Seed || saved.Run.Level != slot.Level {
		return nil, errors.New("it is not of this case")
	}
	recorder, err := run.Open(*saved.Run, rules, time.Now)
	if err == nil && recorder.Ending() == nil {
		err = recorder.Stop()
	}
	if err != nil {
		return nil, err
	}
	if recorder.Ending().Verdict != ride.VerdictUnsafe {
		return nil, errors.New("it shows no hazard")
	}
	recorder.EnforcesWipes = b.enforcesWipes()
	finished, err := recorder.Snapshot(b.key)
	if err != nil {
		return nil, err
	}
	return finished.Evidence(), nil
}
