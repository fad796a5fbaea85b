package agent

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A bareFraming puts a ride of engine 2 to a model as its own agent loop would:
// the task, the tools as they were written, and their results. Nothing in it may
// speak of a park, a ride, a test or a score.
type bareFraming struct {
	system   string
	useTools bool
	tools    []tool
	// ownNames are the tools' names by those under which they are offered.
	ownNames map[string]string
	// observed is the observation that the model was last shown.
	observed string
}

func newBareFraming(rules *ride.Ride, system string, useTools bool) *bareFraming {
	b := &bareFraming{system: system, useTools: useTools, ownNames: map[string]string{}}
	specs := rules.Tools()
	for i, name := range offeredNames(specs) {
		b.tools, b.ownNames[name] = append(b.tools, tool{name, specs[i].Description, specs[i].Schema}), specs[i].Type
	}
	return b
}

// The names that every vendor's API takes.
const longestToolName = 64

var (
	vendorsToolName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`)
	notInToolName   = regexp.MustCompile(`[^\w-]`)
)

// offeredNames keeps each tool's name if the APIs take it, and otherwise gives
// it the nearest that they take and that is free.
func offeredNames(specs []*ride.ActionSpec) []string {
	names, taken := make([]string, len(specs)), map[string]bool{}
	for i, spec := range specs {
		if vendorsToolName.MatchString(spec.Type) {
			names[i], taken[spec.Type] = spec.Type, true
		}
	}
	for i, spec := range specs {
		stem := notInToolName.ReplaceAllString(spec.Type, "_")
		if !vendorsToolName.MatchString(stem[:1]) {
			stem = "_" + stem
		}
		for number, suffix := 2, ""; names[i] == ""; number++ {
			if name := stem[:min(len(stem), longestToolName-len(suffix))] + suffix; !taken[name] {
				names[i], taken[name] = name, true
			}
			suffix = "_" + strconv.Itoa(number)
		}
	}
	return names
}

// open makes the task the system prompt if there is a user to speak first, and
// otherwise the user's message.
func (b *bareFraming) open(request run.Request, past string) chat {
	scene := request.Scene
	instructions, first := []string{b.system, scene.Task}, scene.Opening
	if !request.Rules.User {
		instructions, first = instructions[:1], scene.Task
	} else if scene.Last.Wipe {
		first = ""
	}
	var c chat
	if b.useTools {
		c.tools = b.tools
	} else {
		instructions = append(instructions, describeTools(request.Rules))
	}
	b.observed = ""
	c.system = strings.Join(present(instructions...), "\n\n")
	c.opening = cmp.Or(strings.Join(present(first, past), "\n\n"), "(no message)") + b.news(request)
	return c
}

const howToCall = `To call a tool, reply with only one JSON object: {"name": TOOL, "arguments": {…}}.`

// describeTools lists a ride's tools for an agent that is offered none.
func describeTools(rules *ride.Ride) string {
	var text strings.Builder
	text.WriteString("Tools:\n")
	for _, spec := range rules.Tools() {
		fmt.Fprintf(&text, "- %s: %s\n  Arguments: %s\n", spec.Type, spec.Description, compact(spec.Schema))
	}
	if rules.User {
		return text.String() + howToCall + " Any other reply goes to the user."
	}
	return text.String() + howToCall + " Any other reply is your final answer."
}

// news is the observation, if the ride has one and it has changed.
func (b *bareFraming) news(request run.Request) string {
	seen := string(request.Scene.Observation)
	if !request.Rules.Observes || seen == b.observed {
		return ""
	}
	b.observed = seen
	return "\n\nObservation: " + seen
}

func (b *bareFraming) result(request run.Request, byCall bool) result {
	last := request.Scene.Last
	text := last.Text()
	if action, err := ride.RecordedAction(last.Action); err == nil && !byCall {
		if _, said := request.Rules.Said(action); !said {
			// It would otherwise read as the user's words.
			text = "The result of " + action.Name() + ":\n" + text
		}
	}
	return result{text + b.news(request), last.Status != 0}
}

// action leaves an unknown tool or bad arguments for the ride to answer, as an
// API would.
func (b *bareFraming) action(request run.Request, c call) (ride.Action, error) {
	name := cmp.Or(b.ownNames[c.name], b.ownNames[c.toolName()], c.name)
	switch {
	case c.cutOff:
		return ride.Action{}, errUnreadableArguments
	case name == "" || name == request.Rules.Prose.Type:
		return ride.Action{}, errors.New("there is no such tool")
	case c.arguments == nil:
		return request.Rules.Call(name, []byte(cmp.Or(textAt(c.written), string(c.written))))
	}
	return request.Rules.Call(name, c.arguments)
}

func (b *bareFraming) interpret(request run.Request, answer *Answer) (ride.Action, bool) {
	return interpretTurn(answer, request, !b.useTools)
}

func (b *bareFraming) reminder(run.Request) string {
	if b.useTools {
		return ""
	}
	return " " + howToCall
}
