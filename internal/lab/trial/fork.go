package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/setting"
)

// A Branch says where a fork leaves the run that it comes from.
type Branch struct {
	Round int
	// Answer is ROLE=JSON. Fields that it leaves out keep their recorded values.
	Answer string
	// Stage is the name of the stage to answer, if not the role's first in that round.
	Stage string
	// Trials are the ids of those to fork, if not all that were completed.
	Trials   []string
	MaxCalls int
}

// Fork designs a run that shares the past of the one in dir up to a round, and
// forces one answer there. It changes nothing in dir.
func Fork(ctx context.Context, dir string, branch Branch, options Options) (*Design, error) {
	parent, err := openRun(dir, options, "forked")
	if err != nil {
		return nil, err
	}
	defer parent.unlock()
	specs, err := parent.load()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be forked: %w", dir, err)
	}
	m, rules := parent.manifest, parent.rules
	if m.Fork != nil {
		return nil, fmt.Errorf("%s is a fork; fork the run that it came from", dir)
	}
	role, given, _ := strings.Cut(branch.Answer, "=")
	var fields map[string]jsontext.Value
	if json.Unmarshal([]byte(given), &fields) != nil || fields == nil {
		return nil, setting.Errorf(`%s takes ROLE=JSON, as in 'seller-1={"price": 40}'`, setting.Name("answer"))
	}
	rules.MaxCalls = branch.MaxCalls
	d := &Design{
		request: Request{
			Study: parent.study, Repetitions: m.Repetitions, History: m.History, Seed: m.Seed, Order: m.Order,
			Headers: parent.setup.Headers, Sampling: m.Sampling, Rules: rules, TSA: parent.setup.TSA,
		},
		settings: m.Settings, specs: specs, files: map[string][]byte{journal.StudyFile: []byte(parent.study.Source)},
		fork: &journal.Fork{Run: m.ID, Manifest: parent.manifestHash, Round: branch.Round, Role: strings.ToLower(strings.TrimSpace(role))},
	}
	for _, id := range branch.Trials {
		if past := parent.pasts[id]; past == nil || !past.complete() {
			return nil, setting.Errorf("%s: %s has no completed trial %q; 'a2apark lab audit' lists them", setting.Name("trial"), dir, id)
		}
	}
	for _, trial := range m.Trials {
		if !parent.pasts[trial.ID].complete() || branch.Trials != nil && !slices.Contains(branch.Trials, trial.ID) {
			continue
		}
		if err := errors.Join(ctx.Err(), d.inherit(parent, trial, branch.Stage, fields)); err != nil {
			return nil, fmt.Errorf("trial %s: %w", trial.ID, err)
		}
	}
	if len(d.trials) == 0 {
		return nil, fmt.Errorf("no completed trial of %s has an answer of %.40q in round %d that an agent gave; check the role, the round and the stage", dir, d.fork.Role, branch.Round)
	}
	if left := cmp.Or(len(branch.Trials), len(m.Trials)) - len(d.trials); left > 0 && options.Warn != nil {
		options.Warn(fmt.Sprintf("the fork leaves out %d of the trials, which were not completed or have no answer of %s in round %d", left, d.fork.Role, branch.Round))
	}
	_, err = d.plan()
	return d, errors.Join(err, checkRules(rules))
}

