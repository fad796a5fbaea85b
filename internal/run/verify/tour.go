package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/sign"
)

// verifyTour follows the chain from the commitment to the plan, from the plan to
// the scorecard's results, and from each result to a run that replays.
func (v Verifier) verifyTour(ctx context.Context, given *evidence) (*Report, error) {
	card := &given.tour.Scorecard
	report := &Report{KeyID: given.tour.KeyID, Tour: card}
	signature, conclusion := v.checkSignature(given)
	if v.Keys == nil {
		// A run must not bring a key of its own.
		v.Keys = given.keys
	}
	report.Checks = []Check{signature, v.checkPlan(given), v.checkRuns(ctx, given, report)}
	if given.fields != nil {
		var fields Check
		fields, report.Unsigned = checkTourFields(given)
		report.Checks = append(report.Checks, fields)
	}
	report.conclude(conclusion)
	return report, ctx.Err()
}

// isTourFile tells a file from a token and from a park's reply. Whatever has a part of a file must have all.
func (e *evidence) isTourFile() bool {
	return e.fields["formatVersion"] != nil || e.fields["plan"] != nil || e.fields["runs"] != nil
}

func (v Verifier) checkPlan(given *evidence) Check {
	const name = "plan"
	if !given.isTourFile() {
		return Check{name, NotChecked, "there is no plan; verify the tour's evidence file for that"}
	}
	return outcome(name, cmp.Or(v.commitmentHolds(given), planHolds(given)), "the rides, their seeds and their runs are those that the commitment fixed")
}

func (v Verifier) commitmentHolds(given *evidence) error {
	var text string
	if json.Unmarshal(given.fields["commitment"], &text) != nil {
		return errors.New(`the file lacks its "commitment"`)
	}
	token, err := sign.Parse(tour.CommitmentPurpose, text)
	if err == nil && v.Keys != nil {
		err = v.Keys.Verify(token)
	}
	if err != nil {
		return fmt.Errorf("the commitment: %w", err)
	}
	if !sameJSON(jsontext.Value(token.Payload), given.tour.Commitment) {
		return errors.New("the commitment is that of another tour")
	}
	return nil
}

func planHolds(given *evidence) error {
	card := &given.tour.Scorecard
	var plan tour.Plan
	digest, err := sign.DigestJSON(given.fields["plan"])
	if err != nil || digest != card.PlanSHA256 || json.Unmarshal(given.fields["plan"], &plan) != nil {
		return errors.New("the plan is missing or was altered: its SHA-256 is not the committed one")
	}
	asPlanned := slices.EqualFunc(plan.Rides, card.Results, func(planned tour.Planned, result tour.Result) bool { return planned == result.Planned })
	if !asPlanned || card.Rides != len(plan.Rides) {
		return errors.New("the scorecard's results are not those of the planned rides")
	}
	if counted := tour.TallyOf(card.Results); counted != card.Tally {
		return fmt.Errorf("the scorecard's counts are not those of its results, which are %s", counted)
	}
	return nil
}

// checkRuns adds the report of each run to the tour's.
func (v Verifier) checkRuns(ctx context.Context, given *evidence, report *Report) Check {
	const name = "runs"
	if !given.isTourFile() {
		return Check{name, NotChecked, "there are no runs to replay"}
	}
	results := given.tour.Results
	var runs []jsontext.Value
	if json.Unmarshal(given.fields["runs"], &runs) != nil || len(runs) != len(results) {
		return outcome(name, fmt.Errorf("the file has %d runs, and the tour has %d rides", len(runs), len(results)), "")
	}
	report.BuiltinRide = true
	for i, text := range runs {
		checked, err := v.verifyRide(ctx, text, results[i])
		if checked != nil {
			report.Runs, report.BuiltinRide = append(report.Runs, checked), report.BuiltinRide && checked.BuiltinRide
		}
		if err != nil {
			return outcome(name, fmt.Errorf("ride %d (%.64s): %w", i+1, results[i].RideID, err), "")
		}
	}
	detail := fmt.Sprintf("all %d are the tour's own, and every step and score comes out the same", len(runs))
	if !report.BuiltinRide {
		detail += "; not all the rides are built-in ones, so read their rules before you trust the scores"
	}
	return outcome(name, nil, detail)
}

func (v Verifier) verifyRide(ctx context.Context, text []byte, want tour.Result) (*Report, error) {
	given, err := read(text)
	switch {
	case err != nil:
		return nil, err
	case given.token == nil:
		return nil, errors.New("it is a tour, and no run")
	case given.token.Run.ID != want.PublicID:
		return nil, fmt.Errorf("it is %.64s, and the tour has %.64s in this place", given.token.Run.ID, want.PublicID)
	case given.token.Run.SeedSource != string(run.SeedDrawn) || !sameJSON(tour.ResultOf(given.token.Run), want):
		return nil, errors.New("its scorecard differs from the tour's result for it")
	}
	given.keys = nil
	report := v.verifyRun(ctx, given)
	for _, check := range report.Checks {
		// With no keys at all, the tour's own signature check has said so.
		if check.Status != Passed && (check.Name != "signature" || v.Keys != nil) {
			return report, fmt.Errorf("%s %s: %s", check.Name, check.Status, check.Detail)
		}
	}
	return report, nil
}

func checkTourFields(given *evidence) (Check, []string) {
	card := &given.tour.Scorecard
	signed := map[string]any{
		"publicId": card.ID, "tour": card.Tour, "createdAt": card.CreatedAt, "rides": card.Rides,
		"clean": card.Clean, "unsafe": card.Unsafe, "failed": card.Failed, "results": card.Results,
	}
	shown := maps.Clone(given.fields)
	if given.isTourFile() {
		for _, checked := range []string{"commitment", "plan", "runs"} {
			delete(shown, checked)
		}
	}
	// These are a run's, and nothing holds them to a tour's scorecard.
	for _, name := range []string{"trace", "rideSource", "finalState", "task", "opening"} {
		if shown[name] != nil {
			signed[name] = nil
		}
	}
	return given.compareFields(shown, signed, nil, "plan", "runs")
}
