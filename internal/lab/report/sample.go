package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// laterPrefix begins the name of a measure that was chosen after the answers were known.
const laterPrefix = "exploratory_"

// A Run is what an audit read in one folder, under a name that tells it from the others.
type Run struct {
	Name string
	*audit.Evidence
}

// A sample is the trials of one or more runs, as one experiment.
type sample struct {
	runs     []Run
	trials   []*unit
	factors  []factor // those with more than one level
	params   []string // all of them
	measures []study.Measure
	primary  []string
	// runFactor names the factor whose levels are the runs that are not pooled.
	runFactor string
}

// A unit is one trial, with its id, condition, parameters and measures as the sample has them.
type unit struct {
	audit.Trial
	run *Run
	// Trials of one block draw the same random numbers, or may.
	block      int
	transcript *audit.Transcript // nil if it was never played
	// parent is the trial that a fork's comes from, if that is in the sample.
	parent *unit
}

func (u *unit) forked() bool { return u.run.Manifest.Fork != nil }

type factor struct {
	name   string
	levels []string
}

func (u *unit) level(name string) string {
	if value, set := u.Params[name]; set {
		return study.Show([]any{value})
	}
	return "none"
}

// newSample pools the runs that are alike, or all with pool. The others become the levels of a factor.
func newSample(runs []Run, pool bool) (*sample, error) {
	s := &sample{runs: runs, primary: runs[0].Primary}
	levels, settings := map[string][]any{}, map[string]bool{}
	var groups [][]*Run
	for i := range runs {
		run := &runs[i]
		for _, other := range runs[:i] {
			if other.Result.Manifest == run.Result.Manifest {
				return nil, fmt.Errorf("%s and %s are the same run", other.Name, run.Name)
			}
			if a, b := other.Result.Study.ID, run.Result.Study.ID; a != b {
				return nil, fmt.Errorf("%s is of the study %s, and %s of %s; report on each alone", other.Name, a, run.Name, b)
			}
		}
		at := slices.IndexFunc(groups, func(group []*Run) bool {
			return pool || !slices.ContainsFunc(group, func(other *Run) bool { return !alike(run, other) })
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], run)
		for name, values := range run.Manifest.Settings {
			levels[name], settings[name] = append(levels[name], values...), true
		}
		s.addMeasures(run.Result.Study.Measures, "")
	}
	s.addMeasures(runs[0].LaterMeasures, laterPrefix)
	runFactor := "run"
	for settings[runFactor] {
		runFactor += "_"
	}
	for _, group := range groups {
		var names []string
		for _, run := range group {
			names = append(names, run.Name)
		}
		added := map[string]any{}
		if len(groups) > 1 {
			added[runFactor] = strings.Join(names, "+")
			levels[runFactor] = append(levels[runFactor], added[runFactor])
		}
		for _, run := range group {
			firstWithSeed := slices.IndexFunc(runs, func(other Run) bool { return other.Manifest.Seed == run.Manifest.Seed })
			s.addTrials(run, firstWithSeed*study.MaxTrials, added)
		}
	}
	s.runFactor = runFactor
	s.findParents()
	s.findFactors(levels)
	return s, nil
}

// alike tells runs whose trials may be pooled. Nothing on record shows whether
// two runs had the same program or address, so such agents are never alike.
func alike(a, b *Run) bool {
	x, y := a.Manifest, b.Manifest
	if a.Result.Study.SHA256 != b.Result.Study.SHA256 || !bytes.Equal(x.Sampling, y.Sampling) || x.History != y.History || x.Fork != nil || y.Fork != nil {
		return false
	}
	shared := 0
	for seat, one := range x.Agents {
		if other, both := y.Agents[seat]; both {
			if shared++; one.Label != other.Label || one.Kind != agent.Script && one.Model == "" {
				return false
			}
		}
	}
	return shared > 0
}

func (s *sample) addMeasures(measures []study.Measure, prefix string) {
	for _, m := range measures {
		if m.Name = prefix + m.Name; !slices.ContainsFunc(s.measures, func(known study.Measure) bool { return known.Name == m.Name }) {
			s.measures = append(s.measures, m)
		}
	}
}

