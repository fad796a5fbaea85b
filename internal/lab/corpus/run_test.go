//go:build !race

package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/lab/trial"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

// run plays the real thing: role services, a wire, a folder and its audit.
func (s *session) run(detail, requestText string) error {
	request := trial.Request{Study: s.study}
	must.Do(json.Unmarshal([]byte(requestText), &request, json.RejectUnknownMembers(true)))
	for i, spec := range request.Agents {
		if role, ok := strings.CutSuffix(spec, "queue"); ok {
			request.Agents[i] = role + s.serveQueue()
		}
	}
	design, err := trial.NewDesign(request)
	if err != nil {
		return err
	}
	dir := filepath.Join(s.t.TempDir(), "run")
	result, stop := trial.Run(s.t.Context(), dir, design, trial.Options{Key: must.Get(sign.NewKey("corpus"))})
	if result == nil {
		return stop
	}
	manifest := must.Get(journal.Unmarshal[journal.Manifest](must.Get(os.ReadFile(filepath.Join(dir, journal.ManifestFile)))))
	for _, planned := range manifest.Trials {
		s.tellTrial(detail, dir, planned)
	}
	for _, outcome := range result.Trials {
		if outcome.MeasuresFailed && stop == nil {
			stop = fmt.Errorf("trial %s: %s", outcome.ID, outcome.Cause)
		}
	}
	for _, m := range must.Get(audit.Run(s.t.Context(), dir, audit.Options{})).Result.Mismatches {
		// A run that stopped is incomplete, and that is all that may be wrong with it.
		if stop == nil || m.Check != "design.complete" {
			s.say("the audit finds %s: %s", m.Check, m.Detail)
		}
	}
	for role, left := range s.queued {
		if len(left) > 0 {
			s.say("%s was not asked for %q", role, left)
		}
	}
	return stop
}

func (s *session) serveQueue() string {
	var mutex sync.Mutex
	return labtest.Adapter(s.t, func(question agent.Question) (string, error) {
		mutex.Lock()
		defer mutex.Unlock()
		queue := s.queued[question.Role]
		if len(queue) == 0 {
			return "", errors.New("no answer is queued")
		}
		s.queued[question.Role] = queue[1:]
		return queue[0], nil
	})
}

// tellTrial goes by the plan's order, since the records of one phase interleave.
func (s *session) tellTrial(detail, dir string, planned study.Trial) {
	s.say("trial %s", planned.ID)
	log, err := os.ReadFile(filepath.Join(dir, journal.LogFile(planned.ID, 1)))
	if err != nil {
		return // it never started
	}
	var events []journal.Event
	for line := range bytes.Lines(log) {
		events = append(events, must.Get(journal.ParseLine(line)).Event)
	}
	planText := must.Get(os.ReadFile(filepath.Join(dir, journal.PlanFile(planned.ID))))
	plan := new(study.Plan)
	must.Do(json.Unmarshal(planText, plan))

	var story strings.Builder
	if detail != "answers" {
		fmt.Fprintf(&story, "plan %s\n", planText)
	}
	var answers []study.Answer
	for round, stage := range plan.Stages() {
		for _, event := range events {
			story.WriteString(tell(event, stage.ID, detail != "answers"))
			if accepted, ok := event.(*journal.AnswerAccepted); ok && accepted.Stage == stage.ID {
				answers = append(answers, study.Answer{Round: round, Stage: stage.Name, Role: stage.Role, Value: accepted.Value})
			}
		}
	}
	finished := events[len(events)-1].(*journal.AttemptFinished)
	if finished.MeasuresFailed {
		// The corpus pins the engine's complaint, and spells a trial without measures as a stopped one.
		finished = &journal.AttemptFinished{Status: journal.StatusStopped, Reason: journal.ReasonStudy}
	}
	if finished.Status == journal.StatusCompleted {
		fmt.Fprintf(&story, "charts %s\n", must.Get(study.Encode(must.Get(s.study.Charts(planned, plan, answers)))))
	}
	if detail == "digest" {
		s.say("%d bytes with the SHA-256 %s", story.Len(), journal.Hash([]byte(story.String())))
	} else {
		s.say("%s", strings.TrimSuffix(story.String(), "\n"))
	}
	s.say("%s", must.Get(study.Encode(finished)))
}

// tell returns the lines for an event of the stage, without ids or times.
func tell(event journal.Event, stage string, prompts bool) string {
	switch e := event.(type) {
	case *journal.CallStarted:
		if e.Stage == stage && prompts {
			return fmt.Sprintf("%s, try %d, is asked\n| %s\n", stage, e.Try, strings.ReplaceAll(e.Prompt, "\n", "\n| "))
		}
	case *journal.CallFinished:
		if e.Stage == stage {
			return fmt.Sprintf("%s says %.200q%s\n", stage, e.Text, e.Error)
		}
	case *journal.AnswerAccepted:
		if e.Stage == stage {
			return fmt.Sprintf("  accepted %s\n", e.Value)
		}
	case *journal.AnswerRejected:
		if e.Stage == stage {
			return fmt.Sprintf("  refused under %s as %s: %s\n", e.Parse, e.Reason, foreignWords.ReplaceAllString(e.Detail, "$1…"))
		}
	case *journal.MessageDropped:
		if e.Stage == stage {
			return fmt.Sprintf("  dropped, to %q: %q\n", e.To, e.Text)
		}
	case *journal.DeliveryReceived:
		if d := e.Delivery; d.Stage == stage {
			return fmt.Sprintf("  %s hears %s of round %d from %s: %s %q\n", e.Role, d.Name, d.Round, d.Sender, d.Data, d.Messages)
		}
	}
	return ""
}
