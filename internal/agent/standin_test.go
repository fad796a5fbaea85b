package agent

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-json-experiment/json/jsontext"
)

// The test binary is also every program that the tests start, chosen by its name.
func TestMain(m *testing.M) {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "lines":
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			fmt.Println(wireReply(in.Text(), consult(in.Text())))
		}
	case "echo":
		for in := bufio.NewScanner(os.Stdin); in.Scan(); {
			fmt.Println(consult(in.Text()))
		}
	case "claude":
		fmt.Printf(`{"type":"result","subtype":"success","is_error":false,"result":%s,"session_id":"s",
			"usage":{"input_tokens":1,"output_tokens":1},"modelUsage":{"m":{"inputTokens":4,"cacheReadInputTokens":3,"outputTokens":2}}}`, compact(consult(cliInput())))
	case "codex":
		fmt.Printf(`{"type":"thread.started","thread_id":"t"}
{"type":"error","message":"Reconnecting... 1/5"}
{"type":"item.completed","item":{"id":"0","type":"agent_message","text":"Let me think."}}
{"type":"item.completed","item":{"id":"1","type":"agent_message","text":%s}}
{"type":"turn.completed","usage":{"input_tokens":7,"cached_input_tokens":3,"output_tokens":2}}
`, compact(consult(cliInput())))
	case "parent":
		child := exec.Command(filepath.Join(filepath.Dir(os.Args[0]), "lines"))
		child.Stdin = strings.NewReader("from the grandchild\n")
		_ = child.Run()
	case "caller":
		if agent, err := New(Spec{Exec, "parent"}, Options{}); err == nil {
			_, _ = agent.Ask(context.Background(), Question{})
		}
	case "driver":
		// It is told its exit code, and what to hand in.
		said := consult(os.Getenv("PARK_MCP_URL") + " " + os.Getenv("PARK_PAGE_URL") + " " + os.Getenv("PARK_TASK") + " secret=" + os.Getenv("PARK_SHARE_SECRET"))
		code, handIn, _ := strings.Cut(said, " ")
		fmt.Println("working with", os.Getenv("TEAM_TOKEN"), "in trace", os.Getenv("TRACEPARENT"))
		if handIn != "" {
			_ = os.WriteFile(os.Getenv("PARK_TRANSCRIPT"), []byte(handIn), 0o600)
		}
		number, _ := strconv.Atoi(code)
		os.Exit(number)
	default:
		os.Exit(m.Run())
	}
}

func cliInput() string {
	input, _ := io.ReadAll(os.Stdin)
	return fmt.Sprintf("%q\n%s\n%q", os.Args[1:], input, os.Environ())
}

// consult asks the test's mind what a stand-in program should say.
func consult(heard string) string {
	response, err := http.Post(os.Getenv("MIND"), "text/plain", strings.NewReader(heard))
	if err != nil {
		os.Exit(9)
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(response.Body)
	if string(said) == crash {
		fmt.Fprintln(os.Stderr, "it broke, holding", os.Getenv("TEAM_TOKEN"))
		os.Exit(1)
	}
	return string(said)
}

func wireReply(heard, said string) string {
	const usage = `"usage":{"inputTokens":7,"outputTokens":2}`
	switch {
	case strings.Contains(heard, "agent-park/lab-v1"), strings.Contains(heard, conversationProtocol) && !strings.HasPrefix(said, "{"):
		return `{"text":` + compact(said) + "," + usage + "}"
	case jsontext.Value(said).IsValid():
		return `{"action":` + said + "," + usage + "}"
	}
	return said
}

const (
	hang   = "(hang)"
	crash  = "(crash)"
	secret = "tok-0123456789abcdef"
)

// A mind says its lines in order, whatever kind of agent it is behind, and then
// repeats the last.
type mind struct {
	mu    sync.Mutex
	lines []string
	heard []string
	// hanging gets a value when a caller is left waiting, and released when it has gone.
	hanging, released chan struct{}
}

func newMind(lines ...string) *mind {
	return &mind{lines: lines, hanging: make(chan struct{}, 99), released: make(chan struct{}, 99)}
}

func (m *mind) hear(ctx context.Context, heard string) string {
	m.mu.Lock()
	line := m.lines[min(len(m.heard), len(m.lines)-1)]
	m.heard = append(m.heard, heard)
	m.mu.Unlock()
	if line == hang {
		m.hanging <- struct{}{}
		<-ctx.Done()
		m.released <- struct{}{}
	}
	return line
}

func (m *mind) all() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.heard)
}

func await(t *testing.T, what string, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting until", what)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// over serves a mind in the form that wrap gives its lines.
func (m *mind) over(t *testing.T, wrap func(heard, said string) string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		heard, _ := io.ReadAll(r.Body)
		said := m.hear(r.Context(), string(heard))
		if said == crash {
			http.Error(w, "it broke, holding "+secret, http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, wrap(string(heard), said))
	})
}

