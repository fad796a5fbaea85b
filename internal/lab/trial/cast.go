package trial

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/setting"
)

// A spec has a colon before any = of its own, so it never matches.
var rolePrefix = regexp.MustCompile(`^\s*([\w*-]+)\s*=`)

// assign gives each role the spec of the narrowest [ROLE=]SPEC that covers
// it (its name, a pattern, or all), and "" if none does.
func assign(s *study.Study, from setting.Name, roles, values []string) (map[string]string, error) {
	specs, narrowest := map[string]string{}, map[string]int{}
	for _, role := range roles {
		specs[role] = ""
	}
	for _, value := range values {
		pattern, narrowness := "*", 1
		if found := rolePrefix.FindStringSubmatch(value); found != nil {
			pattern, value, narrowness = found[1], value[len(found[0]):], 2
			if !strings.Contains(pattern, "*") {
				narrowness = 3
			}
		}
		value = strings.TrimSpace(value)
		if err := checkSpec(s, value); err != nil {
			return nil, setting.Errorf("%s: %w", from, err)
		}
		covered, err := matching(pattern, roles)
		if err != nil {
			return nil, setting.Errorf("%s: %w", from, err)
		}
		for _, role := range covered {
			if narrowest[role] == narrowness {
				return nil, setting.Errorf("%s: %s is given two agents; name each one's role, as in %s %s=SPEC, or compare them with %s NAME=SPEC",
					from, role, setting.Name("agent"), role, setting.Name("cast"))
			}
			if narrowest[role] < narrowness {
				specs[role], narrowest[role] = value, narrowness
			}
		}
	}
	return specs, nil
}

func checkSpec(s *study.Study, text string) error {
	spec, err := agent.ParseSpec(text)
	switch {
	case err != nil:
		return err
	case listsSeveral(spec):
		return setting.Errorf("it takes one agent and no list; to compare agents, name each, as in %s a=SPEC %[1]s b=SPEC", setting.Name("cast"))
	case !spec.Kind.TakesQuestions():
		return fmt.Errorf("%s: agents only ride in the park; this study's stand-ins are script:%s", spec.Kind, strings.Join(s.Players, ", script:"))
	case spec.Kind == agent.Script:
		return s.CheckPlayer(spec.Target)
	}
	return nil
}

// listsSeveral tells whether another spec follows a comma. In a command's
// arguments and a URL's query, a comma may be followed by anything.
func listsSeveral(spec agent.Spec) bool {
	target, _, _ := strings.Cut(spec.Target, "?")
	return slices.ContainsFunc(strings.Split(target, ",")[1:], func(rest string) bool {
		next, err := agent.ParseSpec(rolePrefix.ReplaceAllString(rest, ""))
		return err == nil && (spec.Kind != agent.Exec || next.Kind == agent.Exec)
	})
}