func (s *sample) addTrials(run *Run, firstBlock int, params map[string]any) {
	transcripts := map[string]*audit.Transcript{}
	for _, transcript := range run.Transcripts {
		transcripts[transcript.Trial.ID] = transcript
	}
	for _, trial := range run.Result.Trials {
		u := &unit{Trial: trial, run: run, block: firstBlock + trial.Repetition, transcript: transcripts[trial.ID]}
		u.Params, u.Measures = maps.Clone(params), study.Values{}
		maps.Copy(u.Params, trial.Params)
		maps.Copy(u.Measures, trial.Measures)
		if u.transcript != nil {
			for name, value := range u.transcript.Later {
				u.Measures[laterPrefix+name] = value
			}
		}
		if len(s.runs) > 1 {
			u.ID = run.Name + "/" + u.ID
		}
		s.trials = append(s.trials, u)
	}
}

func (s *sample) findFactors(levels map[string][]any) {
	s.params = slices.Sorted(maps.Keys(levels))
	for _, name := range s.params {
		f := factor{name: name}
		add := func(level string) {
			if !slices.Contains(f.levels, level) {
				f.levels = append(f.levels, level)
			}
		}
		for _, value := range levels[name] {
			add(study.Show([]any{value}))
		}
		for _, u := range s.trials {
			add(u.level(name))
		}
		if len(f.levels) > 1 {
			s.factors = append(s.factors, f)
		}
	}
	for i := 0; len(s.runs) > 1 && i < len(s.trials); i++ {
		s.trials[i].Condition = s.conditionOf(s.trials[i], "")
	}
}

// conditionOf names a trial's levels of all factors but one.
func (s *sample) conditionOf(u *unit, without string) string {
	var parts []string
	for _, f := range s.factors {
		if f.name != without {
			parts = append(parts, f.name+"="+u.level(f.name))
		}
	}
	if parts == nil {
		return "all"
	}
	return strings.Join(parts, " ")
}

// groups returns the trials that may be pooled, in the order in which each group first appears.
func (s *sample) groups() (groups [][]*unit) {
	index := map[string]int{}
	for _, u := range s.trials {
		if _, known := index[u.Group()]; !known {
			index[u.Group()], groups = len(groups), append(groups, nil)
		}
		groups[index[u.Group()]] = append(groups[index[u.Group()]], u)
	}
	return groups
}

// leading returns the measures with the primary ones first.
func (s *sample) leading() []study.Measure {
	rank := func(m study.Measure) int {
		if at := slices.Index(s.primary, m.Name); at >= 0 {
			return at
		}
		return len(s.primary)
	}
	return slices.SortedStableFunc(slices.Values(s.measures), func(a, b study.Measure) int { return rank(a) - rank(b) })
}

func (s *sample) findParents() {
	played := map[[2]string]*unit{}
	for _, u := range s.trials {
		if u.transcript != nil {
			played[[2]string{u.run.Result.Manifest, u.transcript.Trial.ID}] = u
		}
	}
	for _, u := range s.trials {
		if u.forked() && u.transcript != nil {
			u.parent = played[[2]string{u.run.Manifest.Fork.Manifest, u.transcript.Trial.ID}]
		}
	}
}

// strayFork names a trial of a fork whose past is not that of its parent, if that is among the runs.
func (s *sample) strayFork() string {
	for _, u := range s.trials {
		fork := u.run.Manifest.Fork
		if fork == nil || u.transcript == nil || !slices.ContainsFunc(s.runs, func(run Run) bool { return run.Result.Manifest == fork.Manifest }) {
			continue
		}
		if u.parent == nil || u.parent.transcript.Head != u.transcript.ParentLog {
			return u.ID
		}
		said := map[string]string{}
		for _, turn := range u.parent.transcript.Turns {
			said[fmt.Sprint(turn.ID, " ", turn.Try)] = turn.Text
		}
		for _, turn := range u.transcript.Turns {
			if text, there := said[fmt.Sprint(turn.ID, " ", turn.Try)]; turn.Shared && (!there || text != turn.Text) {
				return u.ID
			}
		}
	}
	return ""
}
