package agent

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// A chat is a conversation in no vendor's format. It ends on the user's side.
type chat struct {
	system  string
	tools   []tool
	opening string
	turns   []turn
	schema  jsontext.Value // what the reply must fit, if anything
	// user is the id that goes with each message to an agent with tools of its own.
	user string
	// once marks a chat that will not go on, and so is not worth caching.
	once bool
}

// A turn is a model's reply and what it was told next: a result for each of
// its calls, or else one text.
type turn struct {
	reply   reply
	results []result
}

type result struct {
	text   string
	failed bool
}

type tool struct {
	name, description string
	schema            jsontext.Value
}

// A reply is an Answer with what only a model's API gives.
type reply struct {
	Answer
	calls []call
	// native is what the vendor wants back unchanged, such as signed reasoning,
	// in a type that only its dialect knows.
	native any
}

type call struct {
	id, name string
	// written is the arguments as they came, and arguments is that as a JSON
	// object, or nil if it is not one.
	written, arguments jsontext.Value
	native             jsontext.Value
	cutOff             bool
}

func newCall(id, name string, written jsontext.Value) call {
	return call{id: id, name: name, written: written, arguments: objectArguments(written)}
}

var errUnreadableArguments = errors.New("the call's arguments are not a whole JSON object")

// toolName is the call's name without what a server's parser may leave round it
// of the model's own format.
func (c call) toolName() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(c.name, "functions."), "<|")
	return strings.TrimSpace(name)
}

// distrustLastCall is for a reply that was cut off, whose last call may still
// parse with some of its arguments missing.
func (r *reply) distrustLastCall() {
	if len(r.calls) > 0 {
		last := &r.calls[len(r.calls)-1]
		last.arguments, last.cutOff = nil, true
	}
}

// retract is for a reply that its provider stopped midway. What it had said by
// then is kept for the record, and is no answer.
func (r *reply) retract() {
	r.Text, r.Reasoning, r.native = "", strings.Join(present(r.Reasoning, r.Text), "\n"), nil
}

// words is the reply's text as it is sent back. Servers refuse an empty message.
func (r reply) words() string { return cmp.Or(strings.TrimSpace(r.Text), "(no reply)") }

func (r reply) turn() transcript.Turn {
	turn := r.Answer.turn()
	for _, c := range r.calls {
		arguments := c.arguments
		if arguments == nil {
			arguments = c.written
		}
		turn.Calls = append(turn.Calls, transcript.Call{ID: c.id, Name: c.name, Arguments: arguments})
	}
	return turn
}

// retold is a turn as plain text.
func (t turn) retold() string {
	if len(t.reply.calls) == 0 {
		return "\n\nYou replied: " + t.reply.Text + "\n\n" + t.results[0].text
	}
	var text strings.Builder
	if t.reply.Text != "" {
		text.WriteString("\n\nYou said: " + t.reply.Text)
	}
	for i, c := range t.reply.calls {
		text.WriteString("\n\nYou called " + c.name + " with " + cmp.Or(string(c.arguments), "{}") + ". The result:\n" + t.results[i].text)
	}
	return text.String()
}

// transcript is a chat as one text, for a program that takes a prompt.
func (c chat) transcript() string {
	var text strings.Builder
	text.WriteString(c.opening)
	for _, t := range c.turns {
		text.WriteString(t.retold())
	}
	return text.String()
}