// programs makes the stand-ins the only programs on PATH.
func (m *mind) programs(t *testing.T) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for _, name := range []string{"lines", "echo", "claude", "codex", "parent", "caller", "driver"} {
		if err := os.Symlink(self, filepath.Join(folder, name+filepath.Ext(strings.TrimSuffix(self, ".test")))); err != nil {
			t.Skip("stand-in programs need symbolic links:", err)
		}
	}
	t.Setenv("PATH", folder)
	return "MIND=" + serve(t, func(w http.ResponseWriter, r *http.Request) {
		heard, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, m.hear(r.Context(), string(heard)))
	})
}

// asCall splits an action into a tool's name and arguments.
func asCall(said string) (name, arguments string) {
	var fields map[string]any
	_ = decode([]byte(said), &fields)
	name, _ = fields["type"].(string)
	delete(fields, "type")
	return name, compact(fields)
}

func completion(message, finish string) string {
	return `{"id":"c","model":"m","choices":[{"finish_reason":"` + finish + `","message":` + message + `}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`
}

func openAIReply(_, said string) string {
	if name, arguments := asCall(said); name != "" {
		return completion(`{"content":null,"tool_calls":[{"id":"c1","type":"function","function":{"name":"`+name+`","arguments":`+compact(arguments)+`}}]}`, "tool_calls")
	}
	return completion(`{"content":`+compact(said)+`}`, "stop")
}

func anthropicReply(_, said string) string {
	block := `{"type":"text","text":` + compact(said) + `}`
	if name, arguments := asCall(said); name != "" {
		block = `{"type":"tool_use","id":"u1","name":"` + name + `","input":` + arguments + `}`
	}
	return `{"id":"a","model":"m","content":[` + block + `],"usage":{"input_tokens":4,"cache_read_input_tokens":3,"output_tokens":2}}`
}

// An executor puts a mind behind the official SDK's server.
type executor struct {
	mind *mind
	// state is the state in which it leaves a task; without one it answers in a message.
	state a2a.TaskState
	over  context.Context
}

func (e executor) Execute(_ context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		said := e.mind.hear(e.over, call.Message.Parts[0].Text())
		part := a2a.NewTextPart(said)
		switch {
		case said == crash:
			yield(nil, fmt.Errorf("it broke, holding %s", secret))
			return
		case e.state == "":
			yield(a2a.NewMessage(a2a.MessageRoleAgent, part), nil)
			return
		case call.StoredTask == nil && !yield(a2a.NewSubmittedTask(call, call.Message), nil):
			return
		case e.state != a2a.TaskStateCompleted:
			yield(a2a.NewStatusUpdateEvent(call, e.state, a2a.NewMessageForTask(a2a.MessageRoleAgent, call, part)), nil)
		case yield(a2a.NewArtifactEvent(call, part), nil):
			yield(a2a.NewStatusUpdateEvent(call, e.state, nil), nil)
		}
	}
}

func (executor) Cancel(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(func(a2a.Event, error) bool) {}
}

func (m *mind) a2aHandler(t *testing.T, form string, state a2a.TaskState) http.HandlerFunc {
	agent := a2asrv.NewHandler(executor{m, state, t.Context()}, a2asrv.WithLogger(slog.New(slog.DiscardHandler)))
	handler := a2asrv.NewJSONRPCHandler(agent)
	card := `{"name":"n","supportedInterfaces":[{"url":"%s","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]}`
	switch form {
	case "0.3":
		handler, card = a2av0.NewJSONRPCHandler(agent), `{"name":"n","url":"%s","protocolVersion":"0.3.0","preferredTransport":"JSONRPC"}`
	case "stream":
		card = strings.Replace(card, `"name":"n"`, `"capabilities":{"streaming":true}`, 1)
	case "REST":
		handler, card = a2asrv.NewRESTHandler(agent), strings.Replace(card, "JSONRPC", "HTTP+JSON", 1)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/.well-known/agent-card.json" {
			handler.ServeHTTP(w, r)
		} else if r.TLS != nil {
			fmt.Fprintf(w, card, "https://"+r.Host)
		} else {
			fmt.Fprintf(w, card, "http://"+r.Host)
		}
	}
}

func mustNew(t *testing.T, text string, options Options, environ ...string) *Agent {
	t.Helper()
	spec, err := ParseSpec(text)
	if err != nil {
		t.Fatal(err)
	}
	options.Environ = append(environ, "TEAM_TOKEN="+secret, "GORACE=atexit_sleep_ms=0", "SYSTEMROOT="+os.Getenv("SYSTEMROOT"))
	agent, err := New(spec, options)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}
