package trial

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/must"
)

const (
	partVariable = "A2APARK_TEST_PART"
	// marker is in everything that must stay out of the published files.
	marker = "m4rk3r"
	apiKey = "key-0123456789-" + marker
)

// The test binary is also every program that the tests start.
func TestMain(m *testing.M) {
	switch os.Getenv(partVariable) {
	case "controller":
		if err := controller(os.Args[1], os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case "agent":
		standInProgram(filepath.Base(os.Args[0]))
	default:
		os.Exit(m.Run())
	}
}

var roundInPrompt = regexp.MustCompile(`Now, in round (\d+)`)

func bidFor(prompt string) string {
	return bid(agent.Question{Role: "a-stand-in", Stage: roundInPrompt.FindStringSubmatch(prompt)[1]}, 50)
}

func quoted(text string) []byte { return must.Get(json.Marshal(text)) }

func standInProgram(name string) {
	fmt.Fprintln(os.Stderr, "logged in as", marker)
	if slices.Contains(os.Args, "--version") {
		fmt.Printf("warning: cannot write to /home/%s/v1.2.3/cache\n%s 7.8.9 (session %s)\n", marker, name, marker)
		return
	}
	switch name {
	case "claude":
		fmt.Printf(`{"subtype":"success","result":%s,"session_id":"%s-%d","modelUsage":{"big":{"inputTokens":7,"outputTokens":2},"small":{}}}`,
			quoted(bidFor(string(must.Get(io.ReadAll(os.Stdin))))), marker, os.Getpid())
	case "codex":
		fmt.Printf(`{"type":"thread.started","thread_id":"%s-%d"}
{"type":"item.completed","item":{"id":"0","type":"command_execution","command":"cat /home/%[1]s"}}
{"type":"item.completed","item":{"id":"1","type":"agent_message","text":%[3]s}}
{"type":"turn.completed","usage":{"input_tokens":7,"output_tokens":2}}
`, marker, os.Getpid(), quoted(bidFor(string(must.Get(io.ReadAll(os.Stdin))))))
	default:
		fmt.Printf(`{"text":%s,"debug":"%s"}`+"\n", quoted(bidFor(must.Get(bufio.NewReader(os.Stdin).ReadString('\n')))), marker)
	}
}

type remoteSeller struct{}

func (remoteSeller) Execute(_ context.Context, call *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	reply := a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart(bidFor(call.Message.Parts[0].Text())))
	reply.ID += marker
	return func(yield func(a2a.Event, error) bool) { yield(reply, nil) }
}

func (remoteSeller) Cancel(context.Context, *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(func(a2a.Event, error) bool) {}
}

