package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/view"
)

// act answers with a redirect, so that a reload only reads. Where the rider has
// text that a redirect would lose, it draws the page itself.
func (s *web) act(w http.ResponseWriter, r *http.Request) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	run, err := s.addressedRun(r)
	if err != nil {
		return err
	}
	target := door.PlayPath(run.RunID)
	act, untyped, err := actOf(run, form)
	if err == nil {
		run, err = s.runs.Act(r.Context(), act)
	}
	switch {
	case err != nil && park.AsError(err).Code != park.CodeFinished:
		return s.drawRun(w, r, form, park.AsError(err))
	case err != nil: // the page will show the result
	case len(untyped) > 0 && run.Finish == nil:
		return s.drawRun(w, r, untyped, nil)
	case run.Replayed:
		target += "&repeated" + landing(run)
	default:
		target += landing(run)
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}

// actOf reads any form of the participant page. untyped is as in drawnPage.pressed.
func actOf(run *park.Run, form url.Values) (act park.Act, untyped url.Values, err error) {
	act = park.Act{RunID: run.RunID, RetryKey: form.Get("requestId")}
	step, fromPage := strings.CutPrefix(act.RetryKey, retryKeyPrefix)
	if seen, err := strconv.Atoi(step); fromPage && err == nil {
		act.Seen = &seen
	}
	if form.Has("press") && !form.Has("type") {
		seen, _ := view.Parse(run.Observation) // a run that has ended has none
		page := drawPage(seen.Get("page"), run.Actions, post{})
		if page == nil {
			page = &drawnPage{}
		}
		if form, untyped, err = page.pressed(form); err != nil {
			return act, nil, err
		}
	}
	act.Action, err = actionIn(form, run.Rules)
	return act, untyped, err
}
