package audit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/script"
	"github.com/a2apark/a2apark/studies"
)

// Trial and stage ids become parts of paths.
var (
	idPattern              = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,119}$`)
	preregistrationPattern = regexp.MustCompile(`^preregistration(\.[^/\\:]*)?$`)
)

func planFile(trial string) string { return "plans/" + trial + ".json" }

func (a *auditor) readManifest() error {
	text, err := a.read(manifestFile, maxDocumentBytes)
	if err != nil {
		return err
	}
	m := &Manifest{}
	err = decode(text, m)
	switch {
	case m.Format != runFormat && m.Format != secondFormat && (err == nil || m.Format != ""):
		return fmt.Errorf("%s has the format %.60q, and this program reads %q and %q", manifestFile, m.Format, runFormat, secondFormat)
	case err != nil:
		return fmt.Errorf("%s is damaged: %s", manifestFile, printable(err.Error()))
	case m.Format == runFormat && (m.Fork != nil || m.Study.Engine > 1):
		return fmt.Errorf("%s is of the format %s, which has no forks and only engine 1", manifestFile, runFormat)
	case len(m.Trials) == 0 || len(m.Trials) > study.MaxTrials:
		return fmt.Errorf("%s lists %d trials; a run has 1 to %d", manifestFile, len(m.Trials), study.MaxTrials)
	case m.Preregistration != "" && !preregistrationPattern.MatchString(m.Preregistration):
		return fmt.Errorf("%s names the preregistration %.200q, which is no file of a run", manifestFile, m.Preregistration)
	}
	for _, trial := range m.Trials {
		if !idPattern.MatchString(trial.ID) || !a.firstUse("trial", trial.ID) {
			return fmt.Errorf("%s names the trial %.200q, which is repeated or is no plain name", manifestFile, trial.ID)
		}
	}
	a.Manifest = m
	a.Result = &Result{
		Format: ResultFormat, Run: printable(m.ID), Manifest: Hash(text), KeyID: printable(m.KeyID),
		Fork:  m.Fork,
		Study: Study{ID: printable(m.Study.ID), Version: m.Study.Version, Title: printable(m.Study.Title)},
	}
	return nil
}

func (a *auditor) engine() int { return a.Manifest.Study.Engine }

func (a *auditor) checkDesign() {
	m := a.Manifest
	frozen := []string{studyFile}
	if m.Preregistration != "" {
		frozen = append(frozen, m.Preregistration)
	}
	for _, trial := range m.Trials {
		frozen = append(frozen, planFile(trial.ID))
		if m.Fork != nil {
			frozen = append(frozen, pastFileOf(trial.ID))
		}
	}
	for _, name := range frozen {
		a.claim(name)
		a.in(name).expectDigest("design.files", a, m.Files[name])
	}
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		if !a.files[name] && !slices.Contains(frozen, name) {
			a.in(manifestFile).expect("design.files", false, "it lists %.200q, which is no file of this design", name)
		}
	}
	if !a.in(studyFile).expectNil("design.study", a.loadStudy()) && a.study == nil {
		a.skip("the study does not load", "design.trials", "design.plans", "answer.rules", "answer.scripted", "answer.measures")
		return
	}
	a.in(manifestFile).expectNil("design.trials", a.compareTrials())
}

// expectDigest compares the place's file with a listed hash.
func (p place) expectDigest(check string, a *auditor, want string) {
	if !a.folder.Has(p.file) {
		p.expectNil(check, errMissing)
	} else if got, err := a.folder.Digest(p.file); err != nil {
		p.expectNil(check, err)
	} else {
		p.expect(check, got == want, "its hash is %s, and %.64q is listed", got, want)
	}
}

func (a *auditor) loadStudy() error {
	source, err := a.read(studyFile, script.MaxLinkedBytes)
	if err != nil {
		return err
	}
	about := &a.Result.Study
	about.SHA256 = script.LinkedDigest(source)
	if own, ok := studies.Source(a.Manifest.Study.ID); ok {
		builtIn, err := study.Load(studyFile, own)
		about.BuiltIn = err == nil && builtIn.Digest == about.SHA256
	}
	if a.study, err = study.Load(studyFile, source); err != nil {
		return err
	}
	s, named := a.study, a.Manifest.Study
	about.Summary, about.Measures = s.Summary, s.Measures
	if s.ID != named.ID || s.Version != named.Version || s.Title != named.Title || named.Engine != s.Engine {
		return fmt.Errorf("it is %s version %d (%q) for engine %d, and the manifest names %+v", s.ID, s.Version, s.Title, s.Engine, named)
	}
	return nil
}

func (a *auditor) compareTrials() error {
	m := a.Manifest
	trials, err := a.study.Trials(m.Settings, m.Repetitions)
	if err != nil {
		return err
	}
	if m.Fork != nil {
		return a.compareForked(trials)
	}
	switch m.Order {
	case "seeded":
		script.Shuffle(script.NewRandom(a.study.ID+"/order", m.Seed), trials)
	case "listed":
	default:
		return fmt.Errorf("the order %.40q is neither seeded nor listed", m.Order)
	}
	if got, want := encode(m.Trials), encode(trials); got != want {
		return fmt.Errorf("its trials are not those of its settings: %s", difference{got, want})
	}
	return nil
}

// readPlan returns a trial's frozen plan and its hash, or nil if it is of no use.
func (a *auditor) readPlan(trial study.Trial) (*study.Plan, string) {
	at := a.in(planFile(trial.ID))
	plan := &study.Plan{}
	text, err := a.read(at.file, maxDocumentBytes)
	if err == nil {
		err = decode(text, plan)
	}
	if err == nil {
		err = usable(plan, a.engine())
	}
	if err != nil {
		at.expectNil("design.plans", err)
		return nil, ""
	}
	if a.study != nil {
		if generated, err := a.study.Plan(trial, a.Manifest.Seed); err != nil {
			at.expectNil("design.plans", err)
		} else {
			want := encode(generated)
			at.expect("design.plans", bytes.Equal(text, []byte(want)), "the study generates another plan: %s", difference{string(text), want})
		}
	}
	return plan, Hash(text)
}

// usable checks what the rest of the audit takes for granted in a plan.
func usable(plan *study.Plan, engine int) error {
	if plan.Format != study.PlanFormat(engine) || len(plan.Roles) > study.MaxRoles {
		return errors.New("it is no plan of this format")
	}
	for _, stage := range plan.Stages() {
		if plan.Role(stage.Role) == nil || !idPattern.MatchString(stage.ID) {
			return fmt.Errorf("the stage %.120q has no role or no plain name", stage.ID)
		}
	}
	return nil
}

// checkNoExtras comes last, when every file that the design calls for is claimed.
// Notes and reports may lie beside a run, but not among its trials.
func (a *auditor) checkNoExtras() {
	for _, dir := range []string{"trials/", "plans/", "pasts/", "amendments/", "closings/"} {
		for _, name := range a.folder.Names(dir) {
			a.in(name).expect("design.no-extras", a.files[name], "the design calls for no such file")
		}
	}
}