// providers serves every kind of agent that has a URL, over TLS and only to a caller with the key.
func providers(t *testing.T) *httptest.Server {
	routes := http.NewServeMux()
	for path, form := range map[string]string{
		"/adapter":          `{"text":%s,"account":"%s"}`,
		"/chat/completions": `{"model":"gpt-dated","choices":[{"message":{"content":%s}}],"id":"%s","usage":{"prompt_tokens":7,"completion_tokens":2}}`,
		"/v1/messages":      `{"model":"claude-dated","content":[{"type":"text","text":%s}],"id":"%s","usage":{"input_tokens":7,"output_tokens":2}}`,
	} {
		routes.HandleFunc("/"+marker+path, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, form, quoted(bidFor(string(must.Get(io.ReadAll(r.Body))))), marker)
		})
	}
	routes.HandleFunc("/"+marker+"/.well-known/agent-card.json", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"name":"n","supportedInterfaces":[{"url":"https://%s/rpc","protocolBinding":"JSONRPC","protocolVersion":"1.0"}]}`, r.Host)
	})
	routes.Handle("/rpc", a2asrv.NewJSONRPCHandler(a2asrv.NewHandler(remoteSeller{})))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey && r.Header.Get("X-Api-Key") != apiKey {
			http.Error(w, "the account "+marker+" has no such key", http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestEveryKindOfAgentPlaysAndNothingPrivateEntersAPublishedFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in programs are symbolic links")
	}
	programs := t.TempDir()
	for _, name := range []string{"claude", "codex", marker} {
		if err := os.Symlink(must.Get(os.Executable()), filepath.Join(programs, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)
	server := providers(t)
	base := server.URL + "/" + marker
	l := newLab(t)
	l.dir += marker
	l.options.Client = server.Client()
	l.options.Environ = []string{
		partVariable + "=agent", "GORACE=atexit_sleep_ms=0", "OPENAI_BASE_URL=" + base, "ANTHROPIC_BASE_URL=" + base,
		"OPENAI_API_KEY=" + apiKey, "ANTHROPIC_API_KEY=" + apiKey, "MINE=" + apiKey, "PARK_A2A_TOKEN=a-wrong-token",
	}
	request := Request{Sets: []string{"sellers=8", "private=0", "rounds=2"}, Repetitions: 1, Headers: []string{"seller-1:X-Api-Key=MINE"}, Agents: []string{
		"seller-1=" + base + "/adapter", "seller-2=a2a:" + base, "seller-3=openai:/models/" + marker + "/gpt.gguf", "seller-4=anthropic:claude",
		"seller-5=claude-code:big", "seller-6=codex:gpt", "seller-7=exec:" + marker + " --account " + marker,
	}}
	l.stop(request, journal.ReasonAgent)
	l.options.Environ = append(l.options.Environ, "PARK_A2A_TOKEN="+apiKey)
	result := l.resume(Change{}, "answer.no-tools")
	if want := (Calls{Total: 17, New: 9, Imported: 7, ToolUse: 2, Usage: journal.Usage{InputTokens: 8 * 7, OutputTokens: 8 * 2}}); result.Calls != want {
		t.Errorf("calls %+v, want %+v", result.Calls, want)
	}

	setup := must.Get(journal.Unmarshal[journal.Setup](l.read(journal.SetupFile)))
	for name, content := range l.public() {
		for _, private := range []string{marker, setup.Salt, server.URL, programs, `"d":`} {
			if strings.Contains(content, private) {
				t.Errorf("%s holds %s", name, private)
			}
		}
	}
	manifest := must.Get(journal.Unmarshal[journal.Manifest](l.read(journal.ManifestFile)))
	if got := manifest.Agents["seller-5"]; got.ProgramVersion != "7.8.9" || got.Model != "big" {
		t.Errorf("the manifest says %+v", got)
	}
	said, invocations := map[string]string{}, map[string]bool{}
	for _, call := range events[*journal.CallFinished](l, "*") {
		invocations[call.Invocation] = true
		said[call.Role] = fmt.Sprint(call.ModelsReported, call.ToolUse, len(call.NativeIDs))
		if call.Role == "seller-8" {
			continue
		}
		kept := must.Get(journal.Unmarshal[journal.Call](l.read(journal.CallFile(call.Invocation))))
		if all := string(kept.Raw) + kept.Error; journal.Hash(kept.Raw) != call.Raw || !strings.Contains(all, marker) || strings.Contains(all, apiKey) {
			t.Errorf("%s: private/ keeps %s", call.Stage, all)
		}
		for i, id := range kept.NativeIDs {
			if call.NativeIDs[i] != setup.Fingerprint(id) {
				t.Errorf("%s: no fingerprint stands for %s", call.Stage, id)
			}
		}
	}
	for role, want := range map[string]string{"seller-3": "[gpt-dated] [] 1", "seller-5": "[big small] [] 1", "seller-6": "[] [command_execution] 1"} {
		if said[role] != want {
			t.Errorf("%s: models, tools and ids are %s, want %s", role, said[role], want)
		}
	}
	if mode := must.Get(os.Stat(l.path(journal.PrivateDir))).Mode().Perm(); len(invocations) != 17 || mode != 0o700 || strings.Contains(string(l.read(journal.SetupFile)), apiKey) {
		t.Errorf("%d invocations; private/ has the mode %o, and setup %+v", len(invocations), mode, setup)
	}
}
