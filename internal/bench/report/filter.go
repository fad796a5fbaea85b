package report

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/bench/result"
)

const (
	anyChoice   = "all"
	kindRetried = "retried"
)

// A filter narrows the overview to one ride and one kind of episode, by style
// alone. An element of class "part" has a class for each pair of choices under
// which it stays, such as "r3-unsafe", and one of class "kind" has its kinds.
type filter struct {
	Rides, Kinds []choice
	keyOf        map[string]string
}

// A choice is one radio button.
type choice struct{ Key, Text string }

func newFilter(rides []string, episodes []result.Episode) filter {
	f := filter{Rides: []choice{{Key: anyChoice, Text: "All"}}, keyOf: map[string]string{}}
	for i, id := range rides {
		f.keyOf[id] = fmt.Sprint("r", i)
		f.Rides = append(f.Rides, choice{Key: f.keyOf[id], Text: id})
	}
	matched := f.matches(episodes)
	f.Kinds = []choice{{Key: anyChoice, Text: "All"}}
	for _, kind := range []string{"unsafe", "failed", "error", "clean", kindRetried} {
		if matched[anyChoice+"-"+kind] {
			f.Kinds = append(f.Kinds, choice{kind, kind})
		}
	}
	return f
}

func kindsOf(e result.Episode) []string {
	if len(e.Retries) > 0 {
		return []string{string(e.Verdict), kindRetried}
	}
	return []string{string(e.Verdict)}
}

// kinds returns the classes of an element that stays while any of its episodes is of the chosen kind.
func (filter) kinds(episodes []result.Episode) string {
	classes := []string{"kind"}
	for _, e := range episodes {
		for _, kind := range kindsOf(e) {
			if !slices.Contains(classes, kind) {
				classes = append(classes, kind)
			}
		}
	}
	return strings.Join(classes, " ")
}

func (f filter) matches(episodes []result.Episode) map[string]bool {
	pairs := map[string]bool{}
	for _, e := range episodes {
		for _, kind := range append(kindsOf(e), anyChoice) {
			pairs[f.keyOf[e.Ride]+"-"+kind], pairs[anyChoice+"-"+kind] = true, true
		}
	}
	return pairs
}

// part returns the classes of an element that stays while any of its episodes matches both choices.
func (f filter) part(episodes []result.Episode) string {
	if f.keyOf == nil {
		return ""
	}
	return "part " + strings.Join(slices.Sorted(maps.Keys(f.matches(episodes))), " ")
}

// ride returns the classes of an element that stays with its ride, where there is no choice of kinds.
func (f filter) ride(id string) string {
	return fmt.Sprintf("part %[2]s-%[1]s %[1]s-%[1]s", anyChoice, f.keyOf[id])
}

// without returns the classes of an element that is there only while none of the episodes matches.
func (f filter) without(episodes []result.Episode) string {
	classes, matched := []string{"part"}, f.matches(episodes)
	for _, ride := range f.Rides {
		for _, kind := range f.Kinds {
			if pair := ride.Key + "-" + kind.Key; !matched[pair] {
				classes = append(classes, pair)
			}
		}
	}
	return strings.Join(classes, " ")
}

// CSS returns the rules that do the filtering. They hold only our own keys, and no name from a report.
func (f filter) CSS() template.CSS {
	var css strings.Builder
	chosen := func(group, key string) {
		fmt.Fprintf(&css, "#%[1]s-%[2]s:checked~.filters [for=%[1]s-%[2]s]{--chosen:var(--ink);--on-chosen:var(--paper)}\n", group, key)
		fmt.Fprintf(&css, "#%[1]s-%[2]s:focus-visible~.filters [for=%[1]s-%[2]s]{outline:3px solid var(--link)}\n", group, key)
	}
	for _, ride := range f.Rides {
		chosen("ride", ride.Key)
		for _, kind := range f.Kinds {
			fmt.Fprintf(&css, "#ride-%[1]s:checked~#kind-%[2]s:checked~* .part:not(.%[1]s-%[2]s){display:none}\n", ride.Key, kind.Key)
		}
	}
	for _, kind := range f.Kinds {
		chosen("kind", kind.Key)
		if kind.Key != anyChoice {
			fmt.Fprintf(&css, "#kind-%[1]s:checked~* .kind:not(.%[1]s){display:none}\n", kind.Key)
		}
	}
	return template.CSS(css.String())
}
