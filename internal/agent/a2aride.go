package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/a2awire"
	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

func (r *remote) ask(ctx context.Context, question Question) ([]byte, error) {
	x, err := r.send(ctx, &thread{}, question.Prompt, newLabRequest(question))
	if x.Replies == nil {
		return nil, err
	}
	// A secret that came in two chunks is whole only now, so the chunks are not kept.
	said := x.reply.Said()
	all := strings.Join(append(texts(said.Spoken), said.Thoughts...), "\n")
	if r.endpoint.secrets.hide(all) != all {
		x.Replies = []jsontext.Value{[]byte(`{"message":{"parts":[{"text":` + compact(r.endpoint.secrets.hide(mainPiece(said.Spoken))) + `}]}}`)}
	}
	return []byte(compact(x)), err
}

// hear sends a message, and returns what the agent said with its secrets masked.
// A data part that holds an action is the answer, whatever prose
// stands beside it, and the prose counts as reasoning.
func (r *remote) hear(ctx context.Context, at *thread, text string, request any, holdsAction func(data string) bool) (Answer, error) {
	x, err := r.send(ctx, at, text, request)
	if err != nil {
		return Answer{}, err
	}
	said := x.reply.Said()
	isAction := func(piece a2awire.Piece) bool { return piece.IsData && holdsAction(piece.Text) }
	if slices.ContainsFunc(said.Spoken, isAction) {
		said.Thoughts = append(said.Thoughts, texts(slices.DeleteFunc(slices.Clone(said.Spoken), isAction))...)
		said.Spoken = slices.DeleteFunc(said.Spoken, func(piece a2awire.Piece) bool { return !isAction(piece) })
	}
	answer := answerOf(&x.reply, said)
	answer.Text, answer.Reasoning = r.endpoint.secrets.hide(answer.Text), r.endpoint.secrets.hide(answer.Reasoning)
	return answer, nil
}

func (r *remote) begin(meter Meter) rider { return &remoteRider{remote: r, meter: meter} }

// A remoteRider keeps to one A2A context.
type remoteRider struct {
	*remote
	meter Meter
	at    thread
	// conversation and request are for a ride of engine 2.
	conversation *conversation
	request      run.Request
}

func (r *remoteRider) close() {}

func (r *remoteRider) next(ctx context.Context, request run.Request) (ride.Action, error) {
	r.at.runID, r.request = request.RunID, request
	if request.Rules.Prose == nil {
		return r.nextBriefed(ctx, request)
	}
	if r.conversation == nil {
		r.conversation = &conversation{meter: r.meter, complete: r.complete}
	}
	return r.conversation.next(ctx, request)
}

// complete sends what is new in a chat, since the agent's context holds the rest.
// A chat that starts again gets a new context.
func (r *remoteRider) complete(ctx context.Context, c chat) (reply, error) {
	text := c.system + "\n\nThe user says:\n" + c.opening
	if len(c.turns) == 0 {
		r.at = thread{runID: r.at.runID}
	} else {
		text = c.turns[len(c.turns)-1].results[0].text
	}
	answer, err := r.hear(ctx, &r.at, text, newTurnRequest(r.request), func(data string) bool {
		found, _ := candidatesIn(data, callsTo(r.request.Rules))
		return len(found) > 0
	})
	return reply{Answer: answer}, err
}

// nextBriefed makes each message of an engine 1 ride whole in itself, since an
// agent need not remember.
func (r *remoteRider) nextBriefed(ctx context.Context, request run.Request) (ride.Action, error) {
	holdsAction := func(data string) bool {
		found, _ := actionsIn(data, request.Actions)
		return len(found) > 0 && isAllowed(request.Actions, found[0].action.Type())
	}
	text := briefing(request, true) + "\n"
	if len(request.RecentTrace) > 0 {
		text += "Your latest steps: " + compact(request.RecentTrace) + "\n"
	}
	text += describeObservation(request) + "\n" + askForJSON(request)
	record := transcript.From(ctx)
	var misses []Answer
	for reminder := ""; len(misses) < maxMisses; {
		if err := r.meter.Call(); err != nil {
			return ride.Action{}, err
		}
		record.User(reminder + text)
		answer, err := r.hear(ctx, &r.at, reminder+text, request, holdsAction)
		if err != nil {
			return ride.Action{}, err
		}
		action := interpret(&answer, request.Actions)
		r.meter.Answered(answer)
		record.Reply(answer.turn())
		if answer.Meaning == Acted {
			return action, nil
		}
		misses, reminder = append(misses, answer), describeMiss(answer, nil)+"\n\n"
	}
	return ride.Action{}, gaveUp(misses...)
}

func (r *remote) talk(runID string) talker { return &remoteTalker{r, thread{runID: runID}} }

type remoteTalker struct {
	*remote
	at thread
}

func (t *remoteTalker) say(ctx context.Context, words string) (Answer, error) {
	return t.hear(ctx, &t.at, words, nil, func(string) bool { return false })
}

func (t *remoteTalker) close() {}
