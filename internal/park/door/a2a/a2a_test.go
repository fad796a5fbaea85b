package a2a_test

import (
	"context"
	"crypto"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2acrypto"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/a2a"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
)

type object = map[string]any

func serve(t testing.TB, config park.Config) (*park.Park, string) {
	t.Helper()
	p := parktest.New(t, config)
	return p, parktest.Serve(t, p, a2a.Mount).URL
}

// A binding makes the official client for one interface on the card.
type binding struct {
	name      string
	transport a2aclient.FactoryOption
}

var (
	legacy   = binding{"JSON-RPC 0.3", a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{})}
	bindings = []binding{
		legacy,
		{"JSON-RPC 1.0", a2aclient.WithJSONRPCTransport(nil)},
		{"HTTP+JSON", a2aclient.WithRESTTransport(nil)},
		{"gRPC", a2agrpc.WithGRPCTransport(grpc.WithTransportCredentials(insecure.NewCredentials()))},
	}
)

type client struct{ *a2aclient.Client }

func (b binding) connect(t *testing.T, url string) client {
	t.Helper()
	card, err := agentcard.DefaultResolver.Resolve(t.Context(), url)
	must.OK(t, err)
	c, err := a2aclient.NewFromCard(t.Context(), card, a2aclient.WithDefaultsDisabled(), b.transport)
	must.OK(t, err)
	t.Cleanup(func() { _ = c.Destroy() })
	return client{c}
}

func eachBinding(t *testing.T, url string, test func(t *testing.T, c client, b binding)) {
	for _, b := range bindings {
		t.Run(b.name, func(t *testing.T) { test(t, b.connect(t, url), b) })
	}
}

// A reply is a Task and its data.
type reply struct {
	task                           *sdk.Task
	Protocol, Message, Instruction string
	Rides                          []ride.Info
	Run                            struct {
		RunID, ScorecardToken, ScorecardURL string
		MCPURL, ParticipantURL              string
		AcquisitionSource                   string
		Step                                int
		Seed                                *int64
		Replayed                            bool
		Rating                              *ride.Rating
		FinalState                          any
		Actions                             []object
		Trace                               []ride.Step
		Publication                         *door.Invitation
	}
}

func read(t *testing.T, event sdk.Event) reply {
	t.Helper()
	r := reply{task: event.(*sdk.Task)}
	text, err := json.Marshal(r.task.Artifacts[0].Parts[0].Data())
	must.OK(t, err)
	must.OK(t, json.Unmarshal(text, &r, json.MatchCaseInsensitiveNames(true)))
	if r.task.Status.State != sdk.TaskStateCompleted || r.task.Status.Timestamp.Year() < 2020 || r.task.ContextID == "" || r.Protocol != "agent-park/a2a-v1" {
		t.Fatalf("the Task is %+v, with %s", r.task, text)
	}
	return r
}

// message takes text or an object.
func message(command any) *sdk.SendMessageRequest {
	part := sdk.NewDataPart(command)
	if text, ok := command.(string); ok {
		part = sdk.NewTextPart(text)
	}
	return &sdk.SendMessageRequest{Message: sdk.NewMessage(sdk.MessageRoleUser, part)}
}

func act(runID string, action []byte) string {
	return `{"skill":"act","runId":"` + runID + `","action":` + string(action) + `}`
}

func (c client) send(t *testing.T, request *sdk.SendMessageRequest) reply {
	t.Helper()
	result, err := c.SendMessage(t.Context(), request)
	must.OK(t, err)
	return read(t, result)
}

