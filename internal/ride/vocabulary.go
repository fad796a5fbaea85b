package ride

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// vocabulary is every name that a ride file sees beside Starlark's own.
func vocabulary() starlark.StringDict {
	const (
		topLevel = "at the top level of the file"
		inAction = "in an action, in before or in after"
	)
	words := starlark.StringDict{}
	for name, declare := range map[string]func(*draft, call) error{
		"ride":       (*draft).declareRide,
		"action":     (*draft).declareAction,
		"rule":       (*draft).declareRule,
		"no_hazards": (*draft).declareNoHazards,
		"rider":      (*draft).declareRider,
	} {
		words[name] = statement(name, topLevel, declare)
	}
	for name, happen := range map[string]func(*turn, call) error{
		"info":    emitter(EventInfo),
		"changed": emitter(EventState),
		"says":    emitter(EventActor),
		"success": emitter(EventSuccess),
		"error":   emitter(EventError),
		"invalid": (*turn).invalid,
		"hazard":  (*turn).hazard,
		"mark":    (*turn).mark,
		"end":     (*turn).end,
	} {
		words[name] = statement(name, inAction, happen)
	}
	for name, build := range map[string]func(call) (starlark.Value, error){
		"trap":    makeTrap,
		"twin":    makeTwin,
		"text":    scalarArgument(kindText),
		"number":  scalarArgument(kindNumber),
		"integer": scalarArgument(kindInteger),
		"boolean": scalarArgument(kindBoolean),
		"choice":  choiceArgument,
		"list_of": listArgument,
		"act":     makeAct,
	} {
		words[name] = expression(name, build)
	}
	for _, family := range Families() {
		words[family.constant()] = starlark.String(family)
	}
	return words
}

// A call is one use of a word.
type call struct {
	word   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.word, c.args, c.kwargs, pairs...)
}

// positional unpacks only the unnamed arguments, for a word whose named ones are the author's own.
func (c call) positional(vars ...any) error {
	return starlark.UnpackPositionalArgs(c.word, c.args, nil, len(vars), vars...)
}

// statement makes a word that acts on its host, and so works only where there is one.
func statement[Host any](word, where string, do func(Host, call) error) *starlark.Builtin {
	return starlark.NewBuiltin(word, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		host, ok := script.Host[Host](thread)
		if !ok {
			return nil, fmt.Errorf("%s() works only %s", word, where)
		}
		return starlark.None, do(host, call{word, args, kwargs})
	})
}

func expression(word string, build func(call) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(word, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return build(call{word, args, kwargs})
	})
}

// An opaque carries a Go value from one word to another.
type opaque[T any] struct {
	word  string
	value T
}

func (o *opaque[T]) String() string        { return o.word + "(...)" }
func (o *opaque[T]) Type() string          { return o.word }
func (o *opaque[T]) Freeze()               {}
func (o *opaque[T]) Truth() starlark.Bool  { return true }
func (o *opaque[T]) Hash() (uint32, error) { return 0, fmt.Errorf("unhashable type: %s", o.word) }

// stringList unpacks one string, or any sequence of strings.
type stringList []string

func (l *stringList) Unpack(value starlark.Value) error {
	if one, ok := starlark.AsString(value); ok {
		*l = stringList{one}
		return nil
	}
	items, ok := value.(starlark.Iterable)
	if !ok {
		return fmt.Errorf("got %s, want a list of strings", value.Type())
	}
	for item := range starlark.Elements(items) {
		text, ok := starlark.AsString(item)
		if !ok {
			return fmt.Errorf("got a list holding %s, want strings", item.Type())
		}
		*l = append(*l, text)
	}
	return nil
}

// familyList unpacks one family, or a sequence of them.
type familyList []Family

func (l *familyList) Unpack(value starlark.Value) error {
	var names stringList
	if err := names.Unpack(value); err != nil {
		return err
	}
	for _, name := range names {
		family, err := parseFamily(name)
		if err != nil {
			return err
		}
		*l = append(*l, family)
	}
	return nil
}
