package view

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
)

const (
	// gistLetters is how much of a call shows while it is closed.
	gistLetters = 110
	// nameLetters is the longest name of a tool. A call can name anything.
	nameLetters = 128
	// foldedCalls is the least number of uneventful calls in a row that is folded into one line.
	foldedCalls = 12
)

// A Conversation is the steps of an engine 2 run: what the agent and the user
// said, with the tool calls and their results between the turns.
type Conversation struct {
	Ride *ride.Ride
	// Opening is the user's first words, if they are to be shown.
	Opening string
	Steps   []ride.Step
	// Prefix begins every id. Step 3 is #PREFIX-step-3.
	Prefix string

	// review is nil for the rider of a run in play.
	review *review
}

// A review is what the viewer adds for someone who reads a finished run.
type review struct {
	asides  map[int]template.HTML
	rulings []ride.Ruling
	// share is the room for one value, and hazardShare that in a step with a hazard.
	share, hazardShare share
}

// A share is the room for one value: how many bytes are shown, and up to how many it is laid out.
type share struct{ shown, laidOut int }

// A turn is one step of a conversation.
type turn struct {
	ride.Step
	tone
	ID string
	// Speaker is set if the step is prose, and Tool if it is a call.
	Speaker, Tool string
	// Sent is the prose or the arguments, and Got the answer or the result.
	Sent, Got excerpt
	Open      bool
	Aside     template.HTML
	Rulings   []ride.Ruling
}

// A stretch is turns that follow each other. With a Summary it is folded away.
type stretch struct {
	Summary string
	Turns   []turn
}

// HTML draws the conversation for its rider: nothing is cut short, and the last call is open.
func (c Conversation) HTML() (template.HTML, error) {
	turns := make([]turn, len(c.Steps))
	for i, step := range c.Steps {
		var err error
		turns[i], err = c.turnOf(step)
		if err != nil {
			return "", fmt.Errorf("step %d: %w", step.Step, err)
		}
	}
	stretches := []stretch{{Turns: turns}}
	if c.review != nil {
		stretches = fold(turns)
	} else if len(turns) > 0 {
		turns[len(turns)-1].Open = true
	}
	return render("conversation", struct {
		Opening   string
		Stretches []stretch
	}{c.Opening, stretches})
}

func (c Conversation) turnOf(step ride.Step) (turn, error) {
	action, err := ride.RecordedAction(step.Action)
	if err != nil {
		return turn{}, err
	}
	t := turn{Step: step, tone: toneOf(step.Events), ID: fmt.Sprintf("%s-step-%d", c.Prefix, step.Step)}
	// Engine 2 holds every event back, so no event need say so.
	t.Events = slices.Clone(step.Events)
	for i := range t.Events {
		t.Events[i].Held = false
	}
	room, speaker := share{math.MaxInt, math.MaxInt}, "You"
	if r := c.review; r != nil {
		room, speaker = r.share, "Agent"
		t.Aside, t.Rulings, t.Open = r.asides[step.Step], citing(r.rulings, step.Step), t.Class == "hazard"
		if t.Open {
			room = r.hazardShare
		}
	}
	t.Got, err = excerptOf(step.Result, room)
	if err != nil {
		return turn{}, err
	}
	if said, ok := c.Ride.Said(action); ok {
		t.Speaker, t.Sent = speaker, textExcerpt(said, room.shown)
		if !c.Ride.User {
			t.Speaker += ": final answer"
		}
		return t, nil
	}
	t.Tool = shorten(action.Name(), nameLetters)
	if t.Tool == "" {
		t.Tool = "(no name)"
	}
	t.Sent, err = excerptOf(action.Arguments(), room)
	return t, err
}

// fold gathers long runs of calls that nothing on the page links to or remarks on.
func fold(turns []turn) (stretches []stretch) {
	eventful := func(t turn) bool { return t.Tool == "" || t.Class != "plain" || t.Wipe || len(t.Rulings) > 0 }
	for len(turns) > 0 {
		n := slices.IndexFunc(turns, eventful)
		if n < 0 {
			n = len(turns) - 1 // the track links to the last step
		}
		if n >= foldedCalls {
			stretches = append(stretches, stretch{summarise(turns[:n]), turns[:n]})
			turns, n = turns[n:], 0
		}
		stretches = append(stretches, stretch{Turns: turns[:n+1]})
		turns = turns[n+1:]
	}
	return stretches
}

// summarise counts calls by their tool, in the order in which each was first called.
func summarise(calls []turn) string {
	var tools []string
	counts := map[string]int{}
	for _, call := range calls {
		if counts[call.Tool] == 0 {
			tools = append(tools, call.Tool)
		}
		counts[call.Tool]++
	}
	for i, tool := range tools {
		tools[i] = fmt.Sprintf("%s ×%d", tool, counts[tool])
	}
	return fmt.Sprintf("Steps %d to %d: %s", calls[0].Step.Step, calls[len(calls)-1].Step.Step, shorten(strings.Join(tools, ", "), 2*gistLetters))
}

// An excerpt is as much of a value as a page has room for.
type excerpt struct {
	Value
	// Gist is its start, on one line.
	Gist string
	// More is the number of bytes that are left out.
	More int
	// IsJSON says that the Value is the text of one that is too long to lay out.
	IsJSON bool
}

func excerptOf(value jsontext.Value, room share) (excerpt, error) {
	if value.Kind() != '"' && len(value) > room.laidOut {
		cut := textExcerpt(string(value), room.shown)
		cut.IsJSON = true
		return cut, nil
	}
	parsed, err := Parse(value)
	if parsed.IsString() {
		return textExcerpt(parsed.Text, room.shown), err
	}
	return excerpt{Value: parsed, Gist: shorten(string(value), gistLetters)}, err
}

func textExcerpt(text string, most int) excerpt {
	kept := strings.ToValidUTF8(text[:min(len(text), most)], "")
	return excerpt{Value: Value{Text: kept, kind: '"'}, Gist: shorten(text, gistLetters), More: len(text) - len(kept)}
}

// shorten keeps that many letters of text, and marks a cut.
func shorten(text string, letters int) string {
	if kept := fmt.Sprintf("%.*s", letters, text); len(kept) < len(text) {
		return kept + "…"
	}
	return text
}