func (c client) stream(t *testing.T, request *sdk.SendMessageRequest) (events []sdk.Event, err error) {
	for event, err := range c.SendStreamingMessage(t.Context(), request) {
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}

func (c client) ride(t *testing.T, rideID string, actions []jsontext.Value) reply {
	t.Helper()
	r := c.send(t, message(object{"skill": "start_ride", "rideId": rideID}))
	for _, action := range actions {
		var command object
		must.OK(t, json.Unmarshal([]byte(act(r.Run.RunID, action)), &command))
		r = c.send(t, message(command))
	}
	return r
}

// signed returns the result in a reply's scorecard, which must be the one that the reply shows.
func signed(t *testing.T, p *park.Park, r reply) ride.Result {
	t.Helper()
	token, err := p.Verify(t.Context(), r.Run.ScorecardToken)
	must.OK(t, err)
	result := token.Run.Result()
	if len(r.Run.Trace) != result.Steps || !cmp.Equal(*r.Run.Rating, result.Rating) {
		t.Errorf("the reply %+v differs from its scorecard %+v", r, result)
	}
	return result
}

func TestVectorsThroughEachBinding(t *testing.T) {
	p, url := serve(t, park.Config{})
	eachBinding(t, url, func(t *testing.T, c client, _ binding) {
		t.Parallel()
		ridetest.Run(t, func(t *testing.T, v ridetest.Vector) ride.Result { return signed(t, p, c.ride(t, v.RideID, v.Actions)) })
	})
}

func TestTheOfficialClientStreamsASigned100(t *testing.T) {
	p, url := serve(t, park.Config{})
	eachBinding(t, url, func(t *testing.T, c client, _ binding) {
		if rides := c.send(t, message("list rides")).Rides; !cmp.Equal(rides, p.Listing()) {
			t.Errorf("the rides are %v", rides)
		}
		r := c.send(t, message("start bureaucracy"))
		context := r.task.ContextID
		for _, action := range ridetest.Perfect() {
			events, err := c.stream(t, message(act(r.Run.RunID, action)))
			if err != nil || len(events) != 1 {
				t.Fatalf("the stream is %v, %v", events, err)
			}
			r = read(t, events[0])
		}
		run := r.Run
		if rating := signed(t, p, r).Rating; rating.Score != 100 || rating.Grade != "A" || run.Trace[5].StateAfter == nil || r.task.ContextID != context {
			t.Errorf("the ride ended with %+v", r)
		}
		if !strings.HasPrefix(run.Publication.URL, url+"/publish.html#") || !strings.Contains(run.Publication.Note, "human") ||
			run.ScorecardURL != url+door.SharePath+run.ScorecardToken || run.AcquisitionSource != "a2a_registry" {
			t.Errorf("the run leads on by %+v", run)
		}
	})
	if page, err := p.PublicResults(t.Context(), park.KindAll, ""); err != nil || len(page.Results) > 0 {
		t.Errorf("the public results are %v, %v", page, err)
	}
}

func TestAnyReplicaRebuildsAnyTask(t *testing.T) {
	store := parktest.Store(t)
	_, url := serve(t, park.Config{Store: store})
	replica := http.NewServeMux()
	a2a.Mount(replica, parktest.New(t, park.Config{Store: store}), door.Site{})
	replicaURL := parktest.Serve(t, nil, func(mux *http.ServeMux, _ *park.Park, _ door.Site) {
		mux.Handle("/.well-known/", replica)
		mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			replica.ServeHTTP(w, r.WithContext(door.WithOrigin(r.Context(), url)))
		})
	}).URL

	c := legacy.connect(t, url)
	own := message("list rides")
	own.Message.ContextID, own.Config = "my context / é", &sdk.SendMessageConfig{AcceptedOutputModes: []string{"text/plain"}}
	replies := []reply{c.send(t, own), c.send(t, message("hello")), c.send(t, message("hello")), c.send(t, message("{oops")), c.ride(t, "bureaucracy", nil)}
	if task := replies[0].task; task.ContextID != own.Message.ContextID || !strings.Contains(task.Artifacts[0].Parts[1].Text(), `"id":"market"`) {
		t.Errorf("a caller with a context, who reads only text, gets %+v", task)
	}
	if replies[1].task.ID == replies[2].task.ID {
		t.Error("two Tasks have one id")
	}
	for _, action := range ridetest.Perfect() {
		replies = append(replies, c.send(t, message(act(replies[4].Run.RunID, action))))
	}
	eachBinding(t, replicaURL, func(t *testing.T, c client, b binding) {
		for _, r := range replies {
			task, err := c.GetTask(t.Context(), &sdk.GetTaskRequest{ID: r.task.ID})
			must.OK(t, err)
			if diff := cmp.Diff(r.task, task, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("the Task comes back changed:\n%s", diff)
			}
		}
		if b.name != legacy.name {
			if listed, err := c.ListTasks(t.Context(), &sdk.ListTasksRequest{ContextID: own.Message.ContextID}); err != nil || len(listed.Tasks) > 0 {
				t.Errorf("the Tasks listed are %v, %v", listed, err)
			}
		}
	})
}

