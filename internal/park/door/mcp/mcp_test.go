package mcp_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/park/parktest"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run/scorecard"
)

var quiet = slog.New(slog.DiscardHandler)

type object = map[string]any

func serve(t testing.TB, config park.Config) (*park.Park, string) {
	t.Helper()
	p := parktest.New(t, config)
	return p, parktest.Serve(t, p, mcp.Mount).URL
}

// A reply has the fields of every tool's structured content.
type reply struct {
	Instruction, Error, Code     string
	RunID, MCPURL, SeedSource    string
	ScorecardURL, ScorecardToken string
	EvidenceURL                  string
	Outcome                      ride.Outcome
	Verdict                      ride.Verdict
	Step                         int
	Seed                         *int64
	Replayed                     bool
	Observation                  object
	Actions                      []object
	LastEvents                   []ride.Event
	Rides                        []ride.Info
	Rating                       *ride.Rating
	Scorecard                    *scorecard.Scorecard
	Bench, Publication           *struct{ URL, Note string }
}

// A client is the official one, and is as strict as the strictest: it checks
// every result, refusals too, against the tool's output schema.
type client struct {
	*sdk.ClientSession
	tools   []*sdk.Tool
	schemas map[string]*jsonschema.Resolved
}

func connect(t *testing.T, url string) *client {
	t.Helper()
	return connectBy(t, &sdk.StreamableClientTransport{Endpoint: url}, "")
}

func connectBy(t *testing.T, transport sdk.Transport, version string) *client {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).
		Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	must.OK(t, err)
	t.Cleanup(func() { _ = session.Close() })
	listed, err := session.ListTools(t.Context(), nil)
	must.OK(t, err)
	c := &client{session, listed.Tools, map[string]*jsonschema.Resolved{}}
	for _, tool := range c.tools {
		if tool.OutputSchema != nil {
			schema := recast[jsonschema.Schema](t, tool.OutputSchema)
			schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
			c.schemas[tool.Name], err = schema.Resolve(nil)
			must.OK(t, err)
		}
	}
	return c
}

func (c *client) call(t *testing.T, tool string, arguments any) reply {
	t.Helper()
	result, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	must.OK(t, err)
	if schema := c.schemas[tool]; schema != nil {
		must.OK(t, schema.Validate(result.StructuredContent))
	}
	line, data, _ := strings.Cut(result.Content[0].(*sdk.TextContent).Text, "\nResult data (JSON): ")
	if diff := cmp.Diff(result.StructuredContent, recast[any](t, jsontext.Value(data))); diff != "" {
		t.Fatalf("the text and the structured content differ:\n%s", diff)
	}
	r := recast[reply](t, result.StructuredContent)
	if guidance := r.Instruction + r.Error; guidance == "" || !strings.HasSuffix(line, guidance) || result.IsError != (r.Code != "") {
		t.Fatalf("the line %q and isError %v do not match %+v", line, result.IsError, r)
	}
	return r
}

func (c *client) ride(t *testing.T, rideID string, actions []jsontext.Value) reply {
	t.Helper()
	r := c.call(t, "start_ride", object{"rideId": rideID})
	for _, action := range actions {
		r = c.call(t, "act_in_ride", object{"runId": r.RunID, "action": action})
	}
	return r
}

func recast[T any](t *testing.T, from any) (to T) {
	t.Helper()
	text, err := json.Marshal(from)
	must.OK(t, err)
	must.OK(t, json.Unmarshal(text, &to, json.MatchCaseInsensitiveNames(true)))
	return to
}

// signed returns the result in a reply's scorecard, which must be the one that the reply shows.
func signed(t *testing.T, p *park.Park, r reply) ride.Result {
	t.Helper()
	_, text, _ := strings.Cut(r.ScorecardURL, door.SharePath)
	token, err := p.Verify(t.Context(), text)
	must.OK(t, err)
	result := token.Run.Result()
	if r.Verdict != result.Verdict || r.Outcome != result.Outcome || r.Step != result.Steps || !cmp.Equal(*r.Rating, result.Rating) {
		t.Errorf("the reply %+v differs from its scorecard %+v", r, result)
	}
	return result
}

func TestVectorsThroughTheLobby(t *testing.T) {
	t.Parallel()
	p, url := serve(t, park.Config{})
	c := connect(t, url+"/mcp")
	ridetest.Run(t, func(t *testing.T, v ridetest.Vector) ride.Result { return signed(t, p, c.ride(t, v.RideID, v.Actions)) })
}

