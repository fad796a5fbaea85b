package script

import (
	"cmp"
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A Call is one use of a word, which is a built-in function of a vocabulary.
type Call struct {
	Word   string
	Args   starlark.Tuple
	Kwargs []starlark.Tuple
	Thread *starlark.Thread
}

// Unpack reads the arguments as starlark.UnpackArgs does.
func (c Call) Unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.Word, c.Args, c.Kwargs, pairs...)
}

// Positional unpacks only the unnamed arguments, for a word whose named ones are the author's own.
func (c Call) Positional(vars ...any) error {
	return starlark.UnpackPositionalArgs(c.Word, c.Args, nil, len(vars), vars...)
}

// Position returns where the script used the word.
func (c Call) Position() syntax.Position {
	if c.Thread.CallStackDepth() < 2 {
		return syntax.Position{}
	}
	return c.Thread.CallFrame(1).Pos
}

// Charge counts work that the word does in Go against the caller's step limit.
func (c Call) Charge(steps int) { c.Thread.Steps += uint64(steps) }

// Expression makes a word that gives a value.
func Expression(word string, build func(Call) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(word, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return build(Call{word, args, kwargs, thread})
	})
}

// Hosted makes a word that gives a value and needs a host of type H. Elsewhere
// it is a fault, which where completes: "word() works only …".
func Hosted[H any](word, where string, build func(H, Call) (starlark.Value, error)) *starlark.Builtin {
	return Expression(word, func(c Call) (starlark.Value, error) {
		host, ok := Host[H](c.Thread)
		if !ok {
			return nil, fmt.Errorf("%s() works only %s", word, where)
		}
		return build(host, c)
	})
}

// Statement is Hosted for a word that gives None.
func Statement[H any](word, where string, do func(H, Call) error) *starlark.Builtin {
	return Hosted(word, where, func(host H, c Call) (starlark.Value, error) { return starlark.None, do(host, c) })
}

// Maker makes a word that gives an *Opaque[T].
func Maker[T any](word string, build func(Call) (T, error)) *starlark.Builtin {
	return MakerSaying(word, "", build)
}

// MakerSaying is Maker for a frozen vocabulary that has its own complaint about a value used as a key.
func MakerSaying[T any](word, unhashable string, build func(Call) (T, error)) *starlark.Builtin {
	return Expression(word, func(c Call) (starlark.Value, error) {
		value, err := build(c)
		if err != nil {
			return nil, err
		}
		return &Opaque[T]{Word: word, Value: value, At: c.Position(), unhashable: unhashable}, nil
	})
}

// An Opaque carries a Go value from one word to another. It remembers where it
// was made, so that a mistake found only when the parts meet still has a place.
type Opaque[T any] struct {
	Word  string
	Value T
	At    syntax.Position

	unhashable string
}

// Fault returns a Fault placed where the value was made.
func (o *Opaque[T]) Fault(format string, args ...any) error {
	return &Fault{File: o.At.Filename(), Line: int(o.At.Line), Message: fmt.Sprintf(format, args...)}
}

func (o *Opaque[T]) String() string { return o.Word + "(...)" }

// Type implements starlark.Value.
func (o *Opaque[T]) Type() string { return o.Word }

// Freeze implements starlark.Value.
func (o *Opaque[T]) Freeze() {}

// Truth implements starlark.Value.
func (o *Opaque[T]) Truth() starlark.Bool { return true }

// Hash implements starlark.Value.
func (o *Opaque[T]) Hash() (uint32, error) {
	return 0, errors.New(cmp.Or(o.unhashable, "unhashable type: "+o.Word))
}

// Opaques returns the items of a list that should all have been made by word.
func Opaques[T any](list *starlark.List, word string) ([]*Opaque[T], error) {
	var all []*Opaque[T]
	for value := range list.Elements() {
		made, ok := value.(*Opaque[T])
		if !ok {
			return nil, fmt.Errorf("expected a list of %s(...), and found a %s in it", word, value.Type())
		}
		all = append(all, made)
	}
	return all, nil
}

// StringList unpacks one string, or any sequence of strings.
type StringList []string

// Unpack implements starlark.Unpacker.
func (l *StringList) Unpack(value starlark.Value) error {
	if one, ok := starlark.AsString(value); ok {
		*l = StringList{one}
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
