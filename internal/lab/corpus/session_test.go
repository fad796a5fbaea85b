//go:build !race

package corpus

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/lab/trial"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/studies"
)

// A session carries out the commands of one transcript.
type session struct {
	t      *testing.T
	source string
	study  *study.Study
	queued map[string][]string // by role
	answer []string
}

// foreignWords follow the engine's own. They are a library's, which no record
// depends on, or advice about a flag, which the command's own tests pin.
var foreignWords = regexp.MustCompile(`(?s)((?:is not JSON|JSON Schema|fit the schema(?: of the stage \w+)?): |is given twice).*`)

func (s *session) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		// An editor may strip the space from the end of a line.
		if line == "" || strings.HasSuffix(line, " ") {
			line += "¶"
		}
		s.answer = append(s.answer, line)
	}
}

func (s *session) do(command string) []string {
	s.answer = nil
	verb, rest, _ := strings.Cut(command, " ")
	if err := s.dispatch(verb, rest); err != nil {
		s.say("error: %s", foreignWords.ReplaceAllString(err.Error(), "$1…"))
	}
	return s.answer
}

func (s *session) dispatch(verb, rest string) (err error) {
	first, others, _ := strings.Cut(rest, " ")
	switch verb {
	case "load":
		return s.load(literals(rest)...)
	case "try":
		return s.try(literals(rest))
	case "builtin":
		source, _ := studies.Source(rest)
		s.study, err = study.Load(rest+".star", source)
	case "describe":
		d := s.study
		s.say("%s, version %d, %s\n%q %q\nrepetitions %d, history %d, players %q", d.ID, d.Version, d.Digest, d.Title, d.Summary, d.Repetitions, d.History, d.Players)
		s.say("%s\n%s", must.Get(study.Encode(d.Params)), must.Get(study.Encode(d.Measures)))
	case "eval":
		return s.eval(must.Get(strconv.ParseInt(first, 10, 64)), others)
	case "trials":
		return s.trials(must.Get(strconv.Atoi(first)), literals(others))
	case "player":
		return s.study.CheckPlayer(rest)
	case "forged":
		return s.forged(rest)
	case "answer":
		if s.queued == nil {
			s.queued = map[string][]string{}
		}
		s.queued[first] = append(s.queued[first], literals(others)...)
	case "run":
		return s.run(first, others)
	default:
		s.t.Fatalf("%q is not a command", verb)
	}
	return err
}

func literals(text string) (all []string) {
	for text != "" {
		quoted := must.Get(strconv.QuotedPrefix(text))
		all, text = append(all, must.Get(strconv.Unquote(quoted))), strings.TrimSpace(text[len(quoted):])
	}
	return all
}

func (s *session) load(edits ...string) (err error) {
	source := s.source
	for ; len(edits) > 0; edits = edits[2:] {
		if !strings.Contains(source, edits[0]) {
			s.t.Fatalf("the study has no %q", edits[0])
		}
		source = strings.Replace(source, edits[0], edits[1], 1)
	}
	s.study, err = study.Load("study.star", []byte(source))
	return err
}

func (s *session) try(edits []string) error {
	if err := s.load(edits...); err != nil {
		return err
	}
	design, err := trial.NewDesign(trial.Request{Study: s.study})
	if err != nil {
		return err
	}
	if _, err := design.Forecast(); err != nil {
		return err
	}
	s.say("ok")
	return nil
}

func (s *session) eval(seed int64, expression string) error {
	if err := s.load("EXPRESSION", expression); err != nil {
		return err
	}
	for _, planned := range must.Get(s.study.Trials(must.Get(s.study.Settings(nil)), s.study.Repetitions)) {
		plan, err := s.study.Plan(planned, seed)
		if err != nil {
			return err
		}
		s.say("%s", plan.Roles[0].Facts)
	}
	return nil
}

func (s *session) trials(repetitions int, sets []string) error {
	settings, err := s.study.Settings(sets)
	if err != nil {
		return err
	}
	trials, err := s.study.Trials(settings, repetitions)
	for i, planned := range trials {
		if i < 8 || i == len(trials)-1 {
			s.say("%s", must.Get(study.Encode(planned)))
		}
	}
	return err
}

func (s *session) forged(what string) (err error) {
	switch what {
	case "rule":
		_, err = s.study.Rule("forged", study.View{})
	case "trial":
		_, err = s.study.Plan(study.Trial{ID: "forged"}, 1)
	case "settings":
		_, err = s.study.Trials(nil, 1)
	}
	return err
}
