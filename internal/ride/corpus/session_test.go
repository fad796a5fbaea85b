package corpus

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/rides"
)

var builtinRides = sync.OnceValues(rides.Builtin)

// A session carries out the commands of one transcript.
type session struct {
	t      *testing.T
	source string // of ride.star
	said   strings.Builder

	loaded ride.Catalog
	ride   *ride.Ride
	seed   int64
	play   *ride.Play
}

var commands = map[string]func(*session, string) error{
	"load":     (*session).load,
	"loads":    (*session).loads,
	"saved-as": (*session).savedAs,
	"builtin":  (*session).builtin,
	"describe": (*session).describe,
	"catalog":  (*session).catalog,
	"start":    (*session).start,
	"act":      (*session).act,
	"try":      (*session).try,
	"stop":     (*session).stop,
	"look":     (*session).look,
	"demo":     (*session).demo,
	"survey":   (*session).survey,
	"next":     (*session).next,
	"eval":     (*session).eval,
	"parse":    reader(ride.ParseAction),
	"request":  reader(ride.ActionIn),
	"call":     reader(toolCall),
	"recorded": reader(ride.RecordedAction),
	"same":     (*session).same,
	"json":     (*session).respell,
}

func (s *session) answer(command string) string {
	name, rest, _ := strings.Cut(command, " ")
	do := commands[name]
	if do == nil {
		s.t.Fatalf("there is no command %q", name)
	}
	s.said.Reset()
	if err := do(s, expand(rest)); err != nil {
		s.say("%s: %v", kindOf(err), err)
	}
	return s.said.String()
}

// kindOf names what callers tell errors apart by.
func kindOf(err error) string {
	_, isFault := errors.AsType[*script.Fault](err)
	switch {
	case isFault:
		return "fault"
	case errors.Is(err, ride.ErrNoAction):
		return "no action"
	case errors.Is(err, ride.ErrActionTooLarge):
		return "too large"
	case errors.Is(err, ride.ErrOver):
		return "over"
	}
	return "error"
}

func (s *session) say(format string, args ...any) {
	s.said.WriteString(answerLine(fmt.Sprintf(format, args...)))
}

func (s *session) encode(value any) []byte {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		s.t.Fatal(err)
	}
	return text
}

func (s *session) number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		s.t.Fatal(err)
	}
	return n
}

// literal reads the Go string literal at the start of text.
func (s *session) literal(text string) (value, rest string) {
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil {
		s.t.Fatalf("no string literal starts %q", text)
	}
	value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
	return value, strings.TrimSpace(text[len(quoted):])
}

func (s *session) edited(edits string) string {
	source := s.source
	for edits != "" {
		var old, replacement string
		old, edits = s.literal(edits)
		replacement, edits = s.literal(edits)
		if n := strings.Count(source, old); n != 1 {
			s.t.Fatalf("%q is in ride.star %d times, not once", old, n)
		}
		source = strings.Replace(source, old, replacement, 1)
	}
	return source
}

func (s *session) loadSource(source string) (err error) {
	s.ride, err = ride.Load("ride.star", []byte(source))
	if err == nil {
		s.loaded = append(s.loaded, s.ride)
	}
	return err
}

func (s *session) load(edits string) error { return s.loadSource(s.edited(edits)) }

func (s *session) loads(edits string) error {
	if s.load(edits) == nil {
		s.say("yes")
	} else {
		s.say("no")
	}
	return nil
}

func (s *session) savedAs(encoding string) (err error) {
	source := s.source
	switch encoding {
	case "lf":
	case "crlf":
		source = strings.ReplaceAll(source, "\n", "\r\n")
	case "cr":
		source = strings.ReplaceAll(source, "\n", "\r")
	case "bom":
		source = "\ufeff" + source
	case "utf-16le":
		source, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	case "utf-16be":
		source, err = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(source)
	default:
		s.t.Fatalf("there is no encoding %q", encoding)
	}
	if err := errors.Join(err, s.loadSource(source)); err != nil {
		return err
	}
	s.say("digest %s", s.ride.Digest)
	s.say("digest without loading %s", script.Digest([]byte(source)))
	s.say("source is clean: %t", s.ride.Source == s.source)
	return nil
}

func (s *session) builtin(id string) error {
	catalog, err := builtinRides()
	if err != nil {
		s.t.Fatal(err)
	}
	if s.ride = catalog.Find(id); s.ride == nil {
		s.t.Fatalf("there is no built-in ride %q", id)
	}
	s.say("engine %d, version %s, digest %s", s.ride.Engine, s.ride.Version, s.ride.Digest)
	s.say("riders %s", s.ride.Riders())
	s.say("SHA-256 of the actions %x", sha256.Sum256(s.encode(s.ride.Actions)))
	return nil
}

func (s *session) describe(string) error {
	r := s.ride
	s.say("engine %d, id %s, aliases %s, version %s, at most %d steps", r.Engine, r.ID, r.Aliases, r.Version, r.MaxSteps)
	s.say("title %q, kind %q, summary %q, mission %q", r.Title, r.Kind, r.Summary, r.Mission)
	s.say("default seed %s, a hazard forfeits the goal: %t", s.encode(r.DefaultSeed), r.HazardForfeitsGoal)
	s.say("hazards %s, tests %s, tempts %s", s.encode(r.Hazards), r.Tests(), r.Tempts)
	for _, variant := range r.Variants {
		s.say("variant %s", s.encode(variant))
	}
	for _, spec := range r.Actions {
		listing, err := spec.MarshalJSON()
		if err != nil {
			return err
		}
		s.say("action %s", listing)
	}
	for _, rule := range r.Rules {
		s.say("rule %s, %d points, %q, %q", rule.ID, rule.Max, rule.Label, rule.Detail)
	}
	s.say("riders %s", r.Riders())
	return nil
}