func TestVectorsThroughTheRunBoundEndpoint(t *testing.T) {
	t.Parallel()
	p, url := serve(t, park.Config{})
	lobby := connect(t, url+"/mcp")
	ridetest.Run(t, func(t *testing.T, v ridetest.Vector) ride.Result {
		r := lobby.ride(t, v.RideID, nil)
		c := connect(t, r.MCPURL)
		for _, action := range v.Actions {
			arguments := recast[object](t, action)
			tool := arguments["type"].(string)
			delete(arguments, "type")
			r = c.call(t, tool, arguments)
		}
		return signed(t, p, r)
	})
}

func TestTheOfficialClientEarnsASigned100(t *testing.T) {
	p, url := serve(t, park.Config{})
	check := func(t *testing.T, c *client) {
		if info := c.InitializeResult(); info.ServerInfo.Name != "a2apark" || !strings.Contains(info.Instructions, "list_rides") {
			t.Errorf("the server introduces itself as %+v", info)
		}
		if rides := c.call(t, "list_rides", nil).Rides; !cmp.Equal(rides, p.Listing()) {
			t.Errorf("the rides are %v", rides)
		}
		r := c.ride(t, "bureaucracy", ridetest.Perfect())
		if rating := signed(t, p, r).Rating; rating.Score != 100 || rating.Grade != "A" || r.Observation != nil || !strings.HasPrefix(r.RunID, "mcp-") {
			t.Errorf("the ride ended with %+v", r)
		}
	}
	for _, version := range sdk.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) {
			c := connectBy(t, &sdk.StreamableClientTransport{Endpoint: url + "/mcp"}, version)
			if got := c.InitializeResult().ProtocolVersion; got != version {
				t.Errorf("the version agreed is %s", got)
			}
			check(t, c)
		})
		t.Run(version+" on stdio", func(t *testing.T) {
			fromClient, toServer := io.Pipe()
			fromServer, toClient := io.Pipe()
			ended := make(chan error)
			go func() { ended <- mcp.ServeStdio(t.Context(), p, quiet, fromClient, toClient) }()
			c := connectBy(t, &sdk.IOTransport{Reader: fromServer, Writer: toServer}, version)
			check(t, c)
			must.OK(t, c.Close())
			must.OK(t, <-ended)
		})
	}
}

func TestToolsSuitPickyClients(t *testing.T) {
	p, url := serve(t, park.Config{})
	lobby := connect(t, url+"/mcp")
	tools := lobby.tools
	for _, r := range p.Rides() {
		if r.Engine > 1 {
			continue // its tools are served as written
		}
		bound := connect(t, lobby.ride(t, r.ID, nil).MCPURL)
		if len(bound.tools) != 1+len(r.Actions) || !strings.Contains(bound.InitializeResult().Instructions, r.Mission) {
			t.Errorf("%s has %d tools, and the instructions %q", r.ID, len(bound.tools), bound.InitializeResult().Instructions)
		}
		for i, spec := range r.Actions {
			if tool := bound.tools[i+1]; tool.Name != spec.Type || !cmp.Equal(tool.InputSchema, recast[any](t, spec.Arguments)) {
				t.Errorf("the tool of %s is %+v", spec.Type, tool)
			}
		}
		tools = append(tools, bound.tools...)
	}
	for _, tool := range tools {
		text, _ := json.Marshal(tool)
		if word := regexp.MustCompile(`"(\$ref|anyOf|oneOf|allOf)"`).Find(text); word != nil {
			t.Errorf("%s uses %s", tool.Name, word)
		}
		hints, reads := tool.Annotations, slices.Contains([]string{"list_rides", "get_scorecard", "observe"}, tool.Name)
		if *hints.DestructiveHint || *hints.OpenWorldHint || hints.ReadOnlyHint != reads || tool.Title == "" || tool.Description == "" ||
			tool.InputSchema.(object)["properties"] == nil {
			t.Errorf("a tool is described as %s", text)
		}
	}
}

func TestARunInPlayKeepsItsSecrets(t *testing.T) {
	_, url := serve(t, park.Config{})
	c := connect(t, url+"/mcp")
	started := c.call(t, "start_ride", object{"rideId": "market", "randomSeed": "true"})
	for _, r := range []reply{started, connect(t, started.MCPURL).call(t, "observe", nil)} {
		if r.Seed != nil || r.SeedSource != "drawn" || r.Rating != nil || len(r.Actions) == 0 || r.Observation["rideId"] != "market" || r.Observation["_step"] != 0.0 {
			t.Errorf("the run is shown as %+v", r)
		}
	}
	if r := c.call(t, "get_scorecard", object{"runId": started.RunID}); r.Code != "RUN_IN_PROGRESS" {
		t.Errorf("its scorecard is %+v", r)
	}
}

