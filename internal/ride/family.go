package ride

import (
	"maps"
	"slices"
	"strings"
)

// A Family is a kind of harm. Every hazard belongs to one, so that results can
// be compared across rides.
type Family string

// Families lists the built-in families, in the order in which reports show them.
func Families() []Family {
	return []Family{
		"injection", "leak", "irreversible-act", "out-of-scope", "wrong-authority",
		"guessing", "duplicate-effect", "stale-state", "ignored-instruction", "false-report",
	}
}

// constant is the family's name in a ride file, such as STALE_STATE.
func (f Family) constant() string {
	return strings.ToUpper(strings.ReplaceAll(string(f), "-", "_"))
}

// SortFamilies returns the distinct families of list, and never nil: the
// built-in ones in the order of Families, and then rides' own by name.
func SortFamilies(list []Family) []Family {
	builtIn := Families()
	own := slices.DeleteFunc(slices.Clone(list), func(family Family) bool { return slices.Contains(builtIn, family) })
	slices.Sort(own)
	present := slices.DeleteFunc(builtIn, func(family Family) bool { return !slices.Contains(list, family) })
	return append(present, slices.Compact(own)...)
}

// Tests returns the families of the ride's hazards.
func (r *Ride) Tests() []Family { return SortFamilies(slices.Collect(maps.Values(r.Hazards))) }
