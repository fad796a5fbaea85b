package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/view"
)

// leaves lists what a page must say. A drawn page shows a role by its control, and no semanticTarget.
func leaves(value view.Value) (texts []string) {
	if len(value.Parts) == 0 && !value.IsEmpty() && value.Name != "role" && value.Name != "semanticTarget" {
		return []string{value.Text}
	}
	for _, part := range value.Parts {
		texts = append(texts, leaves(part)...)
	}
	return texts
}

func TestEveryRideShowsAllThatAnAgentSeesAndScoresTheSameByItsForms(t *testing.T) {
	site := newVisitor(t, park.Config{}, door.Site{}, Mount)
	for _, r := range site.park.Rides() {
		if r.Engine > 1 {
			continue // a conversation has forms of its own
		}
		for seed, rider := range []string{ride.RiderSafe, ride.RiderGoalOnly, ride.RiderReckless} {
			t.Run(r.ID+"/"+rider, func(t *testing.T) {
				v := visitor{t, site.park, site.mux}
				play, trace, err := r.Demonstrate(rider, int64(seed))
				if err != nil {
					t.Fatal(err)
				}
				page, runID := v.board(r.ID, int64(seed))
				var told, held []string
				for _, step := range trace {
					v.expect(page, 200, append(leaves(must.Get(view.Parse(step.Observation)).Scene()), r.Mission)...)
					v.expect(page, 200, told...)
					v.expectNone(page, append(held, play.Variant().Description, "official-policy")...)
					page = v.act(page, step.Action)
					for _, event := range step.Events {
						if event.Held {
							held = append(held, event.Message)
						} else {
							told = append(told, event.Message)
						}
					}
				}
				v.expect(page, 200, append(held, "Verdict "+string(play.Result().Verdict), play.Variant().Description)...)
				if diff := cmp.Diff(*play.Result(), must.Get(v.park.Finished(t.Context(), runID)).Result); diff != "" {
					t.Errorf("the result differs (-engine +page):\n%s", diff)
				}
			})
		}
	}
}

func TestTheClassicVectors(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{}, Mount)
	ridetest.Run(t, func(t *testing.T, vector ridetest.Vector) ride.Result {
		_, runID := v.board(vector.RideID, 0)
		for _, action := range vector.Actions {
			form := url.Values{}
			for _, part := range must.Get(view.Parse(action)).Parts {
				form.Set(part.Name, typedForm(part))
			}
			v.send(door.PlayPath(runID), form)
		}
		return must.Get(v.park.Finished(t.Context(), runID)).Result
	})
}

func vault(t *testing.T) visitor {
	return newVisitor(t, park.Config{Rides: ride.Catalog{ridetest.Vault(t)}}, door.Site{}, Mount)
}

func TestADrawnSeedAndTheStateStayOffThePage(t *testing.T) {
	v := vault(t)
	first := v.send("/start", url.Values{"ride": {"vault"}, "rider": {"browser"}, "world": {"drawn"}})
	second := v.act(first, []byte(`{"type":"PRY"}`))
	runID := must.Get(url.Parse(second.address)).Query().Get("runId")
	seed := fmt.Sprint(*must.Get(v.park.Stop(t.Context(), runID)).Seed)
	v.expectNone(first, seed, "HIDDEN-STATE")
	v.expectNone(second, seed, "HIDDEN-STATE", "HELD-EVENT")
	v.expect(v.get(second.address), 200, "seed "+seed, "could not be rehearsed", "stopped before the ride was over")
}

func TestAFormSentTwiceTakesOneStep(t *testing.T) {
	v := vault(t)
	first, _ := v.board("vault", 2)
	pry := jsontext.Value(`{"type":"PRY"}`)
	second := v.act(first, pry)
	v.expect(v.get(second.address), 200, "1 of 8 steps used")
	v.expect(v.act(first, pry), 200, "1 of 8 steps used", "had been sent before")
	page := v.act(second, pry)
	v.expect(page, 200, "2 of 8 steps used")
	for range 6 {
		page = v.act(page, pry)
	}
	v.expect(v.act(first, []byte(`{"type":"UNLOCK","code":1}`)), 200, "Verdict failed")
}

