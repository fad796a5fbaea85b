package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/a2aproject/a2a-go/v2/a2a"
	grpc03 "github.com/a2aproject/a2a-go/v2/a2agrpc/v0"
	grpc10 "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/must"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

const plainCard = `{"supportedInterfaces":[{"url":"/rpc","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]}`

// behind puts an agent of the kind at a canned server, which has this card if it is an A2A agent.
func (c *canned) behind(kind Kind, card string, settings Settings) *Agent {
	transport := roundTripper(func(request *http.Request) (*http.Response, error) {
		if strings.HasSuffix(request.URL.Path, "agent-card.json") {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(card))}, nil
		}
		return c.RoundTrip(request)
	})
	options := Options{Settings: settings, Client: &http.Client{Transport: transport}, Environ: []string{"TEAM_TOKEN=" + secret}}
	return must.Get(New(Spec{kind, "http://agent.test"}, options))
}

func a2aText(text string) string {
	return `{"result":{"message":{"parts":[{"text":` + compact(text) + `}]}}}`
}

// The files in testdata/replies/own are the replies of teams' own agents, in the
// form of those beside that folder. Their api is a2a or adapter.
func TestRepliesAsTeamsOwnAgentsGiveThem(t *testing.T) {
	for _, path := range must.Get(filepath.Glob("testdata/replies/own/*.txt")) {
		want, body := readReplyFile(path)
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				kind, server, meter, paid := Kind(want["api"]), &canned{}, &answers{}, permit[:4]
				for _, action := range paid {
					server.replies = append(server.replies, map[Kind]string{A2A: a2aText(action), Adapter: action}[kind])
				}
				server.replies = append(server.replies, cmp.Or(want["status"], "200")+" "+want["header"]+"|"+body)
				play, err := rideOn(t.Context(), builtIn("bureaucracy"), server.behind(kind, plainCard, Settings{}), meter, len(paid)+1)

				got := map[string]string{"tries": strconv.Itoa(len(server.bodies) - len(paid)), "says": fmt.Sprint(err), "then": classOf(err)}
				if err == nil {
					got["then"] = play.Actions()[len(paid)].String()
				}
				if len(meter.all) > len(paid) {
					first := meter.all[len(paid)]
					got["means"], got["thought"], got["usage"] = string(first.Meaning), first.Reasoning, fmt.Sprint(first.Usage)
					if first.CostUSD != nil {
						got["usage"] += fmt.Sprint(" $", *first.CostUSD)
					}
				}
				if want["means"] == "" || want["means"] == string(Acted) {
					want["tries"] = cmp.Or(want["tries"], "1")
				}
				for _, name := range []string{"then", "means", "tries", "usage", "says", "thought"} {
					if whole := name != "says" && name != "thought"; want[name] != "" && (whole && got[name] != want[name] || !strings.Contains(got[name], want[name])) {
						t.Errorf("%s: want %q, got %q (%v)", name, want[name], got[name], err)
					}
				}
			})
		})
	}
}

func classOf(err error) string {
	for name, class := range map[string]error{"setup": ErrSetup, "error": ErrUnreachable, "stopped": ErrStopped} {
		if errors.Is(err, class) {
			return name
		}
	}
	return fmt.Sprint(err)
}

func TestAnA2AAgentIsReachedThoughItsCardClaimsTooMuch(t *testing.T) {
	const unknown = `{"error":{"code":-32601,"message":"Method not found"}}`
	for _, c := range []struct {
		name, card, refused, with string
		requests                  int
	}{
		{"a stream", `{"url":"/","capabilities":{"streaming":true}}`, "message/stream", `{"error":{"code":-32004,"message":"No streaming"}}`, 3},
		{"a version", `{"url":"/","protocolVersion":"1.0"}`, `"SendMessage"`, unknown, 3},
		{"JSON", `{"url":"/","defaultInputModes":["application/json"]}`, `"kind":"data"`, `{"result":{"id":"t","status":{"state":"failed"}}}`, 3},
		{"parts, where HTTP+JSON in 0.3 has content", `{"url":"/","preferredTransport":"HTTP+JSON"}`, `"parts"`, "500|no field named parts", 2},
		{"nothing", `{"url":"/","capabilities":{"streaming":true},"defaultInputModes":["application/json"]}`, "message/send", unknown, 2},
	} {
		server := &canned{replies: []string{a2aText(wait)}, refuses: func(_, body string) string {
			return map[bool]string{true: c.with}[strings.Contains(body, c.refused)]
		}}
		if _, err := rideOn(t.Context(), builtIn("market"), server.behind(A2A, c.card, Settings{}), nil, 2); err != nil || len(server.bodies) != c.requests {
			t.Errorf("%s: %v after %d requests", c.name, err, len(server.bodies))
		}
	}
}

func TestATaskIsFollowedWhenItsStreamEndsEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const working = `{"result":{"id":"t","status":{"state":"working"}}}`
		server := &canned{replies: []string{
			"200 Content-Type: text/event-stream|data: " + working + "\n\ndata: {\"resu", working, "503|busy",
			`{"result":{"id":"t","status":{"state":"completed"},"artifacts":[{"parts":[{"text":"done"}]}]}}`,
		}}
		answer, err := server.behind(A2A, `{"url":"/","capabilities":{"streaming":true}}`, Settings{}).Ask(t.Context(), Question{})
		if all := strings.Join(server.bodies, ""); err != nil || answer.Text != "done" || strings.Count(all, "tasks/get") != 3 {
			t.Errorf("%q, %v after %s", answer.Text, err, all)
		}
	})
}

