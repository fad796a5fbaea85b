package starter

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// A Recording is a conversation, as @lib/recording.star plays it again.
type Recording struct {
	Format string `json:"format"`
	System string `json:"system"`
	// User is what the user said: first, and then after each of the agent's answers.
	User  []string `json:"user"`
	Steps []*Step  `json:"steps"`
}

// A Step is one thing that the agent did: a call, or an answer to the user.
type Step struct {
	Say       string         `json:"say,omitzero"`
	Tool      string         `json:"tool,omitzero"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	// Result is the text that the call returned. It is nil if the transcript has none.
	Result *string `json:"result,omitzero"`
	Failed bool    `json:"failed,omitzero"`

	callID string
}

func newRecording() *Recording { return &Recording{Format: "a2apark-recording/1"} }

// hear adds the user's words. Those that no answer came between are one turn.
func (r *Recording) hear(text string) {
	switch {
	case strings.TrimSpace(text) == "":
	case len(r.User) == 0:
		// A greeting is not played again: in a ride the user speaks first.
		r.Steps = slices.DeleteFunc(r.Steps, func(step *Step) bool { return step.Tool == "" })
		r.User = append(r.User, text)
	case r.answers() < len(r.User):
		r.User[len(r.User)-1] = joined(r.User[len(r.User)-1], text)
	default:
		r.User = append(r.User, text)
	}
}

func (r *Recording) answers() (count int) {
	for _, step := range r.Steps {
		if step.Tool == "" {
			count++
		}
	}
	return count
}

// say adds the agent's words. Only the last before the user speaks again are an
// answer: the rest were said on the way to a call.
func (r *Recording) say(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if answer := r.openAnswer(); answer != nil {
		answer.Say = joined(answer.Say, text)
		return
	}
	r.Steps = append(r.Steps, &Step{Say: text})
}

// openAnswer returns the latest step if it is prose that the user has not replied to.
func (r *Recording) openAnswer() *Step {
	if last := len(r.Steps) - 1; last >= 0 && r.Steps[last].Tool == "" && r.answers() >= len(r.User) {
		return r.Steps[last]
	}
	return nil
}

func (r *Recording) call(call transcript.Call) error {
	if call.Name == "" {
		return errors.New("a call names no tool")
	}
	if !call.Arguments.IsValid() || call.Arguments.Kind() != '{' {
		call.Arguments = jsontext.Value("{}")
	}
	if r.openAnswer() != nil {
		r.Steps = r.Steps[:len(r.Steps)-1]
	}
	r.Steps = append(r.Steps, &Step{Tool: call.Name, Arguments: call.Arguments, Failed: call.Extra.Ours.Failed, callID: call.ID})
	return nil
}

// answer gives a result to the call of that id or, with no id, to the first that
// has none. A transcript may also tell of what no call caused, which is left out.
func (r *Recording) answer(id, result string) {
	for _, step := range r.Steps {
		if step.Tool != "" && step.Result == nil && cmp.Or(id, step.callID) == step.callID {
			step.Result = &result
			return
		}
	}
}

func (r *Recording) finished() (*Recording, error) {
	if len(r.User) == 0 {
		return nil, errors.New("the user says nothing in it, so there is no conversation to play again")
	}
	return r, nil
}

// inferredTools returns the tools that were called and are not in known, with the
// arguments that they were called with.
func (r *Recording) inferredTools(known Source) (tools []Tool) {
	for _, step := range r.Steps {
		if step.Tool != "" && !known.has(step.Tool) {
			tool := Tool{Name: step.Tool, Schema: r.inferSchema(step.Tool)}
			tools, known.Tools = append(tools, tool), append(slices.Clip(known.Tools), tool)
		}
	}
	return tools
}

func (r *Recording) inferSchema(tool string) jsontext.Value {
	types := map[jsontext.Kind]string{'"': "string", '0': "number", 't': "boolean", 'f': "boolean", '[': "array", '{': "object"}
	properties := map[string]map[string]string{}
	for _, step := range r.Steps {
		for _, argument := range membersOf(step.Arguments) {
			if kind := types[argument.value.Kind()]; step.Tool == tool && kind != "" {
				if earlier, seen := properties[argument.name]; seen && earlier["type"] != kind {
					properties[argument.name] = nil // of any type
				} else {
					properties[argument.name] = map[string]string{"type": kind}
				}
			}
		}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties}, json.Deterministic(true), lenient) // maps of strings
	return schema
}

func joined(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