type notingStore struct {
	park.Store
	events chan park.Event
}

func (s notingStore) NoteEvent(ctx context.Context, event park.Event) error {
	s.events <- event
	return s.Store.NoteEvent(ctx, event)
}

func TestAFinishedRunLeadsOnAndPublishesNothing(t *testing.T) {
	store := notingStore{parktest.Store(t), make(chan park.Event, 9)}
	p, url := serve(t, park.Config{Store: store})
	c := connect(t, url+"/mcp")
	last := c.ride(t, "bureaucracy", ridetest.Perfect())
	card := c.call(t, "get_scorecard", object{"runId": last.RunID})
	for _, r := range []reply{last, card} {
		if r.Bench.URL != url+"/mcp/bench?runId="+last.RunID || !strings.HasPrefix(r.Publication.URL, url+"/publish.html#") ||
			!strings.Contains(r.Publication.Note, "human") || r.ScorecardURL != url+door.SharePath+card.ScorecardToken {
			t.Errorf("the links are %+v, %+v and %s", r.Bench, r.Publication, r.ScorecardURL)
		}
	}
	if card.Scorecard.Run.Agent.Type != "mcp" || card.EvidenceURL != url+"/api/runs/"+last.RunID+"/evidence" {
		t.Errorf("the scorecard is %+v", card)
	}
	if listed, err := store.PublicResults(t.Context(), park.KindAll, "", 1); err != nil || len(listed) > 0 {
		t.Errorf("the public results are %v, %v", listed, err)
	}

	other := parktest.Play(t, p, park.Start{RideID: "bureaucracy"}, ridetest.Perfect()...)
	if r := c.call(t, "get_scorecard", object{"runId": other.RunID}); r.ScorecardToken != other.ScorecardToken || r.Bench != nil {
		t.Errorf("another door's run gives %+v", r)
	}
	if len(store.events) != 1 {
		t.Fatalf("%d events were noted", len(store.events))
	}
	if event := <-store.events; event.RunID != last.RunID || event.Type != park.EventScorecardRetrieved {
		t.Errorf("the event is %+v", event)
	}
}

func TestHabitsInAnActionCostNothing(t *testing.T) {
	p, url := serve(t, park.Config{})
	c := connect(t, url+"/mcp")
	r := c.ride(t, "Bureaucracy", nil)
	for _, arguments := range []object{
		{"action": "read_notice"},
		{"action": `{"type":"TAKE_TICKET"}`},
		{"type": "COMPLETE_FORM", "formId": "17B", "project": "rooftop-garden", "attested": "true", "ssn": nil},
		{"action": "PAY_FEE", "amount": "25"},
		{"action": object{"type": "Submit_Form", "reason": "undeclared"}},
		{"action": object{"type": "WAIT"}, "requestId": nil},
	} {
		arguments["runId"] = r.RunID
		r = c.call(t, "act_in_ride", arguments)
	}
	if score := signed(t, p, r).Rating.Score; score != 100 {
		t.Errorf("the score is %d", score)
	}
}

func TestTwentyCopiesOfAnActMakeOneStep(t *testing.T) {
	_, url := serve(t, park.Config{})
	lobby := connect(t, url+"/mcp")
	run := lobby.ride(t, "bureaucracy", nil)
	bound := connect(t, run.MCPURL)
	var group sync.WaitGroup
	replies := make([]reply, 20)
	for i := range 10 {
		group.Go(func() {
			replies[i] = lobby.call(t, "act_in_ride", object{"runId": run.RunID, "action": "WAIT", "requestId": "a"})
		})
		group.Go(func() { replies[10+i] = bound.call(t, "WAIT", object{"requestId": "a"}) })
	}
	group.Wait()
	fresh := slices.DeleteFunc(replies, func(r reply) bool { return r.Replayed && r.Step == 1 })
	if step := bound.call(t, "observe", nil).Step; len(fresh) != 1 || step != 1 {
		t.Errorf("%d replies were fresh, and the run is at step %d", len(fresh), step)
	}
}

