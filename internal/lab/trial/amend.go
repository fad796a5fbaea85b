package trial

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/setting"
)

// A Change is what a resume asks to alter. Its zero value alters nothing.
type Change struct {
	Parse    string
	Retries  *int
	MaxCalls *int
	// Agents, each [ROLE=]SPEC, give the same agents new addresses or commands.
	Agents []string
	// Casts, each NAME=[ROLE=]SPEC, do so within one cast.
	Casts []string
	// Repetitions is the new total.
	Repetitions int
	Note        string
	// TSA is another authority for a run that is stamped. It is no amendment.
	TSA string
}

// draftAmendment checks a change and applies it to specs. It returns nil if nothing changes.
func (r *run) draftAmendment(change Change, more *Design, specs map[string]string) (*journal.Amendment, error) {
	after := r.rules
	after.Parse = cmp.Or(change.Parse, after.Parse)
	after.Retries = *cmp.Or(change.Retries, &after.Retries)
	after.MaxCalls = *cmp.Or(change.MaxCalls, &after.MaxCalls)
	if err := checkRules(after); err != nil {
		return nil, err
	}
	switch made := r.tally.calls.Total; {
	case after.Retries < r.rules.Retries:
		return nil, setting.Errorf("%s is %d and cannot fall, since answers on record may have needed them", setting.Name("retries"), r.rules.Retries)
	case after.MaxCalls != 0 && after.MaxCalls < made:
		return nil, setting.Errorf("%s counts all attempts, and %d calls are already made", setting.Name("max calls"), made)
	}
	moved, err := r.moveAgents(change, specs)
	if err != nil || after == r.rules && len(moved) == 0 && more == nil && change.Note == "" {
		return nil, err
	}
	amendment := &journal.Amendment{
		Format: journal.AmendmentFormat, Number: len(r.amended) + 1, At: time.Now().UTC(), Prev: cmp.Or(r.amendmentHash, r.manifestHash),
		Before: r.rules, After: after, Moved: moved, Note: change.Note,
	}
	if more != nil {
		more.listIn(amendment)
	}
	for _, trial := range r.manifest.Trials {
		for _, attempt := range r.pasts[trial.ID].attempts {
			amendment.Known = append(amendment.Known, journal.Known{Trial: trial.ID, Attempt: attempt.Attempt, Seq: attempt.Seq, Head: attempt.Head, Answers: attempt.invocations})
		}
	}
	return amendment, nil
}

// moveAgents returns the new fingerprint of each role whose agent has moved.
func (r *run) moveAgents(change Change, specs map[string]string) (map[string]string, error) {
	given, err := r.reseat(change, specs)
	if err != nil {
		return nil, err
	}
	moved := map[string]string{}
	for _, role := range slices.Sorted(maps.Keys(specs)) {
		text, frozen := given[role], r.manifest.Agents[role]
		if text == "" || text == specs[role] {
			continue
		}
		if p, _ := parsePlayer(text); p.spec.Label() != frozen.Label {
			return nil, setting.Errorf("%s: %s is played by %s, and only that agent's address or command can change; %s needs a new run", setting.Name("agent"), role, frozen.Label, p.spec.Label())
		}
		if frozen.Fingerprint != "" {
			specs[role], moved[role] = text, r.setup.Fingerprint(text)
			r.setup.Agents[moved[role]] = text
		}
	}
	return moved, nil
}

// amend puts an amendment on record, and in force.
func (r *run) amend(ctx context.Context, amendment *journal.Amendment, more *Design) error {
	text, err := journal.Marshal(amendment)
	if err != nil {
		return err
	}
	if err := r.saveSetup(); err != nil {
		return err
	}
	if more != nil {
		if err := r.writeAll(more.files); err != nil {
			return errors.Join(err, r.dropUnfinishedAmendment())
		}
		for _, trial := range more.trials {
			r.pasts[trial.ID] = &past{decisions: decisions(more.plans[trial.ID])}
		}
	}
	name, hash := journal.AmendmentFile(amendment.Number), journal.Hash(text)
	err = r.seal(ctx, journal.CheckpointOf(name), journal.Checkpoint{Kind: journal.KindAmendment, Seq: amendment.Number, Head: hash})
	if err != nil {
		return errors.Join(err, r.dropUnfinishedAmendment())
	}
	r.adopt(amendment, hash)
	return r.write(name, text)
}

// dropUnfinishedAmendment removes the checkpoint and the plans of an amendment that was never written.
func (r *run) dropUnfinishedAmendment() error {
	checkpoint := journal.CheckpointOf(journal.AmendmentFile(len(r.amended) + 1))
	return errors.Join(os.RemoveAll(r.path(journal.StampOf(checkpoint))), os.RemoveAll(r.path(checkpoint)), r.dropUnlistedPlans())
}

// changeAuthority has the rest of the run stamped by another authority.
func (r *run) changeAuthority(tsa string) error {
	if tsa == "" {
		return nil
	}
	if !r.manifest.Stamped {
		return setting.Errorf("%s: the run was frozen without stamps, and stamps made now would not show when", setting.Name("tsa"))
	}
	if err := checkTSA(tsa); err != nil {
		return err
	}
	r.setup.TSA = tsa
	return unfinished(r.saveSetup())
}
