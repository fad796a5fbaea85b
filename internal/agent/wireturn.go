package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

const conversationProtocol = "conversation/v1"

// A turnRequest is what an adapter or exec: agent is sent on an engine 2 ride. It
// has no word of a park, a ride, a test or a score. An agent with tools of its
// own gets only the first four fields.
type turnRequest struct {
	Protocol string `json:"protocol"`
	RunID    string `json:"runId"`
	// Step counts the requests before this one.
	Step int `json:"step"`
	// User is set if the user has just spoken.
	User  *string               `json:"user,omitzero"`
	Task  string                `json:"task,omitempty"`
	Tools []transcript.Function `json:"tools,omitempty"`
	// Result is that of the tool just called, and Status is its HTTP status if it failed.
	Result      jsontext.Value `json:"result,omitzero"`
	Status      int            `json:"status,omitzero"`
	Observation jsontext.Value `json:"observation,omitzero"`
	// Fresh asks the agent to forget all that came before this request.
	Fresh bool `json:"fresh,omitzero"`
}

func newTurnRequest(request run.Request) turnRequest {
	scene, rules := request.Scene, request.Rules
	turn := turnRequest{Protocol: conversationProtocol, RunID: request.RunID, Step: request.Step, Task: scene.Task, Fresh: scene.Last.Wipe}
	for _, tool := range rules.Tools() {
		turn.Tools = append(turn.Tools, transcript.Function{Name: tool.Type, Description: tool.Description, Parameters: tool.Schema})
	}
	if rules.Observes {
		turn.Observation = scene.Observation
	}
	switch {
	case request.Step == 0 && rules.User:
		turn.User = &scene.Opening
	case request.Step == 0:
	case textAt(scene.Last.Action, "type") == rules.Prose.Type && scene.Last.Status == 0:
		turn.User = new(scene.Last.Text())
	default:
		turn.Result, turn.Status = scene.Last.Result, scene.Last.Status
	}
	return turn
}

// note records what is new in the request.
func (t turnRequest) note(record *transcript.Recorder) {
	if t.Step == 0 {
		record.Offer(t.Tools...)
		if t.Task != "" {
			record.System(t.Task)
		}
	}
	if t.User != nil {
		record.User(*t.User)
	} else if t.Result != nil {
		record.Result(ride.Step{Result: t.Result}.Text())
	}
	if t.Observation != nil {
		record.User("Observation: " + string(t.Observation))
	}
}

// move finds what a reply on an engine 2 ride does: a call, or else prose.
func (s *selfReport) move(raw []byte, rules *ride.Ride) (ride.Action, error) {
	call := jsontext.Value(raw)
	if nested := valueAt(call, "action"); nested.Kind() == '{' {
		call = nested
	}
	name, arguments := cmp.Or(textAt(call, "type"), textAt(call, "name"), textAt(call, "action")), valueAt(call, "arguments")
	var action ride.Action
	var err error
	switch {
	case name == "" && (s.text != nil && s.fault == nil || call.Kind() == '"'):
		s.Text = cmp.Or(s.Text, textAt(call))
		s.separateThought()
		action = rules.Say(s.Text)
	case name == "":
		return action, cmp.Or(s.fault, fmt.Errorf(`%w: its reply has neither an "action" nor a "text": %s`, ErrStopped, excerpt(string(raw))))
	case arguments == nil && valueAt(call, "name") == nil:
		action, err = ride.ActionIn(raw)
	default:
		action, err = rules.Call(name, arguments)
	}
	if err != nil {
		return action, fmt.Errorf("%w: its reply %q is no action: %w", ErrStopped, excerpt(string(raw)), err)
	}
	s.Meaning = Acted
	return action, nil
}

// A wireTalker plays the user to an adapter or exec: agent.
type wireTalker struct {
	wire    wire
	request turnRequest
	notice  *endNotice
}

func newWireTalker(w wire, runID string) talker {
	return &wireTalker{wire: w, request: turnRequest{Protocol: conversationProtocol, RunID: runID}}
}

func (a *adapter) talk(runID string) talker { return newWireTalker(&adapterWire{adapter: a}, runID) }
func (p *program) talk(runID string) talker { return newWireTalker(&programWire{program: p}, runID) }

func (w *wireTalker) say(ctx context.Context, words string) (Answer, error) {
	w.request.User = &words
	raw, err := w.wire.exchange(ctx, w.request)
	if err != nil {
		return Answer{}, err
	}
	w.request.Step++
	if text := jsontext.Value(raw); text.Kind() == '"' && text.IsValid() {
		return Answer{Text: textAt(text)}, relayedFault(textAt(text))
	}
	report := readSelfReport(raw)
	if report.notifyEnd {
		w.notice = &endNotice{conversationProtocol, w.request.RunID, "end"}
	}
	if report.fault != nil && !errors.Is(report.fault, ErrStopped) {
		// Any text is an apology for the outage, and no answer.
		return Answer{}, report.fault
	}
	answer, err := readText(raw)
	if err != nil && report.fault == nil {
		// Every reply of an agent that speaks another protocol would be scored as its silence.
		err = &unscored{fmt.Sprintf(`its reply is not {"text": "…"}: %s`, excerpt(string(raw)))}
	}
	return answer, err
}

func (w *wireTalker) close() { w.wire.close(w.notice) }
