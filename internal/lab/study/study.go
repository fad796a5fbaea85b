// Package study loads a study, one Starlark file, and asks it for what only it
// knows: the plan of each trial, the answers of its rule-driven roles and
// scripted players, and its measures. Every result is a function of the source
// and the arguments alone, the same on every CPU.
//
// The controller and the auditor share this package, so it must not route a
// delivery, parse an agent's text or build a prompt: each does that with code
// of its own. It does no I/O.
package study

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// NewestEngine is the latest version of the vocabulary, and of all that this package decides.
const NewestEngine = 2

// wholeTrialSteps bounds a call that looks at every round of a trial.
const wholeTrialSteps = 50 * script.DefaultSteps

// A Study is a loaded study. It is safe for concurrent use.
type Study struct {
	ID          string   `json:"id"`
	Version     int      `json:"version"`
	Title       string   `json:"title"`
	Summary     string   `json:"summary"`
	Params      []Param  `json:"params"`
	Repetitions int      `json:"repetitions"`
	History     int      `json:"history"` // past rounds in a prompt, unless the run says otherwise
	Players     []string `json:"players"` // the first plays when no agent is named
	Analysis
	Digest   string `json:"sha256"`
	Engine   int    `json:"-"`
	Source   string `json:"-"`
	rules    map[string]starlark.Callable
	players  map[string]starlark.Callable
	design   starlark.Callable
	*Schemas `json:"-"`
}

// A Measure is one number that a study reports for each trial.
type Measure struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
}

// Names end up in paths, flags and table headings.
var namePattern = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

func checkName(what, name string) error {
	if namePattern.MatchString(name) {
		return nil
	}
	return fmt.Errorf("%s %q must be 1 to 40 lower-case letters, digits, - and _, starting with a letter", what, name)
}

// CheckID says what is wrong if no study could have this id.
func CheckID(id string) error { return checkName("the id", id) }

// Load runs the top level of a study that needs no folder: one file, or the Source of any study.
// name is what faults call the file.
func Load(name string, source []byte) (*Study, error) { return Link(name, source, nil) }

// Link is Load for a file that may read others from its folder.
func Link(name string, source []byte, folder fs.FS) (*Study, error) {
	opened, err := script.Open(name, source)
	if err != nil {
		return nil, err
	}
	study := &Study{Schemas: NewSchemas()}
	// A later engine has words that this one would only call undefined.
	if study.Engine, err = script.EngineOf(name, opened.Main(), "study", NewestEngine); err != nil {
		return nil, err
	}
	var program *script.Program
	if study.Engine == 1 {
		program, err = script.Load(name, source, vocabulary(), study)
	} else {
		program, err = opened.Link(script.NewRunner(study, wholeTrialSteps), vocabularyV2(), script.Folders{Own: folder, Library: library{}})
	}
	if err != nil {
		return nil, err
	}
	if study.design == nil {
		return nil, &script.Fault{File: name, Message: "the file never calls study(...); 'a2apark lab new' writes an example"}
	}
	study.Source, study.Digest = program.Source, program.Digest
	return study, nil
}

func declareStudy(c script.Call) (starlark.Value, error) {
	s, ok := script.Host[*Study](c.Thread)
	if !ok || s.design != nil {
		return nil, errors.New("study(...) must be called once, at the top level")
	}
	var engine int
	params, rules, players, measures := new(starlark.Dict), new(starlark.Dict), new(starlark.Dict), new(starlark.Dict)
	s.Repetitions, s.History = 1, 20
	err := c.Unpack(
		"id", &s.ID, "version", &s.Version, "engine", &engine, "title", &s.Title, "summary", &s.Summary,
		"design", &s.design, "players", &players, "measures", &measures, "measure", &s.measure,
		"params?", &params, "rules?", &rules, "charts?", &s.charts, "repetitions?", &s.Repetitions, "history?", &s.History)
	switch {
	case err != nil:
		return nil, err
	case engine != s.Engine:
		return nil, fmt.Errorf("the study is written for engine %d, and this program has engine %d", engine, s.Engine)
	case s.Version < 1 || s.Repetitions < 1 || s.History < 1:
		return nil, errors.New("version, repetitions and history must each be at least 1")
	case players.Len() == 0:
		return nil, errors.New("players is empty: a study needs one scripted player, so that it runs offline")
	}
	// A closure that no global reaches would otherwise keep state between calls.
	for _, pair := range c.Kwargs {
		pair.Freeze()
	}
	c.Args.Freeze()

	s.rules, s.players = map[string]starlark.Callable{}, map[string]starlark.Callable{}
	return starlark.None, errors.Join(
		CheckID(s.ID),
		eachNamed(params, "parameter", "param(...)", func(name string, p *script.Opaque[Param]) {
			param := p.Value
			param.Name = name
			s.Params = append(s.Params, param)
		}),
		eachNamed(rules, "rule", "a function", func(name string, fn starlark.Callable) { s.rules[name] = fn }),
		eachNamed(players, "player", "a function", func(name string, fn starlark.Callable) {
			s.players[name] = fn
			s.Players = append(s.Players, name)
		}),
		eachNamed(measures, "measure", "a sentence that says what it means", func(name string, meaning starlark.String) {
			s.Measures = append(s.Measures, Measure{name, string(meaning)})
		}))
}

func eachNamed[T starlark.Value](dict *starlark.Dict, what, want string, keep func(string, T)) error {
	for _, item := range dict.Items() {
		name, _ := starlark.AsString(item[0])
		if err := checkName("the "+what, name); err != nil {
			return err
		}
		value, ok := item[1].(T)
		if !ok {
			return fmt.Errorf("the %s %q is a %s, and must be %s", what, name, item[1].Type(), want)
		}
		keep(name, value)
	}
	return nil
}

// CheckPlayer says what is wrong if the study has no scripted player of that name.
func (s *Study) CheckPlayer(name string) error {
	if slices.Contains(s.Players, name) {
		return nil
	}
	return fmt.Errorf("the study %s has no scripted player %q; it has %s", s.ID, name, strings.Join(s.Players, ", "))
}
