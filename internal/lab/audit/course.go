package audit

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/lab/study"
)

// A progress is what the study's rules, asked again, make of an attempt so far.
type progress struct {
	course *study.Course // nil if the study does not load
	// opened, settled and announced count the phases whose stages are known, whose
	// answers the course has, and that a record has listed.
	opened, settled, announced int
	// endsEarly is why no further phase happens, and gap says that a phase lacked an answer.
	endsEarly string
	gap       bool
	fault     error
}

// advance closes every phase before the given one, and opens that: all that they call for must have happened.
func (a *attempt) advance(at place, phase int) {
	for ; a.phase < phase; a.phase++ {
		a.openPhase()
		a.settlePhase()
		a.checkPhase(at)
		a.closePhase()
	}
	if a.phase < len(a.plan.Phases) {
		a.openPhase()
	}
	if a.fault != nil {
		at.expect("course.stages", false, "the attempt goes on, though a rule that decides its course faults: %v", a.fault)
		a.fault = nil
	}
}

// faultsAhead goes on from where a stopped attempt stands, and tells whether the study faults before anyone is asked.
func (a *attempt) faultsAhead() bool {
	for ; a.phase < len(a.plan.Phases) && a.fault == nil; a.phase++ {
		if a.openPhase(); !a.answered(a.phase) {
			return a.fault != nil
		}
		a.settlePhase()
		a.closePhase()
	}
	if a.fault != nil || a.course == nil {
		return a.fault != nil
	}
	_, err := a.course.Measure()
	return err != nil
}

func (a *attempt) stagesOf(phase int) (stages []*stage) {
	for _, planned := range a.plan.Phases[phase].Stages {
		stages = append(stages, a.stages[planned.ID])
	}
	return stages
}

// needsAnswer is false for a stage that is skipped or forfeited.
func (s *stage) needsAnswer() bool {
	return !s.skipped && (!s.unusable || s.Unusable.Meaning == study.MeansDefault)
}

func (a *attempt) answered(phase int) bool {
	return !slices.ContainsFunc(a.stagesOf(phase), func(s *stage) bool { return s.needsAnswer() && s.value == nil })
}

func (a *attempt) holds(when study.When, at study.Place, own jsontext.Value) bool {
	if a.course == nil {
		return true
	}
	holds, err := a.course.Holds(when, at, own)
	a.fault = cmp.Or(a.fault, err)
	return holds
}

func (a *attempt) openPhase() {
	if a.opened > a.phase {
		return
	}
	a.opened++
	phase := a.plan.Phases[a.phase]
	happens := a.endsEarly == "" && a.holds(study.When{Rule: phase.When}, study.Place{Round: phase.Round}, nil)
	for _, s := range a.stagesOf(a.phase) {
		s.skipped = !happens || !a.holds(s.When, study.Place{Round: s.round, Stage: s.Stage}, nil)
	}
}

// settlePhase gives the course the phase's answers, and leaves each stage only the deliveries that happen.
func (a *attempt) settlePhase() {
	if a.settled > a.phase || a.course == nil {
		return
	}
	a.settled++
	stages := a.stagesOf(a.phase)
	for _, s := range stages {
		if s.unusable {
			a.course.AddUnusable(study.Unusable{Round: s.round, Stage: s.Name, Role: s.Role, Meaning: s.Unusable.Meaning})
		}
		if s.value != nil {
			a.course.Add(study.Answer{Round: s.round, Stage: s.Name, Role: s.Role, Value: s.value, Given: s.given})
		}
	}
	for _, s := range stages {
		if s.value == nil {
			continue
		}
		narrowed := *s.Stage
		narrowed.Deliveries = slices.DeleteFunc(slices.Clone(s.Deliveries), func(edge study.Delivery) bool {
			return !a.holds(edge.When, study.Place{Round: s.round, Stage: s.Stage, To: edge.To}, s.value)
		})
		s.Stage = &narrowed
	}
}

// settleFor settles the phase of a stage that is being delivered, once it can be.
func (a *attempt) settleFor(s *stage) {
	if s.phase == a.phase && a.opened > a.phase && a.settled <= a.phase && a.answered(a.phase) {
		a.settlePhase()
	}
}