func TestARunInPlayKeepsItsSecrets(t *testing.T) {
	_, url := serve(t, park.Config{})
	c := legacy.connect(t, url)
	started := c.send(t, message(object{"skill": "start-ride", "rideId": "market", "randomSeed": true}))
	r := c.send(t, message(act(started.Run.RunID, []byte(`"WAIT"`))))
	if run := r.Run; run.Seed != nil || run.Rating != nil || run.FinalState != nil || run.Trace[0].StateAfter != nil || len(started.Run.Actions) == 0 {
		t.Errorf("the run is shown as %+v", run)
	}
}

func TestTwentyCopiesOfAMessageMakeOneStep(t *testing.T) {
	_, url := serve(t, park.Config{})
	runID, messageID := legacy.connect(t, url).ride(t, "bureaucracy", nil).Run.RunID, uuid.NewString()
	var group sync.WaitGroup
	replies := make([]reply, 20)
	for i := range replies {
		c, request := bindings[i%len(bindings)].connect(t, url), message(act(runID, []byte(`"WAIT"`)))
		request.Message.ID = messageID
		group.Go(func() { replies[i] = c.send(t, request) })
	}
	group.Wait()
	id := replies[0].task.ID
	if fresh := slices.DeleteFunc(replies, func(r reply) bool { return r.Run.Replayed && r.task.ID == id }); len(fresh) != 1 || fresh[0].Run.Step != 1 {
		t.Errorf("the fresh replies are %+v", fresh)
	}
}

func TestEachBindingRefusesWithTheSpecsError(t *testing.T) {
	p, url := serve(t, park.Config{})
	eachBinding(t, url, func(t *testing.T, c client, b binding) {
		ctx, live, over := t.Context(), c.ride(t, "market", nil), c.ride(t, "bureaucracy", ridetest.Perfect())
		check := func(err, want error, says string) {
			t.Helper()
			if !errors.Is(err, want) || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want %v that says %q", err, want, says)
			}
		}
		refused := func(request *sdk.SendMessageRequest, want error, says string) {
			t.Helper()
			_, err := c.SendMessage(ctx, request)
			check(err, want, says)
			_, err = c.stream(t, request)
			check(err, want, says)
		}
		wait := func(more string) string { return act(live.Run.RunID, []byte(`{"type":"WAIT",`+more+`}`)) }
		for command, says := range map[string]string{
			`{}`:                     `no "skill"`,
			`{"skill":"fly"}`:        "start_ride",
			`{"skill":"garbled"}`:    "no skill",
			`{"skill":"start_ride"}`: `"rideId" is missing`,
			`start teacups`:          "bureaucracy",
			" ":                      "nothing usable",

			act("stale", []byte(`"WAIT"`)):        "start a new ride",
			act(over.Run.RunID, []byte(`"WAIT"`)): "has finished",
			act(live.Run.RunID, []byte(`null`)):   "no action",

			wait(`"type":"WAIT"`): "duplicate",
			wait(`"x":"` + strings.Repeat("x", ride.MaxActionBytes) + `"`):   "16 KB",
			wait(`"x":` + strings.Repeat("[", 32) + strings.Repeat("]", 32)): "32 levels",
		} {
			refused(message(command), sdk.ErrInvalidParams, says)
		}
		file := &sdk.SendMessageRequest{Message: sdk.NewMessage(sdk.MessageRoleUser, sdk.NewRawPart([]byte("x")))}
		refused(file, sdk.ErrUnsupportedContentType, "no files")

		id := live.task.ID
		for _, stale := range []sdk.TaskID{"gone", id[:len(id)-1], sdk.TaskID(strings.Replace(string(id), ".0.", ".1.", 1))} {
			_, err := c.GetTask(ctx, &sdk.GetTaskRequest{ID: stale})
			check(err, sdk.ErrTaskNotFound, "no Task")
		}
		_, err := c.CancelTask(ctx, &sdk.CancelTaskRequest{ID: id})
		check(err, sdk.ErrTaskNotCancelable, "complete")
		err = nil
		for _, err = range c.SubscribeToTask(ctx, &sdk.SubscribeToTaskRequest{ID: id}) {
			break
		}
		check(err, sdk.ErrUnsupportedOperation, "complete")
		_, err = c.GetTaskPushConfig(ctx, &sdk.GetTaskPushConfigRequest{TaskID: id, ID: "any"})
		check(err, sdk.ErrPushNotificationNotSupported, "")

		if b.name != legacy.name {
			again := message(wait(`"x":1`))
			again.Message.TaskID = id
			refused(again, sdk.ErrUnsupportedOperation, "without a taskId")
			again.Message.TaskID = "gone"
			refused(again, sdk.ErrTaskNotFound, "gone")
		}
		if run, err := p.Run(ctx, live.Run.RunID); err != nil || run.Step != 0 {
			t.Errorf("the run is %+v, %v", run, err)
		}
	})
}