// matching returns the roles or seats that a pattern covers. One with no slash covers its roles in every cast.
func matching(pattern string, roles []string) ([]string, error) {
	var found []string
	for _, role := range roles {
		name := role
		if !strings.Contains(pattern, "/") {
			name = cast.RoleOf(role)
		}
		if ok, _ := path.Match(strings.ToLower(pattern), name); ok {
			found = append(found, role)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%q is not a role that an agent plays; those are %s", pattern, strings.Join(roles, ", "))
	}
	return found, nil
}

type header struct {
	pair  string // NAME=ENV_VAR
	roles []string
}

var headerForm = regexp.MustCompile(`^(?:([\w*./-]+):)?([^=]+)=([A-Za-z_]\w*)$`)

func parseHeaders(values, roles []string) ([]header, error) {
	var headers []header
	for _, value := range values {
		found := headerForm.FindStringSubmatch(value)
		if found == nil || !httpguts.ValidHeaderFieldName(found[2]) {
			// The value is not quoted, since the usual mistake is to give the secret itself.
			return nil, setting.Errorf("%s takes [ROLE:]NAME=ENV_VAR: the name of a variable that holds the value, not the value", setting.Name("header"))
		}
		next := header{found[2] + "=" + found[3], roles}
		if found[1] != "" {
			var err error
			if next.roles, err = matching(found[1], roles); err != nil {
				return nil, setting.Errorf("%s: %w", setting.Name("header"), err)
			}
		}
		headers = append(headers, next)
	}
	return headers, nil
}

// A player is whoever answers for a role: an agent, or else the study's script.
type player struct {
	spec  agent.Spec
	agent *agent.Agent
}

func parsePlayer(text string) (player, error) {
	spec, err := agent.ParseSpec(text)
	return player{spec: spec}, err
}

// checkSettings refuses a setting that would reach no player. The manifest
// would freeze it, and a reader would believe that it had held.
func checkSettings(specs map[string]string, headerValues []string, sampling agent.Settings) error {
	roles := slices.Sorted(maps.Keys(specs))
	kindsOf := func(roles []string) (kinds []agent.Kind) {
		for _, role := range roles {
			p, _ := parsePlayer(specs[role]) // assign has parsed it
			kinds = append(kinds, p.spec.Kind)
		}
		return kinds
	}
	headers, err := parseHeaders(headerValues, roles)
	if err != nil {
		return err
	}
	for _, h := range headers {
		if err := (agent.Settings{Headers: []string{h.pair}}).Check(kindsOf(h.roles)...); err != nil {
			return err
		}
	}
	return sampling.Check(kindsOf(roles)...)
}

// newPlayers prepares each role's player, and contacts none.
func newPlayers(specs map[string]string, headerValues []string, sampling agent.Settings, options Options) (map[string]player, error) {
	roles := slices.Sorted(maps.Keys(specs))
	headers, err := parseHeaders(headerValues, roles)
	if err != nil {
		return nil, err
	}
	players := map[string]player{}
	for _, role := range roles {
		p, err := parsePlayer(specs[role])
		if err != nil {
			return nil, fmt.Errorf("the agent for %s: %w", role, err)
		}
		if p.spec.Kind != agent.Script {
			settings := agent.Options{Settings: sampling, Timeout: options.Timeout, Client: options.Client, Environ: options.Environ}
			for _, h := range headers {
				if slices.Contains(h.roles, role) {
					settings.Headers = append(settings.Headers, h.pair)
				}
			}
			if p.agent, err = agent.New(p.spec, settings); err != nil {
				return nil, fmt.Errorf("the agent for %s: %w", role, err)
			}
		}
		players[role] = p
	}
	return players, nil
}

// describePlayers returns what the manifest may publish of each player, and puts its private spec in setup.
func describePlayers(ctx context.Context, players map[string]player, specs map[string]string, setup *journal.Setup) (map[string]journal.Agent, error) {
	agents, versions := map[string]journal.Agent{}, map[agent.Kind]string{}
	for role, p := range players {
		public := journal.Agent{Label: p.spec.Label(), Kind: string(p.spec.Kind), Model: p.spec.Model()}
		if p.agent != nil {
			if _, asked := versions[p.spec.Kind]; !asked {
				version, err := p.agent.ProgramVersion(ctx)
				if err != nil {
					return nil, fmt.Errorf("the agent for %s: %w", role, err)
				}
				versions[p.spec.Kind] = versionNumber(version)
			}
			public.ProgramVersion, public.Fingerprint = versions[p.spec.Kind], setup.Fingerprint(specs[role])
			setup.Agents[public.Fingerprint] = specs[role]
		}
		agents[role] = public
	}
	return agents, nil
}

var versionWord = regexp.MustCompile(`(?:^|\s)v?(\d+\.\d+\.\d+(?:-[a-z]+[.\d]*)?)(?:\s|$)`)

// versionNumber keeps only the number from what a program says for --version.
// The manifest is published, and the rest may name a path or an account.
func versionNumber(said string) string {
	if found := versionWord.FindStringSubmatch(said); found != nil {
		return found[1]
	}
	return ""
}