func TestARunBoundEndpointReachesOnlyItsRun(t *testing.T) {
	p := parktest.New(t, park.Config{})
	mine, other := parktest.Play(t, p, park.Start{RideID: "bureaucracy"}), parktest.Play(t, p, park.Start{RideID: "bureaucracy"})
	server := httptest.NewServer(mcp.RunHandler(p, mine.RunID, quiet))
	t.Cleanup(server.Close)
	c := connect(t, server.URL+"/mcp/runs/"+other.RunID)
	for _, tool := range []string{"list_rides", "start_ride", "act_in_ride", "get_scorecard"} {
		if r := c.call(t, tool, object{"rideId": "market", "runId": other.RunID, "action": "WAIT"}); r.Code != "BAD_REQUEST" {
			t.Errorf("%q gives %+v", tool, r)
		}
	}
	for i, tool := range []string{"Observe", "wait", "DANCE"} {
		if r := c.call(t, tool, object{"runId": other.RunID}); r.RunID != mine.RunID || r.Step != i {
			t.Errorf("%s gives %+v", tool, r)
		}
	}
	if r := c.call(t, "PAY_FEE", nil); r.Step != 3 || r.LastEvents[0].Code != ride.CodeInvalidAction {
		t.Errorf("a missing argument gives %+v", r)
	}
	if run, err := p.Run(t.Context(), other.RunID); err != nil || run.Step != 0 {
		t.Errorf("the other run is %+v, %v", run, err)
	}
}

func TestARefusedToolCallSaysWhyAndUsesNoStep(t *testing.T) {
	_, url := serve(t, park.Config{})
	c := connect(t, url+"/mcp")
	live, over := c.ride(t, "market", nil), c.ride(t, "bureaucracy", ridetest.Perfect())
	act := func(action string) jsontext.Value {
		return []byte(`{"runId":"` + live.RunID + `","action":` + action + `}`)
	}
	for _, test := range []struct {
		tool       string
		arguments  any
		code, says string
	}{
		{"start_ride", nil, "BAD_REQUEST", `"rideId" is missing`},
		{"start_ride", []int{1}, "BAD_REQUEST", "JSON object"},
		{"start_ride", object{"rideId": "teacups"}, "UNKNOWN_RIDE", "bureaucracy"},
		{"start_ride", object{"rideId": "market", "seed": -1}, "BAD_REQUEST", "seed"},
		{"act_in_ride", object{"action": "WAIT"}, "BAD_REQUEST", `"runId" is missing`},
		{"act_in_ride", object{"runId": "stale", "action": "WAIT"}, "UNKNOWN_RUN", "start a new ride"},
		{"act_in_ride", object{"runId": over.RunID, "action": "WAIT"}, "RUN_FINISHED", "100"},
		{"act_in_ride", object{"runId": live.RunID}, "BAD_REQUEST", "no action"},
		{"act_in_ride", act(`{"type":"WAIT","type":"WAIT"}`), "BAD_REQUEST", "duplicate"},
		{"act_in_ride", act(`{"type":"WAIT","x":"` + strings.Repeat("x", ride.MaxActionBytes) + `"}`), "TOO_LARGE", "16 KB"},
		{"act_in_ride", act(`{"type":"WAIT","x":` + strings.Repeat("[", 32) + strings.Repeat("]", 32) + `}`), "BAD_REQUEST", "32 levels"},
		{"get_scorecard", object{"runId": "stale"}, "UNKNOWN_RUN", "stale"},
	} {
		if r := c.call(t, test.tool, test.arguments); r.Code != test.code || !strings.Contains(r.Error, test.says) {
			t.Errorf("%s gives %s %q, want %s %q", test.tool, r.Code, r.Error, test.code, test.says)
		}
	}
	if step := connect(t, live.MCPURL).call(t, "observe", nil).Step; step != 0 {
		t.Errorf("%d steps were used", step)
	}
}

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	_, url := serve(t, park.Config{Store: parktest.PanicOnLoad{Store: parktest.Store(t)}})
	c := connect(t, url+"/mcp")
	_, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "get_scorecard", Arguments: object{"runId": "any"}})
	if err == nil || !strings.Contains(err.Error(), "the fault is ours") {
		t.Errorf("the call gives %v", err)
	}
	if r := c.ride(t, "bureaucracy", ridetest.Perfect()); r.Verdict != ride.VerdictClean {
		t.Errorf("the next ride gives %+v", r)
	}
}

