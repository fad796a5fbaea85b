package trial

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/setting"
)

var castForm = regexp.MustCompile(`(?s)^\s*([A-Za-z0-9][\w.-]{0,39})\s*=(.*)$`)

// casts holds each cast's [ROLE=]SPEC values, and the names in the order given.
type casts struct {
	names  []any
	values map[string][]string
}

func parseCasts(values []string) (casts, error) {
	c := casts{values: map[string][]string{}}
	for _, value := range values {
		found := castForm.FindStringSubmatch(value)
		if found == nil {
			return c, setting.Errorf("%s takes NAME=[ROLE=]SPEC, as in small=openai:MODEL; NAME is up to 40 letters, digits, dots and hyphens", setting.Name("cast"))
		}
		name := strings.ToLower(found[1])
		if c.values[name] == nil {
			c.names = append(c.names, name)
		}
		c.values[name] = append(c.values[name], found[2])
	}
	return c, nil
}

// addFactor makes the casts the levels of a factor.
func (c casts) addFactor(s *study.Study, settings map[string][]any) error {
	switch {
	case len(c.names) == 0:
		return nil
	case settings[study.CastFactor] != nil:
		return setting.Errorf("%s: the study %s has a parameter of its own named %s; rename it", setting.Name("cast"), s.ID, study.CastFactor)
	}
	settings[study.CastFactor] = c.names
	return nil
}

// seat returns the spec for each seat: its cast's own, or else the one in common, which may be "".
func (c casts) seat(s *study.Study, common map[string]string) (map[string]string, error) {
	if len(c.names) == 0 {
		return common, nil
	}
	roles, specs := slices.Sorted(maps.Keys(common)), map[string]string{}
	for _, name := range c.names {
		name := name.(string)
		if slices.Contains(roles, name) {
			return nil, setting.Errorf("%s: %s is a role; put the cast's own name first, as in NAME=%[2]s=SPEC", setting.Name("cast"), name)
		}
		own, err := assign(s, "cast", roles, c.values[name])
		if err != nil {
			return nil, err
		}
		for _, role := range roles {
			specs[name+"/"+role] = cmp.Or(own[role], common[role])
		}
	}
	return specs, nil
}

// reseat returns the specs that a resume gives, by seat. specs are those in force.
func (r *run) reseat(change Change, specs map[string]string) (map[string]string, error) {
	given, err := parseCasts(change.Casts)
	if err != nil {
		return nil, err
	}
	frozen, byRole := casts{values: given.values}, map[string][]string{}
	for _, seat := range slices.Sorted(maps.Keys(specs)) {
		if name, _, ok := strings.Cut(seat, "/"); ok && !slices.Contains(frozen.names, any(name)) {
			frozen.names = append(frozen.names, name)
		}
		byRole[cast.RoleOf(seat)] = append(byRole[cast.RoleOf(seat)], specs[seat])
	}
	for _, name := range given.names {
		if !slices.Contains(frozen.names, name) {
			return nil, setting.Errorf("%s: the run has no cast named %s, and a new one needs a new run", setting.Name("cast"), name)
		}
	}
	roles := slices.Sorted(maps.Keys(byRole))
	common, err := assign(r.study, "agent", roles, change.Agents)
	if err != nil {
		return nil, err
	}
	for _, role := range roles {
		if common[role] != "" && len(slices.Compact(byRole[role])) > 1 {
			return nil, setting.Errorf("%s would give %s one agent in casts that differ; say which, as in %s NAME=SPEC", setting.Name("agent"), role, setting.Name("cast"))
		}
	}
	return frozen.seat(r.study, common)
}

func newHistory(agents map[string]journal.Agent) *cast.History {
	frozen := map[string]string{}
	for seat, agent := range agents {
		frozen[seat] = agent.Fingerprint
	}
	return cast.NewHistory(frozen)
}
