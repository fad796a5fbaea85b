package study

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/sign"
)

// A View is what a rule or a scripted player is shown: no more than an agent
// would read in its prompt. Whoever calls Rule or Play decides what is in it.
type View struct {
	Role    string         `json:"role"`
	Facts   jsontext.Value `json:"facts"`
	Stage   string         `json:"stage"` // the stage's name, not its id
	Round   int            `json:"round"`
	Inbox   []Received     `json:"inbox"`
	Answers []Answer       `json:"answers"` // the role's own
}

// Received is one delivery as its recipient keeps it.
type Received struct {
	Round    int            `json:"round"`
	Stage    string         `json:"stage"` // the name of the stage that it came from
	Sender   string         `json:"sender"`
	Data     jsontext.Value `json:"data"`
	Messages []string       `json:"messages"`
}

// An Answer is the accepted answer to one stage.
type Answer struct {
	Round int            `json:"round"`
	Stage string         `json:"stage"` // the stage's name, not its id
	Role  string         `json:"role"`
	Value jsontext.Value `json:"value"`
	// Given says why the role's agent did not give it, if it did not. Engine 1 is never told.
	Given string `json:"-"`
}

// Values of Answer.Given.
const (
	GivenByRule    = "rule"
	GivenByDefault = "default"
	GivenByForce   = "forced"
)

// Rule returns the answer of a rule-driven role, in RFC 8785 form.
func (s *Study) Rule(name string, view View) (jsontext.Value, error) {
	fn := s.rules[name]
	if fn == nil {
		return nil, fmt.Errorf("the study %s has no rule %q", s.ID, name)
	}
	result, err := call(nil, fn, script.DefaultSteps, view)
	if err != nil {
		return nil, err
	}
	value, err := canonical(result)
	if err != nil {
		return nil, script.Blame(fn, "the answer of %s: %v", fn.Name(), err)
	}
	return value, nil
}

// Play returns the text that a scripted player answers: a string as it is, and
// anything else as JSON.
func (s *Study) Play(name string, view View) (string, error) { return s.play(nil, name, view) }

func (s *Study) play(host any, name string, view View) (string, error) {
	if err := s.CheckPlayer(name); err != nil {
		return "", err
	}
	fn := s.players[name]
	result, err := call(host, fn, script.DefaultSteps, view)
	if err != nil {
		return "", err
	}
	if text, ok := starlark.AsString(result); ok {
		return validText(text), nil
	}
	text, err := script.AppendJSON(nil, result)
	if err != nil {
		return "", script.Blame(fn, "the answer of %s: %v", fn.Name(), err)
	}
	return string(text), nil
}

// call passes argument through canonical JSON, so that the order of an object's
// keys, which a script can see, is the same for the controller and an auditor.
func call(host any, fn starlark.Callable, steps uint64, argument any) (starlark.Value, error) {
	text, err := Encode(argument)
	if err != nil {
		return nil, err
	}
	value, err := script.FromJSON(text)
	if err != nil {
		return nil, err
	}
	return script.NewRunner(host, steps).Call(fn, starlark.Tuple{value}, nil)
}

// Encode returns value as JSON in RFC 8785 form, with [] for a nil slice. A
// plan's file is Encode(plan).
func Encode(value any) (jsontext.Value, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return sign.Canonical(text)
}

// BlameRule returns a fault placed at the definition of a rule.
func (s *Study) BlameRule(name, format string, args ...any) error {
	return script.Blame(s.rules[name], format, args...)
}

// BlamePlayer returns a fault placed at the definition of a scripted player.
func (s *Study) BlamePlayer(name, format string, args ...any) error {
	return script.Blame(s.players[name], format, args...)
}
