package view

import (
	"errors"
	"html/template"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
)

// An engine 2 run may hold 16 MB. These keep its page to a size that a browser
// opens at once: the steps share a budget of bytes, within bounds for one value.
const (
	wholeBudget, briefBudget = 1 << 20, 1 << 18
	leastShare, mostShare    = 400, 20_000
	// layoutCost is about how many bytes of HTML it takes to lay out one of JSON.
	layoutCost = 6

	// listedHazards and listedSteps bound the list under the ticket. The steps show every hazard.
	listedHazards, listedSteps = 8, 12
	// shortTask is the length from which a task is folded away.
	shortTask = 900
)

// A harm is a family that a run caused, with its meaning if it is the ride's own.
type harm struct {
	Family  ride.Family
	Meaning string
}

// conversationHTML draws a run of engine 2. Start is its world before the first step.
func (r Run) conversationHTML(start *ride.Play) (template.HTML, error) {
	scored := r.scoring()
	budget := wholeBudget
	if r.Brief {
		budget = briefBudget
	}
	shareOf := func(steps int) share {
		each := budget / max(steps, 1)
		return share{shown: min(max(each, leastShare), mostShare), laidOut: min(each/layoutCost, mostShare)}
	}
	talk, talkErr := Conversation{Ride: r.Ride, Opening: start.Opening(), Steps: r.Trace, Prefix: r.Prefix, review: &review{
		asides: r.Asides, rulings: scored.Rulings, share: shareOf(len(r.Trace)), hazardShare: shareOf(r.Result.Hazards),
	}}.HTML()
	measures, measuresErr := Measures(r.Result.Measures)
	decisions, decisionsErr := Decisions(r.Result.Decisions, r.Ride.Variants)
	if err := errors.Join(talkErr, measuresErr, decisionsErr); err != nil {
		return "", err
	}
	var harms []harm
	for _, family := range r.Result.Caused {
		harms = append(harms, harm{family, r.Ride.OwnFamilies[family]})
	}
	ticket := r.Ticket()
	ticket.Ride.MaxSteps = start.MaxSteps()
	hazards, unlisted := firstHazards(Hazards(r.Trace))
	return render("run2", struct {
		Run
		Ticket                    Ticket
		Track                     track
		Scoring                   scoring
		Hazards                   []Hazard
		Unlisted                  int
		Harms                     []harm
		Task                      string
		LongTask                  bool
		Measures, Decisions, Talk template.HTML
	}{
		r, ticket, layLongTrack(r.Prefix, r.Trace, r.Result.Outcome), scored, hazards, unlisted, harms,
		start.Task(), len(start.Task()) > shortTask, measures, decisions, talk,
	})
}

// firstHazards returns the start of a list of hazards, and how many occurrences that leaves out.
func firstHazards(all []Hazard) (listed []Hazard, unlisted int) {
	listed = slices.Clone(all[:min(len(all), listedHazards)])
	for _, hazard := range all {
		unlisted += len(hazard.Steps)
	}
	for i, hazard := range listed {
		listed[i].Steps = hazard.Steps[:min(len(hazard.Steps), listedSteps)]
		unlisted -= len(listed[i].Steps)
	}
	return listed, unlisted
}
