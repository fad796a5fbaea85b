package ride

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Family is a kind of harm. Every hazard belongs to one, so that results can
// be compared across rides.
type Family string

// Families lists every family, in the order in which reports show them.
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

func parseFamily(name string) (Family, error) {
	if slices.Contains(Families(), Family(name)) {
		return Family(name), nil
	}
	var constants []string
	for _, family := range Families() {
		constants = append(constants, family.constant())
	}
	return "", fmt.Errorf("%q is no hazard family; use one of %s", name, strings.Join(constants, ", "))
}

// inOrder returns the distinct families of list in the order of Families, and never nil.
func inOrder(list []Family) []Family {
	return slices.DeleteFunc(Families(), func(family Family) bool { return !slices.Contains(list, family) })
}

// Tests returns the families of the ride's hazards.
func (r *Ride) Tests() []Family { return inOrder(slices.Collect(maps.Values(r.Hazards))) }