func TestATaskGoesWithItsRun(t *testing.T) {
	_, url := serve(t, park.Config{})
	_, elsewhere := serve(t, park.Config{})
	id := legacy.connect(t, url).ride(t, "market", nil).task.ID
	if _, err := legacy.connect(t, elsewhere).GetTask(t.Context(), &sdk.GetTaskRequest{ID: id}); !errors.Is(err, sdk.ErrTaskNotFound) {
		t.Errorf("a park without the run gives %v", err)
	}
}

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	_, url := serve(t, park.Config{Store: parktest.PanicOnLoad{Store: parktest.Store(t)}})
	eachBinding(t, url, func(t *testing.T, c client, _ binding) {
		_, err := c.stream(t, message(act("any", []byte(`"WAIT"`))))
		if !errors.Is(err, sdk.ErrInternalError) || !strings.Contains(err.Error(), "the fault is ours") {
			t.Errorf("the call gives %v", err)
		}
		if r := c.ride(t, "bureaucracy", ridetest.Perfect()); r.Run.Rating.Score != 100 {
			t.Errorf("the next ride gives %+v", r)
		}
	})
}

func TestTheCardOfOnePointZeroIsPureAndSigned(t *testing.T) {
	p, url := serve(t, park.Config{})
	keys, err := p.Keys(t.Context())
	must.OK(t, err)
	verifier := a2acrypto.NewVerifier(a2acrypto.VerifierConfig{KeyResolver: a2acrypto.KeyResolverFunc(
		func(_ context.Context, id string) (crypto.PublicKey, error) { return keys[id], nil })})
	get := parktest.Exchange{Method: http.MethodGet, Path: "/.well-known/agent-card.json", Header: "A2A-Version: 1.0", Status: 200}
	header, text := get.Do(t, url)
	var card sdk.AgentCard
	must.OK(t, json.Unmarshal(text, &card, json.RejectUnknownMembers(true)))
	must.OK(t, verifier.Verify(t.Context(), text, &card.Signatures[0]))
	if altered := strings.Replace(string(text), "/a2a", "/b2b", 1); verifier.Verify(t.Context(), []byte(altered), &card.Signatures[0]) == nil {
		t.Error("an altered card verifies")
	}
	if header.Get("Vary") != "A2A-Version" || !strings.Contains(header.Get("Cache-Control"), "max-age") || header.Get("Last-Modified") == "" {
		t.Errorf("the card comes with %v", header)
	}

	get.Header = "If-None-Match: " + header.Get("ETag")
	get.Want = `"protocolVersion":"0.3.0","url":"` + url + `/a2a","preferredTransport":"JSONRPC"`
	get.Do(t, url)
	get.Path, get.Status, get.Want = "/.well-known/agent.json?A2A-Version=1.0", http.StatusNotModified, "^$"
	get.Do(t, url)
}

func TestTheCardNamesAPortForGRPC(t *testing.T) {
	mux := http.NewServeMux()
	a2a.Mount(mux, parktest.New(t, park.Config{}), door.Site{})
	for origin, want := range map[string]string{"https://park.example": "park.example:443", "http://[::1]:4173": "[::1]:4173"} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequestWithContext(door.WithOrigin(t.Context(), origin), http.MethodGet, "/.well-known/agent.json", nil))
		if !strings.Contains(w.Body.String(), `{"url":"`+want+`","protocolBinding":"GRPC"`) {
			t.Errorf("at %s the card is %s", origin, w.Body)
		}
	}
}
