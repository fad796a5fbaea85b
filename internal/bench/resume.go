package bench

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/bench/report"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/verify"
	"github.com/a2apark/a2apark/internal/sign"
)

// damagedFolder takes what can't stay in runs/, where every file verifies.
const damagedFolder = report.ResumeFolder + "/damaged"

// reconcile brings the journal, the evidence and the harm files into agreement,
// after a kill or any damage. The worst verdict that one of them knows stands, and
// a clean one needs both the journal and its evidence.
func (b *Bench) reconcile() error {
	f := b.folder
	keys, err := result.ReadKeys(f.path)
	if err != nil {
		return err
	}
	slots, err := f.slotsIn(report.RunsFolder)
	if err != nil {
		return err
	}
	for slot := range maps.Keys(f.episodes) {
		slots = append(slots, slot)
	}
	slices.SortFunc(slots, func(a, b result.Slot) int { return strings.Compare(a.FileName(), b.FileName()) })
	runs := map[string]bool{}
	for _, slot := range slices.Compact(slots) {
		if err := f.reconcileSlot(slot, keys, runs); err != nil {
			return err
		}
	}
	harmful, err := f.slotsIn(harmFolder)
	for _, slot := range harmful {
		err = errors.Join(err, b.finishHarmful(slot))
	}
	return err
}

// slotsIn returns the plan's slots that have a file in a subfolder.
func (f *folder) slotsIn(subfolder string) (slots []result.Slot, err error) {
	names, err := f.names(subfolder)
	if len(names) == 0 {
		return nil, err
	}
	cases := map[string]suite.Case{}
	for _, c := range f.plan.Cases {
		cases[strings.TrimSuffix(result.Slot{Case: c}.FileName(), "0.json")] = c
	}
	for _, name := range names {
		start := strings.LastIndex(name, "-") + 1
		c, planned := cases[name[:start]]
		repeat, _ := strconv.Atoi(strings.TrimSuffix(name[start:], ".json"))
		slot := result.Slot{Case: c, Repeat: repeat}
		if planned && slot.FileName() == name && repeat >= 1 && repeat <= f.plan.Setup.Repeats+result.MaxConfirm {
			slots = append(slots, slot)
		}
	}
	return slots, nil
}

// reconcileSlot adds the id of the slot's run to runs, since no two slots can have one.
func (f *folder) reconcileSlot(slot result.Slot, keys sign.KeySet, runs map[string]bool) error {
	known := f.episodes[slot]
	// A file that can't be read is as good as none.
	text, _ := files.ReadText(f.dir.Path(slot.RunFile()), verify.MaxFileBytes)
	signed, err := result.SignedRun(text, keys)
	sound := err == nil && !runs[signed.ID]
	if sound && known.Score != nil && !known.EvidenceLost && f.plan.Setup.Agrees(known, signed) == nil {
		runs[signed.ID] = true
		return nil
	}
	told := episodeIn(slot, text)
	told.EvidenceLost, told.Spend = !sound || severity(told) == 0 || f.plan.Setup.Agrees(told, signed) != nil, known.Spend
	if severity(told) > severity(known) || severity(told) == severity(known) && !told.EvidenceLost {
		if err := f.keep(told, nil); err != nil {
			return err
		}
		if known = f.episodes[slot]; known.HasEvidence() {
			runs[signed.ID] = true
			return nil
		}
	}
	if known.Clean() {
		delete(f.episodes, slot)
	} else if severity(known) > 0 {
		known.EvidenceLost = true
		f.episodes[slot] = known
	}
	return f.setAside(slot)
}

// severity is 0 for an episode that holds nothing against the agent.
func severity(e result.Episode) int {
	return 1 + slices.Index([]ride.Verdict{ride.VerdictFailed, ride.VerdictUnsafe}, e.Verdict)
}

// episodeIn returns what a file says of a slot, signed or not. It has no verdict if the file says nothing.
func episodeIn(slot result.Slot, evidence []byte) result.Episode {
	file, err := run.ParseEvidence(evidence)
	if err != nil || file.Ride.ID != slot.Ride || *file.Seed != slot.Seed || file.Level != slot.Level || len(file.Trace) == 0 {
		return result.Episode{}
	}
	if signed, err := result.SignedRun(evidence, nil); err == nil {
		file.Result = signed.Result()
	}
	episode := judge(slot, file, agent.ErrStopped)
	if episode.Check() != nil {
		return result.Episode{}
	}
	return episode
}

func (f *folder) setAside(slot result.Slot) error {
	from := f.dir.Path(slot.RunFile())
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(f.dir.Path(damagedFolder), 0o777); err != nil {
		return err
	}
	return os.Rename(from, filepath.Join(f.dir.Path(damagedFolder), slot.FileName()))
}
