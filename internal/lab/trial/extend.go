package trial

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/setting"
)

// planMore plans the trials that bring the run to so many repetitions. It
// returns nil if the run has them already.
func (r *run) planMore(repetitions int) (*Design, error) {
	m := r.manifest
	switch {
	case repetitions == 0 || repetitions == m.Repetitions:
		return nil, nil
	case m.Fork != nil:
		return nil, setting.Errorf("%s: a fork has only the trials of its parent; add repetitions there, and fork again", setting.Name("reps"))
	case repetitions < m.Repetitions:
		return nil, setting.Errorf("%s is the new total, and the run already has %d repetitions; none can be taken away", setting.Name("reps"), m.Repetitions)
	}
	trials, err := r.study.Trials(m.Settings, repetitions)
	if err != nil {
		return nil, err
	}
	more := &Design{
		request: Request{Study: r.study, Repetitions: repetitions, Seed: m.Seed, History: m.History}, files: map[string][]byte{},
		trials: slices.DeleteFunc(trials, func(trial study.Trial) bool { return trial.Repetition <= m.Repetitions }),
	}
	if m.Order == journal.OrderSeeded {
		script.Shuffle(script.NewRandom(r.study.ID+"/order/"+strconv.Itoa(repetitions), m.Seed), more.trials)
	}
	roles, err := more.plan()
	if err != nil {
		return nil, err
	}
	for _, role := range roles {
		if _, ok := m.Agents[cast.Seat(m.Agents, more.trials[0], role)]; !ok {
			return nil, fmt.Errorf("a further repetition has the role %s, for which the run froze no agent; start a new run", role)
		}
	}
	return more, nil
}

// listIn makes an amendment add the design's trials.
func (d *Design) listIn(amendment *journal.Amendment) {
	amendment.Format, amendment.Repetitions, amendment.Trials = journal.ExtendingAmendmentFormat, d.request.Repetitions, d.trials
	amendment.Files = map[string]string{}
	for name, content := range d.files {
		amendment.Files[name] = journal.Hash(content)
	}
}

// adopt puts an amendment in force. From here on r.manifest is the design as amended.
func (r *run) adopt(amendment *journal.Amendment, hash string) {
	r.rules, r.amendmentHash, r.amended[hash] = amendment.After, hash, amendment.Number
	r.history.Amend(amendment.Moved)
	r.manifest.Repetitions = max(r.manifest.Repetitions, amendment.Repetitions)
	r.manifest.Trials = append(r.manifest.Trials, amendment.Trials...)
	maps.Copy(r.manifest.Files, amendment.Files)
}

// dropUnlistedPlans removes the plans of an amendment that was never written.
func (r *run) dropUnlistedPlans() error {
	entries, err := os.ReadDir(r.path(journal.PlansDir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := journal.PlansDir + "/" + entry.Name()
		if r.manifest.Files[name] == "" && planName.MatchString(entry.Name()) {
			if err := os.Remove(r.path(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

var planName = regexp.MustCompile(`^\d+-[a-z0-9-]*-r\d+\.json$`)
