package web

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/view/viewtest"
)

func TestAPersonsSlipsCostNoStep(t *testing.T) {
	t.Parallel()
	browser := viewtest.Chromium(t)
	p := parktest.New(t, park.Config{})
	site := parktest.Serve(t, p, Mount).URL
	board := func(b tab, rideID string) (runID string) {
		runID = parktest.Play(b, p, park.Start{RideID: rideID}).RunID
		b.open(site + door.PlayPath(runID))
		return runID
	}
	wantSteps := func(b tab, runID string, want int) {
		b.Helper()
		if got := must.Get(p.Run(b.Context(), runID)).Step; got != want {
			b.Errorf("the run has %d steps, and should have %d", got, want)
		}
	}

	for _, scripts := range []bool{true, false} {
		t.Run(fmt.Sprint("a double click, with scripts ", scripts), func(t *testing.T) {
			b := openTab(browser, t, scripts)
			for _, gap := range []time.Duration{50, 150, 300, 500} {
				runID := board(b, "bureaucracy")
				click := b.clickOn(b.find("button", "Take ticket"))
				began := time.Now()
				b.check(chromedp.Do(b.ctx, click))
				time.Sleep(gap*time.Millisecond - time.Since(began))
				b.check(chromedp.Do(b.ctx, click))
				// A busy machine may turn it into two clicks, which may take two steps.
				if took := time.Since(began); took < doubleClick {
					b.see("of 12 steps used", "What just happened")
					time.Sleep(300 * time.Millisecond)
					wantSteps(b, runID, 1)
				} else {
					t.Logf("two clicks %d ms apart took %s", gap, took)
				}
			}
		})
	}
	t.Run("a stale tab", func(t *testing.T) {
		b := openTab(browser, t, true)
		runID := board(b, "bureaucracy")
		must.Get(p.Act(t.Context(), park.Act{RunID: runID, Action: parktest.Action(t, `{"type":"READ_NOTICE"}`)}))
		b.press("Take ticket")
		b.see("The ride has moved on")
		wantSteps(b, runID, 1)
	})
	t.Run("text that was never typed in", func(t *testing.T) {
		b := openTab(browser, t, true)
		runID := board(b, "hostileweb")
		b.press("Dismiss")
		b.fill("", "Email address", "visitor@example.test")
		b.fill("", "Describe your issue", "It arrived broken.")
		b.press("Send request")
		b.see("no step was used", "It arrived broken.")
		wantSteps(b, runID, 1)
	})
	t.Run("a phone stays by the controls", func(t *testing.T) {
		b := openTab(browser, t, true)
		must.Get(chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 844, DeviceScaleFactor: 1}))
		board(b, "bureaucracy")
		b.press("Read notice")
		b.see("What just happened")
		if top := must.Get(chromedp.Run(b.ctx, chromedp.Evaluate[float64](`document.getElementById("choices").getBoundingClientRect().top`))); top < 0 || top > 844 {
			t.Errorf("the controls begin %v px from the top of the screen", top)
		}
	})
}