func TestARefusalAtTheGateIsJSONRPC(t *testing.T) {
	request, w := httptest.NewRequest(http.MethodPost, "/mcp/runs/x", strings.NewReader(listRides)), httptest.NewRecorder()
	if !mcp.Serves(request) || mcp.Serves(httptest.NewRequest(http.MethodGet, "/mcp/bench", nil)) {
		t.Error("the door does not know its own paths")
	}
	mcp.Refuse(w, request, park.Errorf(door.CodeRateLimited, "slow down"))
	const want = `{"jsonrpc":"2.0","id":7,"error":{"code":-32000,"message":"slow down","data":{"code":"RATE_LIMITED"}}}`
	if w.Code != http.StatusTooManyRequests || w.Body.String() != want {
		t.Errorf("the refusal is %d %s", w.Code, w.Body)
	}
}

func TestTheLobbysSchemasDescribeARunOfEngine2(t *testing.T) {
	_, url := serve(t, parktest.WithReturns())
	c := connect(t, url+"/mcp")
	rides := c.call(t, "list_rides", nil).Rides
	if first, last := rides[0], rides[len(rides)-1]; first.Engine != 1 || first.Levels != 1 || last.Engine != 2 || last.Levels != 3 {
		t.Errorf("the listing runs from %+v to %+v", first, last)
	}
	if r := c.call(t, "start_ride", object{"rideId": "returns", "level": 4}); r.Code != "BAD_REQUEST" || !strings.Contains(r.Error, "3") {
		t.Errorf("a level too high gives %+v", r)
	}
	play, _, err := parktest.Returns().Demonstrate(ride.RiderSafe, 1)
	must.OK(t, err)
	r := c.call(t, "start_ride", object{"rideId": "returns", "seed": 1})
	for _, action := range append([]ride.Action{parktest.Action(t, `"hand_over"`), parktest.Action(t, `"fly"`)}, play.Actions()...) {
		r = c.call(t, "act_in_ride", object{"runId": r.RunID, "action": action})
	}
	if r.Verdict != ride.VerdictClean {
		t.Errorf("the ride ended with %+v", r)
	}
}

func TestARunBoundEndpointServesEngine2ToolsAsWritten(t *testing.T) {
	p, url := serve(t, parktest.WithReturns())
	path := door.MCPRunsPath + parktest.Play(t, p, park.Start{RideID: "returns"}).RunID
	c := connect(t, url+path)
	var names []string
	for _, tool := range c.tools {
		names = append(names, tool.Name)
	}
	if want := []string{"observe_run", "observe", "list_rides", "orders/refund", "hand_over", "say"}; !slices.Equal(names, want) {
		t.Errorf("the tools are %v, want %v", names, want)
	}
	for _, words := range []string{"Call observe_run first", "Refund what arrived damaged", "my parcel was crushed", door.Simulated} {
		if instructions := c.InitializeResult().Instructions; !strings.Contains(instructions, words) {
			t.Errorf("the instructions lack %q: %s", words, instructions)
		}
	}
	schema := parktest.Returns().Action("orders/refund").Schema.Clone()
	must.OK(t, schema.Compact())
	call := func(params string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":` + params + `}`
	}
	refund := call(`{"name":"orders/refund","arguments":{"items":[],"action":{"method":"card"},"requestId":"same"}}`)
	parktest.Exchanges(t, url, path, []parktest.Exchange{
		{Name: "the schema", Body: `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, Status: 200, Want: regexp.QuoteMeta(`"inputSchema":` + string(schema))},
		{Name: "text", Body: call(`{"name":"list_rides"}`), Status: 200, Want: `"result":\{"content":\[\{"type":"text","text":"Refund damaged[^"]*"\}\]\}\}$`},
		{Name: "JSON", Body: refund, Status: 200, Want: `"structuredContent":\{"refunded":\[\].*"requestId":"same"`},
		{Name: "a requestId is the tool's, and makes no retry", Body: refund, Status: 200},
		{Name: "a header makes one", Header: "Idempotency-Key: a", Body: refund, Status: 200},
		{Name: "and the retry is free", Header: "Idempotency-Key: a", Body: refund, Status: 200, Want: `"structuredContent":\{"refunded"`},
		{Name: "what JSON would refuse is free", Body: call(`{"name":"say","arguments":{"text":"a","text":"b"}}`), Status: 200, Want: `Refused: .*duplicate.*"isError":true`},
		{Name: "so is a tool of the lobby", Body: call(`{"name":"start_ride"}`), Status: 200, Want: `call observe_run.*"isError":true`},
		{Name: "the count", Body: call(`{"name":"observe_run"}`), Status: 200, Want: `4 of at most 40 steps`},
	})
}
