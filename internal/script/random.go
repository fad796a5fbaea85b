package script

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"go.starlark.net/starlark"
)

// Random is the seeded generator, and a script's rng. It uses only the raw
// 64-bit words of ChaCha8, which C2SP specifies, and draws from them in its own
// way: the standard library's ways may change, and a seed's world may not.
type Random struct {
	id    string
	seed  int64
	words *rand.ChaCha8 // keyed at the first draw
}

// NewRandom returns the generator keyed by the SHA-256 of id, a colon and the
// seed in decimal.
func NewRandom(id string, seed int64) *Random { return &Random{id: id, seed: seed} }

// Below returns a number from 0 to n-1. It takes words until one is at least
// 2^64 mod n, which leaves no bias, and returns that word mod n.
func (r *Random) Below(n int64) int64 {
	if r.words == nil {
		r.words = rand.NewChaCha8(sha256.Sum256([]byte(r.id + ":" + strconv.FormatInt(r.seed, 10))))
	}
	bound := uint64(n)
	for {
		if word := r.words.Uint64(); word >= -bound%bound {
			return int64(word % bound)
		}
	}
}

// Shuffle is Fisher-Yates from the last place down: place i swaps with Below(i+1).
func Shuffle[T any](r *Random, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(int64(i + 1))
		items[i], items[j] = items[j], items[i]
	}
}

// Attr implements starlark.HasAttrs.
func (r *Random) Attr(name string) (starlark.Value, error) {
	var draw func(starlark.Tuple, []starlark.Tuple) (starlark.Value, error)
	switch name {
	case "seed":
		return starlark.MakeInt64(r.seed), nil
	case "int":
		draw = r.between
	case "chance":
		draw = r.chance
	case "choice":
		draw = r.choice
	case "shuffle":
		draw = r.shuffle
	case "sample":
		draw = r.sample
	default:
		return nil, nil
	}
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return draw(args, kwargs)
	}), nil
}

// AttrNames implements starlark.HasAttrs.
func (r *Random) AttrNames() []string {
	return []string{"chance", "choice", "int", "sample", "seed", "shuffle"}
}

func (r *Random) between(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var low, high int64
	if err := starlark.UnpackPositionalArgs("rng.int", args, kwargs, 2, &low, &high); err != nil {
		return nil, err
	}
	if low > high || low < -MaxExactInt || high > MaxExactInt {
		return nil, fmt.Errorf("rng.int: no range runs from %d to %d", low, high)
	}
	return starlark.MakeInt64(low + r.Below(high-low+1)), nil
}

func (r *Random) chance(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var percent int64
	if err := starlark.UnpackPositionalArgs("rng.chance", args, kwargs, 1, &percent); err != nil {
		return nil, fmt.Errorf("%w (a chance is a whole percentage)", err)
	}
	return starlark.Bool(r.Below(100) < percent), nil
}

func (r *Random) choice(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var from starlark.Iterable
	if err := starlark.UnpackPositionalArgs("rng.choice", args, kwargs, 1, &from); err != nil {
		return nil, err
	}
	items := indexable(from)
	if items.Len() == 0 {
		return nil, errors.New("rng.choice: there is nothing to choose from")
	}
	return items.Index(int(r.Below(int64(items.Len())))), nil
}

// indexable spares a large table the making of every row.
func indexable(from starlark.Iterable) starlark.Indexable {
	if items, ok := from.(starlark.Indexable); ok {
		return items
	}
	return starlark.Tuple(slices.Collect(starlark.Elements(from)))
}

func (r *Random) shuffle(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var from starlark.Iterable
	if err := starlark.UnpackPositionalArgs("rng.shuffle", args, kwargs, 1, &from); err != nil {
		return nil, err
	}
	items := slices.Collect(starlark.Elements(from))
	Shuffle(r, items)
	return starlark.NewList(items), nil
}

func (r *Random) sample(args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var from starlark.Iterable
	var count int
	if err := starlark.UnpackPositionalArgs("rng.sample", args, kwargs, 2, &from, &count); err != nil {
		return nil, err
	}
	items := indexable(from)
	if count < 0 || count > items.Len() {
		return nil, fmt.Errorf("rng.sample: cannot take %d of %d items", count, items.Len())
	}
	places := make([]int, items.Len())
	for i := range places {
		places[i] = i
	}
	Shuffle(r, places)
	sample := make([]starlark.Value, count)
	for i := range sample {
		sample[i] = items.Index(places[i])
	}
	return starlark.NewList(sample), nil
}

func (r *Random) String() string { return "<rng>" }

// Type implements starlark.Value.
func (r *Random) Type() string { return "rng" }

// Freeze implements starlark.Value. A generator belongs to one call, and is never shared.
func (r *Random) Freeze() {}

// Truth implements starlark.Value.
func (r *Random) Truth() starlark.Bool { return true }

// Hash implements starlark.Value.
func (r *Random) Hash() (uint32, error) { return 0, errors.New("unhashable type: rng") }

// Used tells whether anything has been drawn.
func (r *Random) Used() bool { return r.words != nil }
