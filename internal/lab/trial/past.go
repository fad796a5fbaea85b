package trial

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// A past is what is on record from a trial's attempts so far.
type past struct {
	decisions int // in its plan
	attempts  []*ended
	answers   map[answerKey]recorded
	// stopped is why the attempt that this process made ended early, and unmeasured why it has no measures.
	stopped, unmeasured error
	parsedBy            map[string]string // by stage, the parse rule that its answer was accepted under
	// unusableAfter holds the tries after which a stage was found unusable.
	unusableAfter map[string]int
	forced        journal.Forced
}

// newPast takes the file of what the trial shares with a parent, or nil.
func newPast(plan *study.Plan, shared []byte) (*past, error) {
	p := &past{decisions: decisions(plan), answers: map[answerKey]recorded{}, parsedBy: map[string]string{}, unusableAfter: map[string]int{}}
	if shared == nil {
		return p, nil
	}
	return p, p.adoptShared(shared)
}

// An ended attempt has finished, or was killed.
type ended struct {
	journal.Citation
	finished    *journal.AttemptFinished // nil after a kill
	invocations []string                 // of the answers that it paid for
}

type answerKey struct {
	stage      string
	try        int
	promptHash string
}

type recorded struct {
	text, invocation string
	origin           journal.Origin
}

func (p *past) last() *ended {
	if len(p.attempts) == 0 {
		return nil
	}
	return p.attempts[len(p.attempts)-1]
}

func (p *past) complete() bool {
	last := p.last()
	return last != nil && last.finished != nil && last.finished.Status == journal.StatusCompleted
}

// readPast reads a trial's attempts, and refuses any that is not as it was written.
func (r *run) readPast(planned study.Trial) (*past, error) {
	trial := planned.ID
	plan, err := r.readPlan(trial)
	if err != nil {
		return nil, err
	}
	var shared []byte
	if r.manifest.Fork != nil {
		if shared, err = r.readFrozen(journal.PastFile(trial)); err != nil {
			return nil, err
		}
	}
	p, err := newPast(plan, shared)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(r.path(journal.TrialsDir + "/" + trial))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "attempt-") {
			continue
		}
		number := len(p.attempts) + 1
		attempt, err := r.readAttempt(planned, number, p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", journal.LogFile(trial, number), err)
		}
		p.attempts = append(p.attempts, attempt)
	}
	if p.complete() {
		p.answers, p.parsedBy = nil, nil
	}
	return p, nil
}

func (r *run) readAttempt(planned study.Trial, number int, p *past) (*ended, error) {
	trial := planned.ID
	file, err := os.Open(r.path(journal.LogFile(trial, number)))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	attempt := &ended{Citation: journal.Citation{Attempt: number, Head: journal.Genesis}}
	prompts := map[string]string{}                   // hashes, by invocation
	rejected := map[string]*journal.AnswerRejected{} // the latest, by stage
	reader, amendment := journal.NewReader(file), 0
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if record.Seq != attempt.Seq+1 || record.Prev != attempt.Head || attempt.finished != nil {
			return nil, fmt.Errorf("line %d does not follow from the line before", attempt.Seq+1)
		}
		attempt.Seq, attempt.Head = record.Seq, record.Hash
		if record.Seq == 1 {
			if err := r.checkStart(record, trial, number, p.last()); err != nil {
				return nil, err
			}
		}
		switch event := record.Event.(type) {
		case *journal.AttemptStarted:
			amendment = r.amended[event.Amendment]
		case *journal.CallStarted:
			prompts[event.Invocation] = event.PromptSHA256
			r.tally.calls.Total++
		case *journal.CallFinished:
			r.tally.finished(event)
			if event.Error == "" {
				r.history.Answered(trial, cast.Seat(r.manifest.Agents, planned, event.Role), amendment)
				origin := journal.Origin{Attempt: number, Seq: record.Seq, Hash: record.Hash}
				p.answers[answerKey{event.Stage, event.Try, prompts[event.Invocation]}] = recorded{event.Text, event.Invocation, origin}
				attempt.invocations = append(attempt.invocations, event.Invocation)
			}
		case *journal.AnswerAccepted:
			p.parsedBy[event.Stage] = cmp.Or(event.Parse, p.parsedBy[event.Stage])
		case *journal.AnswerRejected:
			rejected[event.Stage] = event
		case *journal.AnswerUnusable:
			if last := rejected[event.Stage]; last != nil {
				p.parsedBy[event.Stage], p.unusableAfter[event.Stage] = last.Parse, last.Try
			}
		case *journal.AttemptFinished:
			attempt.finished = event
		}
	}
	torn := reader.Torn()
	switch {
	case attempt.Seq == 0:
		return nil, errors.New("it holds no record")
	case len(torn) > 0 && attempt.finished != nil:
		return nil, errors.New("text follows its closing record")
	case len(torn) > 0:
		attempt.TornBytes, attempt.TornSHA256 = len(torn), journal.Hash(torn)
	}
	if name := endFile(trial, number); r.has(name) {
		return attempt, r.checkSealed(name, journal.KindEnd, attempt.Head)
	}
	return attempt, nil
}

func (r *run) checkStart(record journal.Record, trial string, number int, before *ended) error {
	started, ok := record.Event.(*journal.AttemptStarted)
	switch {
	case !ok || started.Trial != trial || started.Attempt != number:
		return errors.New("it is not the log of this attempt")
	case before != nil && (started.Previous == nil || *started.Previous != before.Citation):
		return fmt.Errorf("the log of attempt %d is not the one that it cites", before.Attempt)
	case started.Amendment != "" && r.amended[started.Amendment] == 0:
		return errors.New("the amendment that it ran under is missing")
	}
	return r.checkSealed(journal.AttemptDir(trial, number)+"/"+journal.StartName, journal.KindStart, record.Hash)
}
