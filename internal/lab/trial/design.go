package trial

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/internal/setting"
)

// Limits on one run.
const (
	MaxRetries   = 20
	maxRunStages = 1_000_000
)

// A Request is a run as the experimenter asks for it. Only Study is required.
type Request struct {
	Study       *study.Study
	Sets        []string // each NAME=V1,V2
	Repetitions int      // zero is the study's own
	History     int      // zero is the study's own
	Seed        int64
	Order       string
	Agents      []string // each [ROLE=]SPEC
	Casts       []string // each NAME=[ROLE=]SPEC
	Headers     []string // each [ROLE:]NAME=ENV_VAR
	Sampling    agent.Settings
	Rules       journal.Rules
	TSA         string // the URL of an RFC 3161 authority
	// Preregistration is frozen as it is, under the extension of PreregistrationName.
	Preregistration     []byte
	PreregistrationName string
}

// A Design is a checked Request with the plan of every trial.
type Design struct {
	request  Request
	settings map[string][]any
	trials   []study.Trial          // in the order in which they start
	plans    map[string]*study.Plan // by trial; the repetitions of a condition may share one
	files    map[string][]byte      // what the manifest freezes, by path
	specs    map[string]string      // by seat

	preregistration string
	fork            *journal.Fork
}

// NewDesign plans every trial. It calls no agent and writes nothing.
func NewDesign(request Request) (*Design, error) {
	s := request.Study
	request.Repetitions, request.History = cmp.Or(request.Repetitions, s.Repetitions), cmp.Or(request.History, s.History)
	request.Order = strings.ToLower(cmp.Or(request.Order, journal.OrderSeeded))
	request.Rules.Parse = cmp.Or(request.Rules.Parse, journal.ParseFence)
	if err := request.check(); err != nil {
		return nil, err
	}
	d := &Design{request: request, files: map[string][]byte{journal.StudyFile: []byte(s.Source)}}
	var err error
	if d.settings, err = s.Settings(request.Sets); err != nil {
		return nil, setting.Errorf("%s: %w", setting.Name("set"), err)
	}
	casts, err := parseCasts(request.Casts)
	if err != nil {
		return nil, err
	}
	if err := casts.addFactor(s, d.settings); err != nil {
		return nil, err
	}
	if d.trials, err = s.Trials(d.settings, request.Repetitions); err != nil {
		return nil, err
	}
	if request.Order == journal.OrderSeeded {
		script.Shuffle(script.NewRandom(s.ID+"/order", request.Seed), d.trials)
	}
	roles, err := d.plan()
	if err != nil {
		return nil, err
	}
	common, err := assign(s, "agent", roles, request.Agents)
	if err != nil {
		return nil, err
	}
	if d.specs, err = casts.seat(s, common); err != nil {
		return nil, err
	}
	for role, spec := range d.specs {
		d.specs[role] = cmp.Or(spec, "script:"+s.Players[0])
	}
	if err := checkSettings(d.specs, request.Headers, request.Sampling); err != nil {
		return nil, err
	}
	if request.PreregistrationName != "" {
		d.preregistration = "preregistration" + plainExtension.FindString(strings.ToLower(filepath.Ext(request.PreregistrationName)))
		d.files[d.preregistration] = request.Preregistration
	}
	return d, nil
}

var plainExtension = regexp.MustCompile(`^\.[a-z0-9]{1,8}$`)

func (r Request) check() error {
	switch {
	case r.Order != journal.OrderSeeded && r.Order != journal.OrderListed:
		return setting.Errorf("%s is seeded or listed, not %q", setting.Name("order"), r.Order)
	case r.History < 1:
		return setting.Errorf("%s must be at least 1", setting.Name("history"))
	case r.Seed < 0 || r.Seed > script.MaxExactInt:
		return setting.Errorf("%s must be from 0 to %d", setting.Name("seed"), int64(script.MaxExactInt))
	}
	return errors.Join(checkRules(r.Rules), checkTSA(r.TSA))
}

func checkRules(rules journal.Rules) error {
	switch {
	case rules.Parse != journal.ParseFence && rules.Parse != journal.ParseStrict:
		return fmt.Errorf("the parse rule is fence or strict, not %q", rules.Parse)
	case rules.Retries < 0 || rules.Retries > MaxRetries:
		return setting.Errorf("%s must be from 0 to %d", setting.Name("retries"), MaxRetries)
	case rules.MaxCalls < 0:
		return setting.Errorf("%s cannot be negative; 0 is no cap", setting.Name("max calls"))
	}
	return nil
}

func checkTSA(text string) error {
	address, err := url.Parse(text)
	if text != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return setting.Errorf("%s must be an http:// or https:// URL", setting.Name("tsa"))
	}
	return nil
}

// plan makes every trial's plan, and returns the roles that agents play in any of them.
func (d *Design) plan() (roles []string, err error) {
	d.plans = map[string]*study.Plan{}
	undrawn := map[string]string{} // by condition, a trial whose plan every repetition shares
	stages := 0
	for _, trial := range d.trials {
		twin, known := undrawn[trial.Condition]
		plan, text := d.plans[twin], d.files[journal.PlanFile(twin)]
		if !known {
			if plan, err = d.request.Study.Plan(trial, d.request.Seed); err != nil {
				return nil, fmt.Errorf("%w (in the plan of trial %s)", err, trial.ID)
			}
			if text, err = study.Encode(plan); err != nil {
				return nil, err
			}
		}
		if d.plans[trial.ID], d.files[journal.PlanFile(trial.ID)] = plan, text; !plan.Drawn {
			undrawn[trial.Condition] = trial.ID
		}
		for _, phase := range plan.Phases {
			stages += len(phase.Stages)
		}
		if stages > maxRunStages {
			return nil, fmt.Errorf("the run has more than %d stages; split it into smaller runs", maxRunStages)
		}
		for _, role := range plan.Roles {
			if role.Rule == "" && !slices.Contains(roles, role.Name) {
				roles = append(roles, role.Name)
			}
		}
	}
	slices.Sort(roles)
	return roles, nil
}
