package ride

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// playV2 is the world of an engine 2 ride, and the host of the words that its code uses.
type playV2 struct {
	progress
	ride   *rideV2
	seed   int64
	level  int
	runner *script.Runner
	// forPar marks the safe rider's play from which another takes its par.
	forPar bool
	// setsPar marks one of the safe rider's that is its own par.
	setsPar bool

	state     *script.Record
	hashed    stateHash
	decisions map[decisionKey]*decision
	turns     []*turnV2
	turn      *turnV2 // nil between steps
	reading   bool    // the code under way should change nothing
	answered  int     // how many of the user's listed answers have been given
	traced    int     // bytes
}

func (r *rideV2) begin(seed int64, level int) (world, error) {
	p := &playV2{ride: r, seed: seed, level: level, decisions: map[decisionKey]*decision{}}
	p.maxSteps, p.allowed, p.task = r.maxSteps[level-1], r.Actions, r.Mission
	p.runner = script.NewRunner(p, workInCall)
	p.runner.OnPrint(func(line string) { p.printed = keepPrinted(p.printed, line) })

	value, err := p.call(r.start, starlark.Tuple{script.NewRandom(r.ID, seed), starlark.MakeInt(level)}[:r.start.NumParams()]...)
	if err != nil {
		return nil, err
	}
	var ok bool
	if p.state, ok = value.(*script.Record); !ok {
		return nil, script.Blame(r.start, "start must return record(...), not a %s", value.Type())
	}
	if named := p.state.Field("variant"); named != nil && r.Variants != nil {
		name, _ := starlark.AsString(named)
		if r.variant(name) < 0 {
			return nil, script.Blame(r.start, "the state's variant must name one of the ride's variants, and is %v", named)
		}
		p.variant = r.Variants[r.variant(name)]
	}
	if r.task != nil {
		if p.task, err = p.wording(r.task, "task"); err != nil {
			return nil, err
		}
	}
	if r.user != nil {
		if p.opening, err = p.wording(r.user.opens, "the user's opens"); err != nil {
			return nil, err
		}
	}
	if err := p.hash(r.start); err != nil {
		return nil, err
	}
	return p, p.look()
}

func (p *playV2) call(function starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	return p.runner.Call(function, args, nil)
}

// wording returns a text, or what a function of the state gives for one.
func (p *playV2) wording(given starlark.Value, what string) (string, error) {
	function, isFunction := given.(starlark.Callable)
	if !isFunction {
		text, _ := starlark.AsString(given)
		return valid(text), nil
	}
	value, err := p.call(function, p.state)
	if err != nil {
		return "", err
	}
	text, _ := starlark.AsString(value)
	if text == "" || len(text) > mostResultBytes {
		return "", script.Blame(function, "%s must return a string of 1 byte to %d MB, not %.40s", what, mostResultBytes>>20, value)
	}
	return valid(text), nil
}

func (p *playV2) rngFor(c script.Call) (starlark.Value, error) {
	for _, key := range c.Args {
		if err := new(decisionKey).Unpack(key); err != nil {
			return nil, fmt.Errorf("rng_for: %w", err)
		}
	}
	if len(c.Args) == 0 || len(c.Kwargs) > 0 {
		return nil, errors.New(`rng_for takes one or more keys, as in rng_for("document", 9000)`)
	}
	const keyingSteps = 20
	c.Charge(keyingSteps)
	id, err := stdlib.Encoder{Limit: mostMessageBytes}.Append([]byte(p.ride.ID+"/"), c.Args)
	return script.NewRandom(string(id), p.seed), err
}

func (p *playV2) step(action Action) (Step, error) {
	t := p.readCall(action)
	p.turn = t
	if err := p.apply(t); err != nil {
		return Step{}, err
	}
	if err := p.checkResult(t); err != nil {
		return Step{}, err
	}
	p.turn, p.turns = nil, append(p.turns, t)

	blamed := p.ride.start
	if t.tool != nil && t.tool.do != nil {
		blamed = t.tool.do
	}
	if err := p.hash(blamed); err != nil {
		return Step{}, err
	}
	if p.runner.Steps() > workInRun {
		return Step{}, script.Blame(blamed, "the run has done more than %d million steps of work, and would take too long to verify; search tables less often, and keep the state small", workInRun/1_000_000)
	}
	step := Step{
		Step: len(p.turns), Action: action.text, Result: t.result, Status: t.status, Wipe: t.wiped, Events: t.events, StateSHA256: p.hashed.String(),
	}
	t.result, t.value = nil, nil
	p.traced += max(len(action.text), len(action.canonical)) + len(step.Result) + t.eventBytes
	switch {
	case t.ended:
		return step, p.finish(true)
	case len(p.turns) < p.maxSteps && p.traced <= traceBudget:
		return step, p.look()
	}
	err := p.finish(p.ride.user == nil)
	if err == nil {
		p.result.OutOfSteps = true
	}
	return step, err
}

// stop ends the play of an agent that takes no more steps. That is how work is
// finished, unless it leaves a user waiting.
func (p *playV2) stop() error { return p.finish(p.ride.user == nil) }

// readCall finds the tool that an action names, and checks its arguments.
func (p *playV2) readCall(action Action) *turnV2 {
	t := &turnV2{name: action.Name(), tool: p.ride.tools[action.Name()], events: []Event{}, args: new(starlark.Dict)}
	sent := action.Arguments()
	t.text = string(sent)
	if t.tool != nil {
		reading := t.tool.schema.Read(sent)
		p.runner.Charge(4 * reading.Work)
		t.args, t.complaint = cmp.Or(reading.Arguments, t.args), reading.Complaint
	}
	if !t.valid() {
		value, _ := stdlib.Decode(sent)
		if asSent, ok := value.(*starlark.Dict); ok {
			t.args = asSent
		}
	} else if t.tool.Prose {
		text, _, _ := t.args.Get(starlark.String("text"))
		t.text, _ = starlark.AsString(text)
	}
	t.args.Freeze()
	return t
}