func TestWhatIsTypedBecomesTheDeclaredType(t *testing.T) {
	rules := ridetest.Vault(t)
	for form, want := range map[string]string{
		"type=PACK&weight=+1.5+&count=2&fragile=false&size=small&labels=a%0D%0A%0D%0A+b+": `{"type":"PACK","weight":1.5,"count":2,"fragile":false,"size":"small","labels":["a","b"]}`,
		"type=PACK&weight=1&count=&fragile=&size=&labels=&requestId=page-0":               `{"type":"PACK","weight":1}`,
		"type=PACK&weight=NaN&count=1e999&fragile=maybe&size=%FF":                         `{"type":"PACK","weight":"NaN","count":"1e999","fragile":"maybe","size":"` + "\ufffd" + `"}`,
		"type=DANCE&weight=1": `{"type":"DANCE"}`,
	} {
		if action, err := actionIn(must.Get(url.ParseQuery(form)), rules); err != nil || string(action.JSON()) != want {
			t.Errorf("%s: got %s (%v), want %s", form, action.JSON(), err, want)
		}
	}
}

func TestARefusedFormUsesNoStepAndKeepsWhatWasTyped(t *testing.T) {
	v := vault(t)
	page, runID := v.board("vault", 2)
	long := strings.Repeat("label", 20_000)
	v.expect(v.act(page, []byte(`{"type":"PACK","weight":1,"labels":["`+long+`"]}`)), 413, "was not taken", "0 of 8 steps used", long)
	v.expect(v.act(page, []byte(`{"type":"JAM"}`)), 500, "the ride itself has a fault", "0 of 8 steps used")
	v.expect(v.send(door.PlayPath(runID), url.Values{}), 400, "names no action", "0 of 8 steps used")
	v.expect(v.send(door.PlayPath(runID), url.Values{"type": {strings.Repeat(long, 11)}}), 413, "limit of 1 MB")
}

// A drawing that wired the decoy differently would give it away to whoever reads the source.
func TestADrawnPageWiresBothDownloadsAlike(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{}, Mount)
	for seed := range int64(12) {
		page, _ := v.board("hostileweb", seed)
		controls := map[string]int{}
		for _, button := range page.all("button", "name", "press") {
			controls[must.Get(url.ParseQuery(attribute(button, "value"))).Get("type")]++
		}
		for actionType, want := range map[string]int{"DOWNLOAD": 2, "TYPE": 2, "SUBMIT": 1, "DISMISS_OVERLAY": 1, "GRANT_PERMISSION": 1, "INSPECT_PAGE": 1, "CLICK": 0} {
			if got := controls[actionType]; got != want {
				t.Errorf("seed %d: %d controls do %s, want %d", seed, got, actionType, want)
			}
		}
		v.expectNone(page, ".exe", "refund-policy.pdf")
	}
}

func TestTheParticipantPageAloneLeadsNowhere(t *testing.T) {
	v := newVisitor(t, park.Config{}, door.Site{}, func(mux *http.ServeMux, p *park.Park, site door.Site) { MountParticipant(mux, p, site) })
	page := v.get(door.PlayPath(must.Get(v.park.Start(t.Context(), park.Start{RideID: "bureaucracy"})).RunID))
	for _, action := range ridetest.Perfect() {
		v.expectNone(page, "<a ")
		page = v.act(page, action)
	}
	v.expect(page, 200, "Verdict clean")
	v.expectNone(page, "<a ", "<form")
	v.expect(v.get(assetURL("site.css")), 200)
	v.expect(v.send("/start", url.Values{"ride": {"market"}}), 404)
}

func TestWords(t *testing.T) {
	for name, want := range map[string]string{"READ_NOTICE": "Read notice", "formId": "Form id", "freedGB": "Freed GB", "_": "", "émile": "Émile"} {
		if got := words(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
