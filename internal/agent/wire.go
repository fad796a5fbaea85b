package agent

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A wire carries one episode's requests to an adapter or an exec: program.
type wire interface {
	exchange(ctx context.Context, request any) ([]byte, error)
	// close delivers the notice, if there is one, as best it can.
	close(notice *endNotice)
}

// An endNotice tells an agent that its episode is over. Only one that has asked
// gets it, since any other would take it for a request.
type endNotice struct {
	Protocol string `json:"protocol"`
	RunID    string `json:"runId"`
	Event    string `json:"event"`
}

// A wireRider sends one JSON request and reads one JSON reply for each step.
type wireRider struct {
	meter  Meter
	wire   wire
	notice *endNotice
	// listed is the actions as the transcript last had them.
	listed []*ride.ActionSpec
}

func (w *wireRider) close() { w.wire.close(w.notice) }

func (w *wireRider) next(ctx context.Context, request run.Request) (ride.Action, error) {
	if err := w.meter.Call(); err != nil {
		return ride.Action{}, err
	}
	record := transcript.From(ctx)
	converses := request.Rules.Prose != nil
	protocol, body := request.Protocol, any(request)
	if converses {
		turn := newTurnRequest(request)
		turn.note(record)
		protocol, body = turn.Protocol, turn
	} else if record != nil {
		record.Result(w.news(request))
	}
	raw, err := w.wire.exchange(ctx, body)
	if err != nil {
		return ride.Action{}, err
	}
	raw = bytes.TrimSpace(files.CleanText(raw))
	report := readSelfReport(raw)
	if report.notifyEnd {
		w.notice = &endNotice{protocol, request.RunID, "end"}
	}
	var action ride.Action
	if converses {
		action, err = report.move(raw, request.Rules)
	} else {
		action, err = report.action(raw, request.Actions)
	}
	w.meter.Answered(report.Answer)
	turn := report.turn()
	if err != nil {
		turn.Message = transcript.Text(raw)
	} else if said, isProse := request.Rules.Said(action); isProse {
		turn.Message = transcript.Text(said)
	} else {
		turn.Calls = []transcript.Call{{Name: action.Name(), Arguments: action.Arguments()}}
	}
	record.Reply(turn)
	return action, err
}

// news is the request for the transcript, less what the one before it held too.
func (w *wireRider) news(request run.Request) string {
	listed := w.listed
	if w.listed = request.Actions; len(request.RecentTrace) == 0 {
		return compact(request)
	}
	news := struct {
		Events      []ride.Event       `json:"events"`
		Observation jsontext.Value     `json:"observation"`
		Actions     []*ride.ActionSpec `json:"actions,omitempty"`
	}{Events: request.RecentTrace[len(request.RecentTrace)-1].Events, Observation: request.Observation}
	if !slices.Equal(listed, request.Actions) {
		news.Actions = request.Actions
	}
	return compact(news)
}

// action finds the action in a reply: the reply itself, its "action", or one in its "text".
func (s *selfReport) action(raw []byte, allowed []*ride.ActionSpec) (ride.Action, error) {
	read := ride.ActionIn
	if bytes.HasPrefix(raw, []byte(`"`)) {
		read = ride.ParseAction
	}
	action, err := read(raw)
	if err == nil {
		s.Meaning = Acted
		return action, nil
	}
	if s.fault != nil {
		return ride.Action{}, s.fault
	}
	if action = interpret(&s.Answer, allowed); s.Meaning == Acted {
		return action, nil
	}
	return ride.Action{}, fmt.Errorf("%w: its reply %q is no action: %w", ErrStopped, excerpt(string(raw)), err)
}