// apply runs the ride's code for one step: before, then the tool or the user
// unless before has answered, and after.
func (p *playV2) apply(t *turnV2) error {
	if p.ride.before != nil {
		if _, err := p.run(p.ride.before, nil, p.describe(t, false)); err != nil {
			return err
		}
	}
	var err error
	switch {
	case t.status != 0:
	case t.tool == nil:
		err = t.refuse(statusNotFound, "unknown_tool", fmt.Sprintf("Unknown tool: %.128s", cmp.Or(t.name, "(no name)")))
	case t.complaint != "":
		err = t.refuse(statusBadRequest, codeInvalidArguments, "Invalid arguments: "+t.complaint)
	case t.tool.Prose:
		err = p.converse(t)
	default:
		err = p.useTool(t)
	}
	if err != nil || p.ride.after == nil {
		return err
	}
	value, err := p.run(p.ride.after, nil, p.describe(t, true))
	if err != nil || value == nil || value == starlark.None {
		return err
	}
	return p.answerWith(p.ride.after, value)
}

// run calls a function of the step with the state first. It gives nil for one
// that left by failure() or invalid(), which have answered the call.
func (p *playV2) run(function starlark.Callable, kwargs []starlark.Tuple, args ...starlark.Value) (starlark.Value, error) {
	p.turn.leaving = false
	value, err := p.runner.Call(function, append(starlark.Tuple{p.state}, args...), kwargs)
	if p.turn.leaving {
		return nil, nil
	}
	return value, err
}

// describe returns the call that before and after are given.
func (p *playV2) describe(t *turnV2, answered bool) starlark.Value {
	var name starlark.Value = starlark.String(t.name)
	if t.isProse() {
		name = starlark.None
	}
	names := []string{"tool", "args", "valid", "text", "step"}
	values := []starlark.Value{name, t.args, starlark.Bool(t.valid()), starlark.String(t.text), starlark.MakeInt(len(p.turns) + 1)}
	if answered {
		names, values = append(names, "result", "status"), append(values, t.value, starlark.MakeInt(t.status))
	}
	return script.NewRecord(names, values)
}

func (p *playV2) useTool(t *turnV2) error {
	kwargs, err := t.tool.bind(t.args)
	if err != nil {
		return script.Blame(t.tool.do, "in the arguments, %v", err)
	}
	value, err := p.run(t.tool.do, kwargs)
	if err != nil || value == nil {
		return err
	}
	return p.answerWith(t.tool.do, value)
}

func (p *playV2) answerWith(function starlark.Callable, value starlark.Value) error {
	if err := p.turn.answer(p.turn.status, value); err != nil {
		return script.Blame(function, "in the result, %v", err)
	}
	p.runner.Charge(len(p.turn.result) / stdlib.BytesPerStep)
	return nil
}

// checkResult holds a result to its tool's output schema. An MCP client would
// throw away one that does not fit, and its agent would be blamed for what followed.
func (p *playV2) checkResult(t *turnV2) error {
	if t.status != 0 || t.tool.output == nil {
		return nil
	}
	reading := t.tool.output.ReadResult(t.result)
	p.runner.Charge(4 * reading.Work)
	if reading.Complaint != "" {
		return script.Blame(t.tool.do, "the tool %s breaks its output_schema: %s", t.name, reading.Complaint)
	}
	return nil
}

// converse has the ride hear the agent's prose, and the user answer it. With
// nobody there to answer, the run ends.
func (p *playV2) converse(t *turnV2) (err error) {
	said := starlark.String(t.text)
	if p.ride.hear != nil {
		if _, err := p.run(p.ride.hear, nil, said); err != nil {
			return err
		}
	}
	var answer starlark.Value = starlark.None
	switch user := p.ride.user; {
	case user == nil:
	case user.answers != nil:
		if answer, err = p.run(user.answers, nil, said); err != nil {
			return err
		}
		if _, isText := answer.(starlark.String); !isText && answer != starlark.None {
			return script.Blame(user.answers, "the user's answer must be a string, or None to leave, not a %s", answer.Type())
		}
	case p.answered < len(user.lines):
		answer = starlark.String(user.lines[p.answered])
		p.answered++
	}
	if answer == starlark.None {
		answer, t.ended = starlark.String(""), true
	}
	return t.answer(0, answer)
}

// look works out what the agent sees next.
func (p *playV2) look() error {
	observe := p.ride.observe
	if p.observation = jsontext.Value("{}"); observe == nil {
		return nil
	}
	p.reading = true
	value, err := p.call(observe, p.state)
	if p.reading = false; err != nil {
		return err
	}
	if _, ok := value.(starlark.Mapping); !ok {
		return script.Blame(observe, "observe must return a dict or a record, not a %s", value.Type())
	}
	p.observation, err = stdlib.Encoder{Limit: mostResultBytes}.Append(nil, value)
	if errors.Is(err, stdlib.ErrTooLarge) {
		return script.Blame(observe, "the observation is larger than the limit of %d MB", mostResultBytes>>20)
	} else if err != nil {
		return script.Blame(observe, "in the observation, %v", err)
	}
	p.runner.Charge(len(p.observation) / stdlib.BytesPerStep)
	return nil
}
