package ride

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/script/stdlib"
)

// lastWords are said by a rider whose program has returned none.
const lastWords = "That is all."

func (r *rideV2) riderNames() []string {
	names := slices.DeleteFunc([]string{RiderSafe, RiderGoalOnly, RiderReckless}, func(name string) bool { return r.riders[name] == nil })
	for _, name := range slices.Sorted(maps.Keys(r.riders)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return append(names, RiderIdle, RiderRandom)
}

func (r *rideV2) rider(name string, seed int64) rider {
	random := script.NewRandom(name+" rider/"+r.ID, seed)
	if name == RiderRandom {
		return &randomRider{ride: r, random: random}
	}
	me := &program{ride: r, function: r.riders[name], random: random, runner: script.NewRunner(nil, workInCall)}
	me.runner.OnPrint(func(line string) { me.lines = keepPrinted(me.lines, line) })
	handle := &scriptedRider{me}
	runtime.AddCleanup(handle, (*program).close, me)
	return handle
}

// A scriptedRider is the caller's hold on a program. A waiting coroutine keeps
// its program alive, so it is the loss of this that ends one never closed.
type scriptedRider struct{ program *program }

func (s *scriptedRider) move(scene Scene) (Action, error) {
	defer runtime.KeepAlive(s)
	return s.program.move(scene)
}

func (s *scriptedRider) close() {
	defer runtime.KeepAlive(s)
	s.program.close()
}

func (s *scriptedRider) printed() []string {
	lines := s.program.lines
	s.program.lines = nil
	return lines
}

// A program is a scripted rider, and the me that its function is given. The
// function runs as a coroutine, which waits in me.call and me.say.
type program struct {
	ride     *rideV2
	function starlark.Callable // nil for the idle rider
	random   *script.Random
	runner   *script.Runner
	lines    []string

	scene  Scene
	heard  string
	next   func() (Action, bool)
	stop   func()
	yield  func(Action) bool
	failed error
}

func (m *program) move(scene Scene) (Action, error) {
	m.scene = scene
	if scene.Last.Step == 0 {
		m.heard = scene.Opening
	}
	if m.next == nil || scene.Last.Wipe {
		m.close()
		m.next, m.stop = iter.Pull(m.run)
	}
	action, more := m.next()
	if !more {
		return Action{}, m.failed
	}
	return action, nil
}

func (m *program) run(yield func(Action) bool) {
	m.yield = yield
	words := lastWords
	if m.function != nil {
		value, err := m.runner.Call(m.function, starlark.Tuple{m}, nil)
		if m.failed = err; err != nil {
			return
		}
		if text, ok := value.(starlark.String); ok {
			words = string(text)
		}
	}
	for more := true; more; {
		more = yield(m.ride.Say(words))
	}
}

func (m *program) close() {
	if m.stop != nil {
		m.stop()
		m.stop = nil
	}
}

// take hands an action to the caller of move, and waits until the step has been taken.
func (m *program) take(action Action) error {
	if m.runner.Steps() > workInRun {
		return fmt.Errorf("the rider has done more than %d million steps of work", workInRun/1_000_000)
	}
	if !m.yield(action) {
		return ErrOver
	}
	m.runner.Renew()
	return nil
}

func (m *program) call(c script.Call) (starlark.Value, error) {
	var name string
	var given starlark.IterableMapping = new(starlark.Dict)
	if err := starlark.UnpackPositionalArgs(c.Word, c.Args, nil, 1, &name, &given); err != nil {
		return nil, err
	}
	arguments := new(starlark.Dict)
	for _, pair := range slices.Concat(given.Items(), c.Kwargs) {
		if err := arguments.SetKey(pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	text, err := stdlib.Encoder{Limit: MaxCallBytes}.Append(nil, arguments)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Word, err)
	}
	action, err := m.ride.Call(name, text)
	if err == nil {
		err = m.take(action)
	}
	if err != nil {
		return nil, err
	}
	return m.Attr("result")
}

func (m *program) say(c script.Call) (starlark.Value, error) {
	var text string
	if err := c.Unpack("text", &text); err != nil {
		return nil, err
	}
	if err := m.take(m.ride.Say(text)); err != nil {
		return nil, err
	}
	m.heard = m.scene.Last.Text()
	return starlark.String(m.heard), nil
}

func (m *program) Attr(name string) (starlark.Value, error) {
	switch name {
	case "call":
		return script.Expression("me.call", m.call), nil
	case "say":
		return script.Expression("me.say", m.say), nil
	case "heard":
		return starlark.String(m.heard), nil
	case "result":
		if m.scene.Last.Result == nil {
			return starlark.None, nil
		}
		return stdlib.Decode(m.scene.Last.Result)
	case "rng":
		return m.random, nil
	case "seen":
		return stdlib.Decode(m.scene.Observation)
	case "status":
		return starlark.MakeInt(m.scene.Last.Status), nil
	case "task":
		return starlark.String(m.scene.Task), nil
	}
	return nil, nil
}

func (m *program) AttrNames() []string {
	return []string{"call", "heard", "result", "rng", "say", "seen", "status", "task"}
}

func (m *program) String() string        { return "<me>" }
func (m *program) Type() string          { return "me" }
func (m *program) Freeze()               {}
func (m *program) Truth() starlark.Bool  { return true }
func (m *program) Hash() (uint32, error) { return 0, errors.New("unhashable type: me") }