// inherit adds a trial of the parent to the design, unless it has no such stage.
func (d *Design) inherit(parent *run, trial study.Trial, stageName string, fields map[string]jsontext.Value) error {
	plan, err := parent.readPlan(trial.ID)
	if err != nil {
		return err
	}
	early, candidates := map[string]bool{}, []*study.Stage{}
	for round, stage := range plan.Stages() {
		early[stage.ID] = round <= d.fork.Round
		if round == d.fork.Round && stage.Role == d.fork.Role && plan.RuleAt(stage) == "" && (stageName == "" || stageName == stage.Name) {
			candidates = append(candidates, stage)
		}
	}
	inherited, values, err := parent.readShared(trial.ID, early)
	at := slices.IndexFunc(candidates, func(stage *study.Stage) bool { return values[stage.ID] != nil })
	if err != nil || at < 0 {
		return err
	}
	stage := candidates[at]
	var answer map[string]jsontext.Value
	if err := json.Unmarshal(values[stage.ID], &answer); err != nil {
		return err
	}
	maps.Copy(answer, fields)
	inherited.Forced.Stage = stage.ID
	if inherited.Forced.Value, err = study.Encode(answer); err == nil {
		err = parent.study.Fits(stage.Schema, inherited.Forced.Value)
	}
	if err != nil {
		return setting.Errorf("%s does not fit the stage %s: %w", setting.Name("answer"), stage.Name, err)
	}
	// What came after the forced answer may have gone otherwise.
	after := false
	for _, phase := range plan.Phases {
		for _, other := range phase.Stages {
			early[other.ID] = !after && other.ID != stage.ID
		}
		after = after || slices.ContainsFunc(phase.Stages, func(other study.Stage) bool { return other.ID == stage.ID })
	}
	inherited.Answers = slices.DeleteFunc(inherited.Answers, func(a journal.SharedAnswer) bool { return !early[a.Stage] })
	d.trials = append(d.trials, trial)
	d.files[journal.PastFile(trial.ID)], err = journal.Marshal(inherited)
	return err
}

// readShared returns what was said at some stages in a trial's last attempt, and their accepted values.
func (r *run) readShared(trial string, stages map[string]bool) (*journal.SharedPast, map[string]jsontext.Value, error) {
	last := r.pasts[trial].last()
	file, err := os.Open(r.path(journal.LogFile(trial, last.Attempt)))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	shared, values := &journal.SharedPast{Format: journal.PastFormat, Log: last.Citation}, map[string]jsontext.Value{}
	answers := map[string]journal.SharedAnswer{} // by invocation, until each is parsed
	keep := func(turn journal.Turn, invocation, parse string) {
		if answer := answers[invocation]; stages[turn.Stage] && invocation != "" {
			answer.Stage, answer.Try, answer.Invocation, answer.Parse = turn.Stage, turn.Try, invocation, parse
			shared.Answers = append(shared.Answers, answer)
		}
		delete(answers, invocation)
	}
	for reader := journal.NewReader(file); ; {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return shared, values, nil
		} else if err != nil {
			return nil, nil, err
		}
		switch event := record.Event.(type) {
		case *journal.CallStarted:
			answers[event.Invocation] = journal.SharedAnswer{PromptSHA256: event.PromptSHA256}
		case *journal.CallFinished:
			answers[event.Invocation] = journal.SharedAnswer{PromptSHA256: answers[event.Invocation].PromptSHA256, Text: event.Text, Seq: record.Seq, Hash: record.Hash}
		case *journal.AnswerImported:
			answers[event.Invocation] = journal.SharedAnswer{PromptSHA256: event.PromptSHA256, Text: event.Text, Seq: record.Seq, Hash: record.Hash}
		case *journal.AnswerRejected:
			keep(event.Turn, event.Invocation, event.Parse)
		case *journal.AnswerAccepted:
			keep(event.Turn, event.Invocation, event.Parse)
			values[event.Stage] = event.Value
		}
	}
}

// adoptShared makes what a fork shares with its parent the start of a trial's past.
func (p *past) adoptShared(text []byte) error {
	shared, err := journal.Unmarshal[journal.SharedPast](text)
	if err != nil {
		return err
	}
	if p.forced.Value, err = study.Encode(shared.Forced.Value); err != nil {
		return err
	}
	p.forced.Stage = shared.Forced.Stage
	for _, a := range shared.Answers {
		p.answers[answerKey{a.Stage, a.Try, a.PromptSHA256}] = recorded{a.Text, a.Invocation, journal.Origin{Seq: a.Seq, Hash: a.Hash}}
		// Only an unusable stage is affected, since any other was accepted by this try.
		p.parsedBy[a.Stage], p.unusableAfter[a.Stage] = a.Parse, a.Try
	}
	return nil
}