func (a *attempt) closePhase() {
	a.position = [2]int{-1, -1}
	stages := slices.DeleteFunc(a.stagesOf(a.phase), func(s *stage) bool { return s.skipped })
	if a.gap = a.gap || !a.answered(a.phase); len(stages) == 0 || a.course == nil {
		return
	}
	if slices.ContainsFunc(stages, func(s *stage) bool { return s.unusable && s.Unusable.Meaning == study.MeansEnd }) {
		a.endsEarly = study.EndedByUnusable
	} else {
		why, err := a.course.Ends(a.plan.Phases[a.phase])
		a.endsEarly, a.fault = why, cmp.Or(a.fault, err)
	}
	a.course.End(a.endsEarly)
}

func (a *attempt) checkPhase(at place) {
	for _, s := range a.stagesOf(a.phase) {
		if a.engine() > 1 && !s.skipped {
			at.expect("course.stages", s.tries > 0 && a.announced > a.phase, "the study's rules call for %s, and it was skipped or never announced", s.ID)
		}
		if !s.needsAnswer() || !at.expect("boundary.order", s.value != nil, "the attempt goes on, and %s has no accepted answer", s.ID) {
			continue
		}
		at.expect("task.read-back", s.readBack, "%s was never read back", s.ID)
		for _, edge := range s.Deliveries {
			if s.due(edge) {
				a.deliveriesDue++
				at.expect("boundary.edges", slices.Contains(s.told, edge.To), "%s was never delivered to %s", s.ID, edge.To)
			}
		}
		if undeliverable := s.undeliverable(); len(undeliverable)+len(s.dropped) > 0 {
			at.expect("boundary.dropped", slices.Equal(s.dropped, undeliverable), "%s has %d messages that nothing may carry, and %d are logged", s.ID, len(undeliverable), len(s.dropped))
		}
	}
}

func (a *attempt) phaseStarted(r *record) {
	if !r.at.expect("course.stages", a.engine() > 1 && r.Phase > max(a.announced, a.phase) && r.Phase <= len(a.plan.Phases), "the plan has no phase %d still to come", r.Phase) {
		return
	}
	a.advance(r.at, r.Phase-1)
	a.announced = r.Phase
	var due []string
	for _, s := range a.stagesOf(a.phase) {
		if !s.skipped {
			due = append(due, s.ID)
		}
	}
	r.at.expect("course.stages", len(due) > 0 && slices.Equal(r.Stages, due), "it lists the stages %.60q, and the study's rules give %q", r.Stages, due)
}

// retriesAt gives a stage that an earlier attempt found unusable, or that a fork shares, the tries that it had then.
func (a *attempt) retriesAt(s *stage) int {
	if tries, settled := a.triesAllowed[s.ID]; settled {
		return tries - 1
	}
	return a.rules.Retries
}

func (a *attempt) answerUnusable(r *record) {
	s := a.stages[r.Stage]
	if !r.at.expect("course.unusable", s != nil && s.Unusable != nil && !s.unusable, "the study gives no meaning to an unusable answer at %.120q, or it has had one", r.Stage) {
		return
	}
	r.at.expect("course.unusable", s.refused && s.tries > a.retriesAt(s), "%s has an accepted answer, or tries left", s.ID)
	r.at.expect("course.unusable", r.Meaning == s.Unusable.Meaning, "it means %.40q, and the study says %q", r.Meaning, s.Unusable.Meaning)
	s.unusable, a.triesAllowed[s.ID], a.parsedUnder[s.ID] = true, s.tries, cmp.Or(a.parsedUnder[s.ID], a.rules.Parse)
	a.Counts.Unusable++
}

// givenDue says why the next try at a stage must go to no agent, beyond its role's having a rule.
func (a *attempt) givenDue(s *stage) string {
	switch {
	case s.Rule != "":
		return study.GivenByRule
	case s.ID == a.forced.Stage:
		return study.GivenByForce
	case s.unusable:
		return study.GivenByDefault
	}
	return ""
}

// followGiven checks an answer that is a fork's or a default value, and else returns the rule that gives it.
func (a *attempt) followGiven(at place, s *stage, got jsontext.Value) (rule string) {
	switch s.given {
	case study.GivenByForce:
		at.expect("fork.forced", sameJSON(got, a.forced.Value), "it is not the answer that the fork froze")
	case study.GivenByDefault:
		if s.Unusable.Rule == "" {
			at.expect("course.unusable", sameJSON(got, s.Unusable.Value), "it is not the default of %s", s.ID)
		}
		return s.Unusable.Rule
	default:
		return a.plan.RuleAt(s.Stage)
	}
	return ""
}
