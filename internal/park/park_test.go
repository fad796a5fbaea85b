package park_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
)

var bureaucracy = park.Start{RideID: "bureaucracy"}

// text encodes a value as the JSON API would.
func text(value any) string {
	if shown, ok := value.(*park.Run); ok {
		value = door.NewRunReply(context.Background(), shown)
	}
	return string(must.Get(door.Marshal(value)))
}

func actionsGiven(shown *park.Run) int {
	return len(door.NewRunReply(context.Background(), shown).Actions)
}

func act(t *testing.T, p *park.Park, shown *park.Run, action, key string) (*park.Run, error) {
	return p.Act(t.Context(), park.Act{RunID: shown.RunID, Action: parktest.Action(t, action), RetryKey: key})
}

func wantCode(t *testing.T, err error, code park.Code) {
	t.Helper()
	if err == nil || park.AsError(err).Code != code {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func ledger(t *testing.T, s *store.Store) (rows []park.LedgerRow) {
	t.Helper()
	if err := s.Ledger(t.Context(), 0, func(_ int64, row park.LedgerRow) error { rows = append(rows, row); return nil }); err != nil {
		t.Fatal(err)
	}
	return rows
}

func vaultPark(t *testing.T, s park.Store, oldNew ...string) *park.Park {
	return parktest.New(t, park.Config{Store: s, Rides: ride.Catalog{ridetest.Vault(t, oldNew...)}})
}

func unlock(shown *park.Run) string {
	return `{"type":"UNLOCK","code":` + regexp.MustCompile(`"note":(\d+)`).FindStringSubmatch(string(shown.Observation))[1] + `}`
}

func TestAFinishedRunHasOneLedgerRowOfEightFields(t *testing.T) {
	s := parktest.Store(t)
	p := parktest.New(t, park.Config{Store: s, Environment: "test"})
	parktest.Play(t, p, bureaucracy, ridetest.Perfect()[:5]...)
	shown := parktest.Play(t, p, park.Start{RideID: "Bureaucracy", Mode: run.ModeMCP}, ridetest.Perfect()...)
	if !regexp.MustCompile(`^mcp-bureaucracy-\d{13}-[0-9a-f]{32}$`).MatchString(shown.RunID) {
		t.Errorf("the id is %s", shown.RunID)
	}
	want := fmt.Sprintf(`[{"event_id":"completion:%[1]s","run_id":"%[1]s","completed_at":%[2]q,"ride_id":"bureaucracy","ride_version":"2",`+
		`"completion_status":"completed","result_status":"passed","environment":"test"}]`, shown.RunID, shown.CompletedAt)
	if got := text(ledger(t, s)); got != want {
		t.Errorf("the ledger is %s, want %s", got, want)
	}
	_, err := act(t, p, shown, `"WAIT"`, "")
	wantCode(t, err, park.CodeFinished)
}

func TestSeedsAndTheirSources(t *testing.T) {
	p, drawing := parktest.New(t, park.Config{}), vaultPark(t, nil)
	for request, want := range map[string]string{
		`{"rideId":"bureaucracy"}`:                             "0 default",
		`{"rideId":"bureaucracy","seed":null}`:                 "0 default",
		`{"rideId":"mutantweb","seed":"7"}`:                    "7 caller",
		`{"rideId":"market","seed":7.0,"randomSeed":false}`:    "7 caller",
		`{"rideId":"market","randomSeed":"true"}`:              "null drawn",
		`{"rideId":"vault"}`:                                   "null drawn",
		`{"rideId":"market","seed":9007199254740991}`:          "9007199254740991 caller",
		`{"rideId":"market","seed":9007199254740992}`:          "BAD_REQUEST",
		`{"rideId":"market","seed":-1}`:                        "BAD_REQUEST",
		`{"rideId":"market","seed":1.5}`:                       "BAD_REQUEST",
		`{"rideId":"market","seed":"NaN"}`:                     "BAD_REQUEST",
		`{"rideId":"market","seed":1,"randomSeed":true}`:       "BAD_REQUEST",
		`{"rideId":"market","seed":1,"SeedWasDrawn":true}`:     "1 caller",
		`{"rideId":"market","randomSeed":"perhaps"}`:           "BAD_REQUEST",
		`{"rideId":"dodgems"}`:                                 "UNKNOWN_RIDE",
		`{"attribution":{"campaignSource":"x"},"rideId":null}`: "BAD_REQUEST",
	} {
		start, err := park.ParseStart([]byte(request))
		var shown *park.Run
		if err == nil {
			shown, err = map[bool]*park.Park{false: p, true: drawing}[start.RideID == "vault"].Start(t.Context(), start)
		}
		got := ""
		if err != nil {
			got = string(park.AsError(err).Code)
		} else {
			got = text(shown.Seed) + " " + string(shown.SeedSource)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", request, got, want)
		}
	}
}

func TestNothingHiddenShowsUntilTheRunEnds(t *testing.T) {
	s := parktest.Store(t)
	p := vaultPark(t, s)
	var started *park.Run
	// Only the trap holds an event back, and the seed is drawn.
	for trap := false; !trap; {
		started = must.Get(p.Start(t.Context(), park.Start{RideID: "vault", RandomSeed: true}))
		trap = must.Get(started.Rules.Start(must.Get(s.LoadRun(t.Context(), started.RunID)).Seed)).Variant().Trap
	}
	pried := must.Get(act(t, p, started, `"PRY"`, "key"))
	read := must.Get(p.Run(t.Context(), started.RunID))
	_, err := p.Finished(t.Context(), started.RunID)
	wantCode(t, err, park.CodeInProgress)
	must.Get(act(t, p, started, unlock(started), ""))
	finished := must.Get(act(t, p, started, `"OPEN"`, ""))
	repeated := must.Get(act(t, p, started, `"PRY"`, "key"))

	inPlay := text(started) + text(pried) + text(read) + text(read.File()) + text(repeated)
	for _, secret := range []string{"HIDDEN-STATE", "HELD-EVENT", fmt.Sprint(*finished.Seed), strconv.Quote(finished.Variant), `"rating"`, `"scorecardToken"`} {
		if strings.Contains(inPlay, secret) || !strings.Contains(text(finished), secret) {
			t.Errorf("%s shows in play, or not at the end", secret)
		}
	}
}

func TestActionsAreGivenAtTheStartAndWhenTheyChange(t *testing.T) {
	p := vaultPark(t, nil)
	shown := must.Get(p.Start(t.Context(), park.Start{RideID: "vault"}))
	counts := []int{actionsGiven(shown)}
	for _, action := range []string{`"PRY"`, unlock(shown), `{"type":"PACK","weight":1}`} {
		counts = append(counts, actionsGiven(must.Get(act(t, p, shown, action, ""))))
	}
	counts = append(counts, actionsGiven(must.Get(p.RunAt(t.Context(), shown.RunID, 2))), actionsGiven(must.Get(p.Run(t.Context(), shown.RunID))))
	if diff := cmp.Diff([]int{4, 0, 2, 0, 2, 2}, counts); diff != "" {
		t.Error(diff)
	}
}

func TestARetryKeyReturnsTheRecordedReply(t *testing.T) {
	p := parktest.New(t, park.Config{})
	shown := parktest.Play(t, p, bureaucracy)
	var replies []*park.Run
	for _, action := range ridetest.Perfect() {
		replies = append(replies, must.Get(act(t, p, shown, string(action), "one key, other actions")))
	}
	for i, action := range ridetest.Perfect() {
		again := must.Get(act(t, p, shown, string(action), "one key, other actions"))
		if !again.Replayed || replies[i].Replayed || replies[i].Step != i+1 {
			t.Fatalf("step %d: replayed is %v, then %v", replies[i].Step, replies[i].Replayed, again.Replayed)
		}
		if again.Replayed = false; text(again) != text(replies[i]) {
			t.Errorf("step %d was\n%s\nand is replayed as\n%s", i+1, text(replies[i]), text(again))
		}
	}
}

func TestActsAtOnceThroughTwoParksAreLinedUp(t *testing.T) {
	for name, c := range map[string]struct {
		key            string
		steps, refused int
	}{
		"twenty copies with one key make one step":  {"key", 1, 0},
		"twenty acts with no key fill the run once": {"", 12, 8},
	} {
		t.Run(name, func(t *testing.T) {
			s := parktest.Store(t)
			parks := []*park.Park{parktest.New(t, park.Config{Store: s}), parktest.New(t, park.Config{Store: s})}
			shown := parktest.Play(t, parks[0], bureaucracy)
			var mutex sync.Mutex
			var group sync.WaitGroup
			fresh, refused := map[int]int{}, 0
			for i := range 20 {
				group.Go(func() {
					reply, err := act(t, parks[i%2], shown, `"WAIT"`, c.key)
					mutex.Lock()
					defer mutex.Unlock()
					if err != nil && park.AsError(err).Code == park.CodeFinished {
						refused++
					} else if err != nil {
						t.Error(err)
					} else if !reply.Replayed {
						fresh[reply.Step]++
					}
				})
			}
			group.Wait()
			for n := 1; n <= c.steps; n++ {
				if fresh[n] != 1 {
					t.Errorf("step %d was acknowledged %d times", n, fresh[n])
				}
			}
			if stored := must.Get(parks[1].Run(t.Context(), shown.RunID)); stored.Step != c.steps || refused != c.refused || len(ledger(t, s)) != c.steps/12 {
				t.Errorf("%d steps, %d refused, ledger %v", stored.Step, refused, ledger(t, s))
			}
		})
	}
}

func TestARunFinishesUnderTheRulesThatItStartedWith(t *testing.T) {
	s := parktest.Store(t)
	shown := must.Get(vaultPark(t, s).Start(t.Context(), park.Start{RideID: "vault"}))
	changed := vaultPark(t, s, `version = "1"`, `version = "2"`, "s.unlocked = True", "s.unlocked = False")
	must.Get(act(t, changed, shown, unlock(shown), ""))
	withdrawn := parktest.New(t, park.Config{Store: s})
	finished := must.Get(act(t, withdrawn, shown, `"OPEN"`, ""))
	if finished.Rating.Score != 100 || finished.Ride.Version != "1" || finished.File().RideSource != ridetest.VaultSource {
		t.Errorf("got %s", text(finished))
	}
}

func TestAFaultOfTheRideNamesItsLineAndUsesNoStep(t *testing.T) {
	p := vaultPark(t, nil)
	shown := must.Get(p.Start(t.Context(), park.Start{RideID: "vault"}))
	_, err := act(t, p, shown, `"JAM"`, "")
	wantCode(t, err, park.CodeRideFault)
	if !regexp.MustCompile(` vault\.star:\d+: .*division by zero`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
	if next := must.Get(act(t, p, shown, `"PRY"`, "")); next.Step != 1 || next.ActionsChanged {
		t.Errorf("got %s", text(next))
	}
}

// A failingStore fails the writes that its function says, before or after making them.
type failingStore struct {
	park.Store
	before, after func(park.Completion) error
}

func (f *failingStore) AppendEntry(ctx context.Context, runID string, n int, entry run.Entry, done park.Completion) error {
	var err error
	if f.before != nil {
		err = f.before(done)
	}
	if err == nil {
		err = f.Store.AppendEntry(ctx, runID, n, entry, done)
	}
	if err == nil && f.after != nil {
		err = f.after(done)
	}
	return err
}

func TestAStepThatWasNotStoredIsForgotten(t *testing.T) {
	down := func(park.Completion) error { return errors.New("disk /private/path is full") }
	s := &failingStore{Store: parktest.Store(t), before: down}
	p := parktest.New(t, park.Config{Store: s})
	shown := parktest.Play(t, p, bureaucracy)
	_, err := act(t, p, shown, `"TAKE_TICKET"`, "a")
	if wantCode(t, err, park.CodeUnavailable); strings.Contains(err.Error(), "/private") {
		t.Errorf("the visitor is told %q", err)
	}

	s.before, s.after = nil, down
	_, err = act(t, p, shown, `"TAKE_TICKET"`, "a")
	wantCode(t, err, park.CodeUnavailable)

	s.after = nil
	if reply := must.Get(act(t, p, shown, `"TAKE_TICKET"`, "a")); !reply.Replayed || reply.Step != 1 || reply.LastEvents()[0].Type != ride.EventState {
		t.Errorf("got %s", text(reply))
	}
}

func TestARunThatWasStoppedIsScoredAndTakesNoMore(t *testing.T) {
	s := parktest.Store(t)
	one, other := parktest.New(t, park.Config{Store: s}), parktest.New(t, park.Config{Store: s})
	for steps, score := range []int{15, 25} {
		shown := parktest.Play(t, one, bureaucracy, ridetest.Perfect()[:steps]...)
		stopped := must.Get(other.Stop(t.Context(), shown.RunID))
		if !stopped.Stopped || stopped.Step != steps || stopped.Rating.Score != score || text(stopped) != text(must.Get(one.Run(t.Context(), shown.RunID))) {
			t.Errorf("got %s", text(stopped))
		}
		_, err := act(t, one, shown, `"WAIT"`, "")
		wantCode(t, err, park.CodeFinished)
	}
}

type riderFunc func(run.Request) (ride.Action, error)

func (f riderFunc) Next(_ context.Context, request run.Request) (ride.Action, error) {
	return f(request)
}

func TestARiderThatFailsIsNotScored(t *testing.T) {
	s := parktest.Store(t)
	p := vaultPark(t, s)
	start := park.Start{RideID: "vault", Seed: new(int64(1)), Mode: run.ModeAdapter, Agent: run.Agent{Type: run.AgentExternal, ID: run.Anonymous, URL: "http://localhost:1/private"}}
	var last run.Request
	until := func(cause error) run.Rider {
		return riderFunc(func(request run.Request) (ride.Action, error) {
			if last = request; request.Step == 4 && cause != nil {
				return ride.Action{}, cause
			}
			return parktest.Action(t, `"PRY"`), nil
		})
	}
	_, err := p.Ride(t.Context(), start, until(errors.New("no answer")))
	wantCode(t, err, park.CodeRiderFailed)
	_, err = p.Run(t.Context(), last.RunID)
	wantCode(t, err, park.CodeUnknownRun)
	if len(last.RecentTrace) != 3 || last.RecentTrace[0].Step != 2 || strings.Contains(text(last), "HELD-EVENT") {
		t.Errorf("the rider was sent %s", text(last))
	}

	shown := must.Get(p.Ride(t.Context(), start, until(nil)))
	if shown.Hazards != shown.Ride.MaxSteps || shown.Publication != nil || len(ledger(t, s)) != 0 {
		t.Errorf("got %s, and the ledger %v", text(shown), ledger(t, s))
	}
	if evidence := text(must.Get(p.Finished(t.Context(), shown.RunID)).Evidence()); strings.Contains(evidence, "localhost") {
		t.Errorf("the evidence names the adapter: %s", evidence)
	}
}

func TestEvidenceNeverHoldsThePrivateID(t *testing.T) {
	p := parktest.New(t, park.Config{})
	shown := parktest.Play(t, p, bureaucracy)
	must.Get(act(t, p, shown, `{"type":"COMPLETE_FORM","formId":"17B","attested":true,"project":"run `+shown.RunID+`"}`, ""))
	must.Get(act(t, p, shown, `{"type":"WAIT","run":"`+strings.TrimPrefix(shown.RunID, "bureaucracy-")+`"}`, ""))
	finished := must.Get(act(t, p, shown, `{"type":"LEAVE","runId":"\u0062`+shown.RunID[1:]+`"}`, ""))
	evidence := must.Get(must.Get(p.Finished(t.Context(), shown.RunID)).Evidence().Encode())
	var file struct{ RunID string }
	if err := json.Unmarshal(evidence, &file, json.MatchCaseInsensitiveNames(true)); err != nil || file.RunID != finished.PublicID || strings.Contains(string(evidence), shown.RunID[len(shown.RunID)-32:]) {
		t.Errorf("got %v, %s", err, evidence)
	}
}