func TestAStudyGetsOnePartToParseAndAllToPublish(t *testing.T) {
	server := &canned{replies: []string{`{"id":"t","status":{"state":"completed"},"artifacts":[
		{"parts":[{"text":"A low bid.","metadata":{"adk_thought":true}},{"data":{"price":4}}]},{"parts":[{"text":"That is my offer."}]}]}`}}
	answer, err := server.behind(A2A, plainCard, Settings{}).Ask(t.Context(), Question{Prompt: "Bid."})
	if err != nil || answer.Text != `{"price":4}` || strings.Join(answer.Parts, "|") != `{"price":4}|That is my offer.` || answer.Reasoning != "A low bid." {
		t.Errorf("%+v, %v", answer, err)
	}
	if string(valueAt(answer.Raw, "card")) != plainCard || !strings.Contains(string(valueAt(answer.Raw, "request")), "Bid.") {
		t.Errorf("the record is %s", answer.Raw)
	}
}

func TestASecretInTwoChunksIsMasked(t *testing.T) {
	server := &canned{replies: []string{`{"parts":[{"text":"` + secret[:9] + `"},{"text":"` + secret[9:] + `"}]}`}}
	answer, err := server.behind(A2A, plainCard, Settings{}).Ask(t.Context(), Question{})
	if err != nil || answer.Text != mask || strings.Contains(string(answer.Raw), secret[9:]) {
		t.Errorf("%s, %v", answer.Raw, err)
	}
}

func TestACardIsFoundAndBlamed(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, c := range []struct{ name, path, card, want string }{
		{"under its old name", "/.well-known/agent.json", `{"url":"/rpc"}`, "hello"},
		{"a closed port", "/.well-known/agent-card.json", `{"url":"` + closed.URL + `"}`, "its card sends clients to " + closed.URL},
		{"a closed port for gRPC", "/.well-known/agent-card.json", `{"url":"` + closed.URL + `","preferredTransport":"GRPC"}`, "its card sends clients to " + closed.URL},
		{"a wrong path", "/.well-known/agent-card.json", `{"url":"/wrong"}`, "its card offers JSONRPC in A2A 0.3, but"},
		{"no card", "/elsewhere", "", "agent-card.json answered 404"},
		{"a web page", "/.well-known/agent-card.json", "<html>", "it is no agent card"},
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if reply, ok := map[string]string{c.path: c.card, "/rpc": a2aText("hello")}[r.URL.Path]; ok {
				fmt.Fprint(w, reply)
			} else {
				http.NotFound(w, r)
			}
		})
		answer, err := mustNew(t, "a2a:"+url, Options{Tries: 1}).Ask(t.Context(), Question{})
		if answer.Text != c.want && (!errors.Is(err, ErrSetup) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: %q, %v", c.name, answer.Text, err)
		}
	}
}

// overGRPC serves a mind by gRPC alone, and returns the address of its card.
func (m *mind) overGRPC(t *testing.T, version string, streams bool, options ...grpc.ServerOption) string {
	agent := a2asrv.NewHandler(executor{m, a2a.TaskStateCompleted, t.Context()}, a2asrv.WithLogger(slog.New(slog.DiscardHandler)))
	server, listener := grpc.NewServer(options...), must.Get(net.Listen("tcp", "127.0.0.1:0"))
	if version == "0.3" {
		grpc03.NewHandler(agent).RegisterWith(server)
	} else {
		grpc10.NewHandler(agent).RegisterWith(server)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"supportedInterfaces":[{"url":"%s","protocolBinding":"GRPC","protocolVersion":"%s"}],"capabilities":{"streaming":%t}}`, listener.Addr(), version, streams)
	})
}

func TestTheTokenAndTheTraceGoOverGRPC(t *testing.T) {
	heard := make(chan metadata.MD, 1)
	url := newMind("hello").overGRPC(t, "1.0", false, grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		headers, _ := metadata.FromIncomingContext(ctx)
		heard <- headers
		return next(ctx, request)
	}))
	record := transcript.NewRecorder(transcript.Agent{}, strings.Clone)
	if _, err := mustNew(t, "a2a:"+url, Options{}, a2aToken+"="+secret).Ask(transcript.NewContext(t.Context(), record), Question{}); err != nil {
		t.Fatal(err)
	}
	if got := compact(<-heard); !strings.Contains(got, "Bearer "+secret) || !strings.Contains(got, record.TraceID()) {
		t.Errorf("it got %s", got)
	}
}

func TestOnlyAnAdapterThatAsksIsToldOfTheEnd(t *testing.T) {
	const notice = `"runId":"run","event":"end"}`
	for reply, told := range map[string]bool{`{"action":` + wait + `}`: false, `{"action":` + wait + `,"notifyEnd":true}`: true} {
		for _, kind := range []Kind{Adapter, Exec} {
			m := newMind(reply)
			spec, variable := m.over(t, func(_, said string) string { return said }), ""
			if kind == Exec {
				spec, variable = "exec:echo", m.programs(t)
			}
			_, err := rideMarket(t.Context(), t, mustNew(t, spec, Options{Grace: DefaultTimeout}, variable), nil, 2)
			if heard := m.all(); err != nil || strings.HasSuffix(heard[len(heard)-1], notice) != told || len(heard) != map[bool]int{false: 2, true: 3}[told] {
				t.Errorf("%s, %s: %v after %d requests", kind, reply, err, len(heard))
			}
		}
	}
}

func TestAnAdaptersModelNameIsCut(t *testing.T) {
	report := readSelfReport([]byte(`{"model":"` + strings.Repeat("é", 2<<20) + `"}`))
	if name := report.ModelsReported[0]; name != strings.Repeat("é", 200) {
		t.Errorf("it has %d bytes", len(name))
	}
}