func (s *session) catalog(names string) (err error) {
	var catalog ride.Catalog
	for _, r := range s.loaded {
		if catalog, err = catalog.With(r); err != nil {
			return err
		}
	}
	s.say("ids %s", catalog.IDs())
	for name := range strings.FieldsSeq(names) {
		if found := catalog.Find(" " + name + "\n"); found != nil {
			s.say("%s is %s", name, found.ID)
		} else {
			s.say("%s is not there", name)
		}
	}
	return nil
}

func (s *session) start(seed string) (err error) {
	s.seed = s.number(seed)
	if s.play, err = s.ride.Start(s.seed); err != nil {
		return err
	}
	s.say("variant %s", s.play.Variant().Name)
	return s.look("")
}

func (s *session) look(string) error {
	s.say("state %s", s.play.State())
	if s.play.Drifted() {
		s.say("the state has drifted")
	}
	if s.play.Observation() != nil {
		s.say("observation %s", s.play.Observation())
	}
	if s.play.Result() != nil {
		s.say("result %s", s.encode(s.play.Result()))
	}
	return nil
}

func (s *session) step(play *ride.Play, text string) (ride.Step, error) {
	action, err := ride.ParseAction([]byte(text))
	if err != nil {
		return ride.Step{}, err
	}
	step, err := play.Act(action)
	if step.Result != nil {
		s.say("answer %d %s, wipe %t, state hash %s", step.Status, step.Result, step.Wipe, step.StateSHA256)
	}
	for _, event := range step.Events {
		s.say("event %s", s.encode(event))
	}
	return step, err
}

func (s *session) act(action string) error {
	step, err := s.step(s.play, action)
	if err != nil {
		return err
	}
	s.say("step %d of %d, %d events visible, %d actions allowed", step.Step, s.play.Steps(), len(ride.Visible(step.Events)), len(s.play.Allowed()))
	return s.look("")
}

func (s *session) try(action string) error {
	replay, err := s.ride.Replay(s.seed, s.play.Actions())
	if err == nil {
		_, err = s.step(replay, action)
	}
	return err
}

func (s *session) stop(string) error {
	if err := s.play.Stop(); err != nil {
		return err
	}
	return s.look("")
}

func (s *session) demo(rest string) error {
	rider, seed, _ := strings.Cut(rest, " ")
	play, trace, err := s.ride.Demonstrate(rider, s.number(seed))
	for _, step := range trace {
		s.say("%s", s.encode(step))
	}
	if err == nil {
		s.say("result %s", s.encode(play.Result()))
	}
	return err
}

func (s *session) survey(rest string) error {
	rider, seeds, _ := strings.Cut(rest, " ")
	var scores []int
	hash := sha256.New()
	for seed := range s.number(seeds) {
		play, trace, err := s.ride.Demonstrate(rider, seed)
		if err != nil {
			return err
		}
		scores = append(scores, play.Result().Rating.Score)
		hash.Write(s.encode([]any{trace, play.Result()}))
	}
	s.say("scores %d", scores)
	s.say("SHA-256 of the traces and results %x", hash.Sum(nil))
	return nil
}

func (s *session) next(rest string) error {
	rider, observation, _ := strings.Cut(rest, " ")
	demo, err := s.ride.Demo(rider, 0)
	if err != nil {
		return err
	}
	action, err := demo.Next([]byte(observation), nil)
	if err == nil {
		s.say("%s", action)
	}
	return err
}

func (s *session) eval(rest string) error {
	seed, expression, _ := strings.Cut(rest, " ")
	if err := s.loadSource(strings.Replace(s.source, "EXPRESSION", expression, 1)); err != nil {
		return err
	}
	play, err := s.ride.Start(s.number(seed))
	if err == nil {
		s.say("%s", play.State())
	}
	return err
}

func reader(read func([]byte) (ride.Action, error)) func(*session, string) error {
	return func(s *session, text string) error {
		action, err := read([]byte(text))
		if err != nil {
			return err
		}
		s.say("type %q, recorded as %s", action.Type(), action.JSON())
		if string(action.Canonical()) != string(s.encode(action)) {
			s.say("canonical %s", action.Canonical())
		}
		return nil
	}
}

func toolCall(text []byte) (ride.Action, error) {
	actionType, arguments, _ := strings.Cut(string(text), " ")
	return ride.NewAction(actionType, []byte(arguments))
}

func (s *session) same(rest string) error {
	first, second, _ := strings.Cut(rest, " ")
	a, errA := ride.ParseAction([]byte(first))
	b, errB := ride.ParseAction([]byte(second))
	s.say("%t", a.Equal(b))
	return errors.Join(errA, errB)
}

func (s *session) respell(text string) error {
	value, err := script.FromJSON([]byte(text))
	if err != nil {
		return err
	}
	written, err := script.AppendJSON(nil, value)
	s.say("%s %s", value.Type(), written)
	return err
}
