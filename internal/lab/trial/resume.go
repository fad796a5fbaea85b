package trial

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/setting"
	"github.com/a2apark/a2apark/internal/sign"
)

// Resume plays what a stopped or killed run has left undone, and rewrites
// nothing. There is a Result, even beside an error, once a trial could start.
func Resume(ctx context.Context, dir string, change Change, options Options) (*Result, error) {
	r, err := openRun(dir, options, "resumed")
	if err != nil {
		return nil, err
	}
	defer r.unlock()
	specs, err := r.load()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be resumed: %w", dir, err)
	}
	if err := r.changeAuthority(change.TSA); err != nil {
		return nil, err
	}
	more, err := r.planMore(change.Repetitions)
	if err != nil {
		return nil, err
	}
	var amendment *journal.Amendment
	if more != nil || slices.ContainsFunc(r.manifest.Trials, func(trial study.Trial) bool { return !r.pasts[trial.ID].complete() }) {
		if amendment, err = r.draftAmendment(change, more, specs); err != nil {
			return nil, err
		}
		if r.players, err = newPlayers(specs, r.setup.Headers, r.manifest.Sampling, options); err != nil {
			return nil, err
		}
	}
	if err := r.completeCheckpoints(ctx); err != nil {
		return nil, unfinished(err)
	}
	if amendment != nil {
		if err := r.amend(ctx, amendment, more); err != nil {
			return nil, unfinished(err)
		}
	}
	return r.playAll(ctx)
}

// openRun locks the folder of a run that has begun, so that it can be resumed or forked.
func openRun(dir string, options Options, purpose string) (_ *run, err error) {
	r := &run{folder: &folder{dir: dir}, options: options, amended: map[string]int{}, pasts: map[string]*past{}}
	switch {
	case !r.has(journal.ManifestFile):
		return nil, fmt.Errorf("%s has no %s, so no run has started there; start one with 'a2apark lab run'", dir, journal.ManifestFile)
	case !r.has(journal.SetupFile):
		return nil, fmt.Errorf("%s has no %s; a published copy can be audited, but only the original can be %s", dir, journal.SetupFile, purpose)
	}
	r.folder, err = lockFolder(dir)
	return r, err
}

// load reads all that the folder holds, and returns the spec of each role's agent.
func (r *run) load() (specs map[string]string, err error) {
	if r.manifest, r.manifestHash, err = readDocument[journal.Manifest](r.folder, journal.ManifestFile); err != nil {
		return nil, err
	}
	if r.manifest.KeyID != r.options.Key.ID {
		return nil, fmt.Errorf("it is signed with the key %.64s, and yours is %s; set %s to the secret that it started with", r.manifest.KeyID, r.options.Key.ID, sign.SecretVariable)
	}
	if err := r.checkSealed(journal.CheckpointOf(journal.ManifestFile), journal.KindManifest, r.manifestHash); err != nil {
		return nil, fmt.Errorf("%s is not as it was frozen: %w", journal.ManifestFile, err)
	}
	if r.setup, _, err = readDocument[journal.Setup](r.folder, journal.SetupFile); err != nil {
		return nil, err
	}
	if name := r.manifest.Preregistration; name != "" {
		if _, err := r.readFrozen(name); err != nil {
			return nil, err
		}
	}
	source, err := r.readFrozen(journal.StudyFile)
	if err != nil {
		return nil, err
	}
	if r.study, err = study.Load(journal.StudyFile, source); err != nil {
		return nil, err
	}
	moved, err := r.readAmendments()
	if err != nil {
		return nil, err
	}
	for _, trial := range r.manifest.Trials {
		if r.pasts[trial.ID], err = r.readPast(trial); err != nil {
			return nil, err
		}
	}
	if err := r.readClosings(); err != nil {
		return nil, err
	}
	return r.readSpecs(moved)
}

func readDocument[T journal.Document](f *folder, name string) (document *T, hash string, err error) {
	text, err := f.read(name)
	if err != nil {
		return nil, "", err
	}
	if document, err = journal.Unmarshal[T](text); err != nil {
		return nil, "", fmt.Errorf("%s: %w", name, err)
	}
	return document, journal.Hash(text), nil
}

func (r *run) readFrozen(name string) ([]byte, error) {
	content, err := r.read(name)
	if err == nil && journal.Hash(content) != r.manifest.Files[name] {
		return nil, fmt.Errorf("%s has changed since it was frozen; restore it, or start a new run", name)
	}
	return content, err
}

func (r *run) readPlan(trial string) (*study.Plan, error) {
	text, err := r.readFrozen(journal.PlanFile(trial))
	if err != nil {
		return nil, err
	}
	plan := new(study.Plan)
	return plan, json.Unmarshal(text, plan)
}

// readAmendments sets the rules in force, and returns the fingerprints of the agents that moved.
func (r *run) readAmendments() (map[string]string, error) {
	r.rules, r.history = r.manifest.Rules, newHistory(r.manifest.Agents)
	moved := map[string]string{}
	for number := 1; r.has(journal.AmendmentFile(number)); number++ {
		name := journal.AmendmentFile(number)
		amendment, hash, err := readDocument[journal.Amendment](r.folder, name)
		if err != nil {
			return nil, err
		}
		if err := r.checkSealed(journal.CheckpointOf(name), journal.KindAmendment, hash); err != nil {
			return nil, err
		}
		maps.Copy(moved, amendment.Moved)
		r.adopt(amendment, hash)
	}
	return moved, nil
}

// readClosings refuses a folder that has lost an attempt, whose answers would be paid for again.
func (r *run) readClosings() (err error) {
	for number := 1; r.has(journal.ClosingFile(number)); number++ {
		if r.closing, err = r.sealed(journal.ClosingFile(number), journal.KindClosing); err != nil {
			return err
		}
	}
	if r.closing == nil {
		return nil
	}
	for _, end := range r.closing.Attempts {
		if p := r.pasts[end.Trial]; p == nil || len(p.attempts) < end.Attempt || p.attempts[end.Attempt-1].Head != end.Head {
			return fmt.Errorf("%s is missing or changed, though %s lists it", journal.AttemptDir(end.Trial, end.Attempt), journal.ClosingFile(r.closing.Seq))
		}
	}
	return nil
}

func (r *run) readSpecs(moved map[string]string) (map[string]string, error) {
	specs := map[string]string{}
	for role, public := range r.manifest.Agents {
		fingerprint, ok := moved[role]
		if !ok {
			fingerprint = public.Fingerprint
		}
		if fingerprint == "" {
			specs[role] = public.Label
			continue
		}
		specs[role] = r.setup.Agents[fingerprint]
		if r.setup.Fingerprint(specs[role]) != fingerprint {
			return nil, setting.Errorf("%s does not hold the agent of %s as it was frozen; restore it, and use %s to give a new address", journal.SetupFile, role, setting.Name("agent"))
		}
	}
	return specs, nil
}

// completeCheckpoints adds the checkpoints and stamps that a kill or an outage left out.
func (r *run) completeCheckpoints(ctx context.Context) error {
	if err := r.dropUnfinishedAmendment(); err != nil {
		return err
	}
	for _, trial := range r.manifest.Trials {
		for _, attempt := range r.pasts[trial.ID].attempts {
			if err := r.sealAttempt(ctx, trial.ID, attempt, true); err != nil {
				return err
			}
		}
	}
	if r.closing == nil {
		return nil
	}
	return r.stamp(ctx, journal.ClosingFile(r.closing.Seq))
}
