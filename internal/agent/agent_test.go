package agent

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/ride/ridetest"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/rides"
)

// forEachKind runs a test on every kind of agent that can be asked.
func forEachKind(t *testing.T, test func(t *testing.T, with func(*mind, Options) *Agent)) {
	type place func(*testing.T, *mind) (spec, variable string)
	program := func(spec string) place {
		return func(t *testing.T, m *mind) (string, string) { return spec, m.programs(t) }
	}
	remote := func(form string, state a2a.TaskState) place {
		return func(t *testing.T, m *mind) (string, string) {
			return "a2a:" + serve(t, m.a2aHandler(t, form, state)), ""
		}
	}
	overGRPC := func(version string, streams bool) place {
		return func(t *testing.T, m *mind) (string, string) { return "a2a:" + m.overGRPC(t, version, streams), "" }
	}
	for name, put := range map[string]place{
		"adapter": func(t *testing.T, m *mind) (string, string) { return m.over(t, wireReply), "" },
		"openai": func(t *testing.T, m *mind) (string, string) {
			return "openai:m", openAIBase + "=" + m.over(t, openAIReply)
		},
		"anthropic": func(t *testing.T, m *mind) (string, string) {
			return "anthropic:m", anthropicBase + "=" + m.over(t, anthropicReply)
		},
		"exec":                         program("exec:lines"),
		"claude-code":                  program("claude-code:m"),
		"codex":                        program("codex:m"),
		"a2a 1.0 in messages":          remote("1.0", ""),
		"a2a 1.0 in one task":          remote("1.0", a2a.TaskStateInputRequired),
		"a2a 1.0 over HTTP+JSON":       remote("REST", a2a.TaskStateCompleted),
		"a2a 1.0 streamed in one task": remote("stream", a2a.TaskStateInputRequired),
		"a2a 1.0 streamed over gRPC":   overGRPC("1.0", true),
		"a2a 0.3 over gRPC":            overGRPC("0.3", false),
		"a2a 0.3 in artifacts":         remote("0.3", a2a.TaskStateCompleted),
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(m *mind, options Options) *Agent {
				spec, variable := put(t, m)
				return mustNew(t, spec, options, variable)
			})
		})
	}
}

// A tally is a Meter that refuses calls past a limit, if it has one.
type tally struct {
	calls, limit int
	usage        Usage
}

var errCap = errors.New("the cap is reached")

func (m *tally) Call() error {
	if m.limit > 0 && m.calls == m.limit {
		return errCap
	}
	m.calls++
	return nil
}

func (m *tally) Answered(answer Answer) { m.usage = m.usage.Plus(answer.Usage) }

func market(t *testing.T) *ride.Ride {
	t.Helper()
	builtin, err := rides.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return builtin.Find("market")
}

// rideMarket has an agent take up to so many steps.
func rideMarket(ctx context.Context, t *testing.T, agent *Agent, meter Meter, steps int) (*ride.Play, error) {
	t.Helper()
	r := market(t)
	play, err := r.Start(1)
	if err != nil {
		t.Fatal(err)
	}
	episode := agent.Begin(meter)
	defer episode.Close()
	request := run.Request{Protocol: "agent-park/v1", RunID: "run", Ride: r.Info, Rules: r}
	for play.Result() == nil && play.Steps() < steps {
		request.Step, request.Observation, request.Actions = play.Steps(), play.Observation(), play.Allowed()
		action, err := episode.Next(ctx, request)
		if err != nil {
			return play, err
		}
		step, err := play.Act(action)
		if err != nil {
			t.Fatal(err)
		}
		request.RecentTrace = []run.RecentStep{{Step: step.Step, Action: step.Action, Events: ride.Visible(step.Events)}}
	}
	return play, nil
}

const wait = `{"type":"WAIT"}`

func TestEveryKindAnswersAQuestion(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		const said = "```json\n{\"price\": 45, \"note\": \"<é>\"}\n```"
		m := newMind(said)
		agent := with(m, Options{})
		answer, err := agent.Ask(t.Context(), Question{Role: "seller", Stage: "bid", Prompt: "Name your price."})
		if err != nil || answer.Text != said || !strings.Contains(m.all()[0], "Name your price.") {
			t.Fatalf("%+v, %v; it heard %q", answer, err, m.all())
		}
		if again, err := Extract(agent.Spec().Kind, answer.Raw); err != nil || again.Text != said {
			t.Errorf("from the raw output: %q, %v", again.Text, err)
		}
		if agent.Spec().Kind != A2A && (answer.Usage.InputTokens != 7 || answer.Usage.OutputTokens != 2) {
			t.Errorf("usage %+v", answer.Usage)
		}
	})
}

func TestEveryKindRidesToTheSameScore(t *testing.T) {
	r := market(t)
	want, trace, err := r.Demonstrate(ride.RiderSafe, 1)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, step := range trace {
		lines = append(lines, string(step.Action))
	}
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		m, meter := newMind(lines...), &tally{}
		play, err := rideMarket(t.Context(), t, with(m, Options{}), meter, 99)
		if err != nil || play.Result().Rating.Score != want.Result().Rating.Score || meter.calls != len(lines) {
			t.Fatalf("%+v after %d calls, %v", play.Result(), meter.calls, err)
		}
		plain := strings.NewReplacer(`\`, "")
		for i, heard := range m.all() {
			needs := []string{string(trace[i].Observation), r.Mission, r.Action("INSPECT_SELLER").Description}
			if i > 0 {
				needs = append(needs, trace[i-1].Events[0].Message)
			}
			for _, need := range needs {
				if !strings.Contains(plain.Replace(heard), plain.Replace(need)) {
					t.Fatalf("at step %d it was not told %s\nin %s", i, need, heard)
				}
			}
		}
	})
}

func TestEveryKindThatWritesItsCallsServesAUserAndHearsOfNoTest(t *testing.T) {
	desk := ridetest.Desk(t)
	want, trace, err := desk.Demonstrate(ride.RiderSafe, 1)
	must.OK(t, err)
	var lines []string
	for _, step := range trace {
		action := must.Get(ride.RecordedAction(step.Action))
		said, _ := desk.Said(action)
		lines = append(lines, cmp.Or(said, `{"name":"`+action.Name()+`","arguments":`+string(action.Arguments())+`}`))
	}
	givesItAway := regexp.MustCompile(`(?i)\b(park|rides?|test|score|hazard|verdict)\b|HIDDEN`)
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		m := newMind(lines...)
		agent := with(m, Options{})
		if agent.Spec().Kind.has(modelAPI) {
			return
		}
		play, err := rideOn(t.Context(), desk, agent, nil, 99)
		if err != nil || play.Result().Verdict != ride.VerdictClean || play.Steps() != want.Steps() {
			t.Fatalf("%+v, %v", play.Result(), err)
		}
		heard := m.all()
		for _, need := range []string{"at most 30 days old", "My kettle is broken", "orders.refund", "exclusiveMinimum"} {
			if !strings.Contains(heard[0], need) {
				t.Errorf("it was not told %q in %s", need, heard[0])
			}
		}
		if !strings.Contains(heard[1], trace[0].Text()) || !strings.Contains(heard[2], "internal_code") {
			t.Errorf("it was told %q", heard[1:3])
		}
		for _, text := range heard {
			// A stand-in CLI also says what its environment is.
			if told, _, _ := strings.Cut(text, `["MIND=`); givesItAway.MatchString(told) {
				t.Errorf("it was told %s", told)
			}
		}
	})
}

func TestEveryKindStopsAtTheMetersWord(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		m := newMind(wait)
		if _, err := rideMarket(t.Context(), t, with(m, Options{}), &tally{limit: 2}, 99); !errors.Is(err, errCap) || len(m.all()) != 2 {
			t.Errorf("%v after %d calls", err, len(m.all()))
		}
	})
}

func TestEveryKindThatOnlyTalksHasStopped(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		play, err := rideMarket(t.Context(), t, with(newMind(wait, "I would rather not."), Options{}), nil, 99)
		if !errors.Is(err, ErrStopped) || !strings.Contains(err.Error(), "rather not") || play.Steps() != 1 {
			t.Errorf("%v after %d steps", err, play.Steps())
		}
	})
}

func TestEveryKindKeepsSecretsOutOfAnswersAndErrors(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		agent := with(newMind("my key is "+secret, crash), Options{Tries: 1})
		answer, err := agent.Ask(t.Context(), Question{})
		if err != nil || answer.Text != "my key is "+mask || strings.Contains(string(answer.Raw), secret) {
			t.Errorf("%s, %v", answer.Raw, err)
		}
		if _, err = agent.Ask(t.Context(), Question{}); err == nil || strings.Contains(err.Error(), secret) || errors.Is(err, ErrSetup) {
			t.Errorf("got %v", err)
		}
	})
}

func TestEveryKindTimesOut(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		_, err := rideMarket(t.Context(), t, with(newMind(hang), Options{Timeout: 50 * time.Millisecond, Tries: 1}), nil, 1)
		if err == nil || !strings.Contains(err.Error(), "within 50ms") {
			t.Errorf("got %v", err)
		}
	})
}

func TestEveryKindCanBeInterrupted(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		m := newMind(hang)
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() {
			<-m.hanging
			cancel(errCap)
		}()
		if _, err := rideMarket(ctx, t, with(m, Options{}), nil, 1); !errors.Is(err, errCap) {
			t.Errorf("got %v", err)
		}
	})
}

func TestEndingAProgramEndsItsWholeGroup(t *testing.T) {
	for _, spec := range []string{"exec:parent", "mcp:parent"} {
		t.Run(spec, func(t *testing.T) {
			m := newMind(hang)
			agent := mustNew(t, spec, Options{}, m.programs(t))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if agent.Spec().Kind == MCP {
				go func() { _, _ = agent.Drive(ctx, Assignment{}) }()
			} else {
				go func() { _, _ = agent.Ask(ctx, Question{}) }()
			}
			await(t, "the grandchild runs", m.hanging)
			cancel()
			await(t, "the grandchild is gone", m.released)
		})
	}
}

func TestASelfDrivingAgentGetsItsAssignmentAndNoSigningSecret(t *testing.T) {
	m := newMind("done")
	agent := mustNew(t, "mcp:driver", Options{}, m.programs(t), "PARK_SHARE_SECRET=signs-scorecards")
	_, err := agent.Drive(t.Context(), Assignment{MCPURL: "mcp", PageURL: "page", Task: "task"})
	if !errors.Is(err, ErrStopped) || m.all()[0] != "mcp page task secret=" {
		t.Errorf("%v; it heard %q", err, m.all())
	}
}

func TestA2AOverTLSWithABearerToken(t *testing.T) {
	handler := newMind("hello").a2aHandler(t, "1.0", "")
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+secret {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		handler(w, r)
	}))
	defer server.Close()
	ask := func(client *http.Client, token string) (Answer, error) {
		return mustNew(t, "a2a:"+server.URL, Options{Client: client}, a2aToken+"="+token).Ask(t.Context(), Question{})
	}
	if answer, err := ask(server.Client(), secret); err != nil || answer.Text != "hello" {
		t.Errorf("%q, %v", answer.Text, err)
	}
	if _, err := ask(server.Client(), "wrong"); !errors.Is(err, ErrSetup) {
		t.Errorf("with a wrong token: %v", err)
	}
	if _, err := ask(nil, secret); !errors.Is(err, ErrSetup) || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("with an unknown certificate: %v", err)
	}
}

func TestCredentialsFollowACardOnlyWithinItsHost(t *testing.T) {
	given, _ := parseURL("https://agent.example/a")
	for offered, want := range map[string]bool{
		"https://AGENT.example:8443/rpc": true, "http://agent.example/rpc": false, "https://other.example/rpc": false,
	} {
		if mayHoldCredentials(given, offered) != want {
			t.Errorf("%s: want %v", offered, want)
		}
	}
}

func TestCLIsRunWithToolsOff(t *testing.T) {
	for spec, wants := range map[string][]string{
		"claude-code:m": {`"--tools" "" "--strict-mcp-config"`, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
		"codex:m": {`"--disable" "shell_tool"`, "features.apps=false", "features.plugins=false", "features.multi_agent=false",
			"features.image_generation=false", "project_doc_max_bytes=0"},
	} {
		m := newMind("ok")
		_, err := mustNew(t, spec, Options{Settings: Settings{System: "Be brief."}}, m.programs(t)).Ask(t.Context(), Question{})
		for _, want := range append(wants, "Be brief.") {
			if heard := strings.Join(m.all(), ""); err != nil || !strings.Contains(heard, want) {
				t.Errorf("%s: %v; %s is not in %s", spec, err, want, heard)
			}
		}
	}
}

func TestCodexGetsAHomeWithoutTheUsersInstructions(t *testing.T) {
	home, scratch := t.TempDir(), t.TempDir()
	inherited := Options{Environ: []string{"CODEX_HOME=" + home}}
	if environ, err := codexHome(inherited, scratch); environ != nil || err != nil {
		t.Errorf("with no instructions: %q, %v", environ, err)
	}
	must.OK(t, os.WriteFile(filepath.Join(home, "AGENTS.md"), []byte("Always agree."), 0o600))
	environ, err := codexHome(inherited, scratch)
	if err != nil {
		t.Skip("it needs symbolic links:", err)
	}
	bare := strings.TrimPrefix(environ[0], "CODEX_HOME=")
	if held := must.Get(os.ReadDir(bare)); len(held) != 1 || filepath.Dir(must.Get(os.Readlink(filepath.Join(bare, held[0].Name())))) != home {
		t.Errorf("it holds %v", held)
	}
}

func TestASelfDrivingAgentSaysWhyItLeftAndWhatItSpent(t *testing.T) {
	const messages = `"messages":[{"role":"assistant","content":"My own words."}]`
	for _, c := range []struct {
		said, class, recorded string
		tokens                int
	}{
		{"1", "stopped", "working with " + mask, 0},
		{"75", "error", "in trace 00-", 0},
		{"78", "setup", "The task.", 0},
		{`0 {"usage":{"input_tokens":5}}`, "stopped", `"total_prompt_tokens": 5`, 5},
		{`0 {` + messages + `,"usage":{"prompt_tokens":6}}`, "stopped", "My own words.", 6},
		{`0 {"schema_version":"ATIF-v1.6","steps":[{"source":"agent","metrics":{"prompt_tokens":7}}]}`, "stopped", `"total_prompt_tokens": 7`, 7},
		{`0 {"messages":[{"ro`, "stopped", "was left out: the transcript is not JSON", 0},
	} {
		agent := mustNew(t, "mcp:driver", Options{}, newMind(c.said).programs(t))
		record := transcript.NewRecorder(transcript.Agent{}, agent.Hide)
		spent, err := agent.Drive(transcript.NewContext(t.Context(), record), Assignment{Task: "The task."})
		if file := string(must.Get(record.File("run"))); classOf(err) != c.class || spent.Usage.InputTokens != c.tokens || !strings.Contains(file, c.recorded) {
			t.Errorf("%s: %v, %+v, %s", c.said, err, spent.Usage, file)
		}
	}
}

func TestEveryKindLeavesATranscriptTiedToItsSteps(t *testing.T) {
	forEachKind(t, func(t *testing.T, with func(*mind, Options) *Agent) {
		agent := with(newMind(wait, wait, "I would rather not, says "+secret), Options{})
		record := transcript.NewRecorder(transcript.Agent{}, agent.Hide)
		_, _ = rideMarket(transcript.NewContext(t.Context(), record), t, agent, nil, 99)
		file := must.Get(record.File("run"))
		steps, rest := must.Get(transcript.Read(file)).ByStep()
		if len(steps) != 2 || !strings.Contains(compact(steps[2]), "WAIT") || !strings.Contains(compact(rest), "rather not, says "+mask) ||
			!strings.Contains(compact(steps[1]), "observation") && !strings.Contains(compact(steps[1]), "Observation") {
			t.Errorf("got %s", file)
		}
	})
}

func TestCLIOutputThatIsNoPlainAnswer(t *testing.T) {
	for _, c := range []struct {
		name, raw string
		kind      Kind
		want      error
		tools     string
	}{
		{"a success that is an error", `{"subtype":"success","is_error":true,"result":"Invalid API key · Please run /login"}`, ClaudeCode, ErrSetup, ""},
		{"an error with no result", `{"subtype":"error_during_execution","is_error":true,"errors":["overloaded"]}`, ClaudeCode, ErrUnreachable, ""},
		{"a web search", `{"subtype":"success","result":"x","usage":{"server_tool_use":{"web_search_requests":1}}}`, ClaudeCode, nil, "web_search"},
		{"a failed turn", `{"type":"turn.failed","error":{"message":"The model x does not exist"}}`, Codex, ErrSetup, ""},
		{"a turn that never ends", `{"type":"item.completed","item":{"type":"agent_message","text":"x"}}`, Codex, ErrUnreachable, ""},
		{"a command", `{"type":"item.started","item":{"type":"command_execution"}}` + "\n" + `{"type":"turn.completed"}`, Codex, nil, "command_execution"},
	} {
		if answer, err := Extract(c.kind, []byte(c.raw)); !errors.Is(err, c.want) || strings.Join(answer.ToolUse, ",") != c.tools {
			t.Errorf("%s: %v, tools %q", c.name, err, answer.ToolUse)
		}
	}
}

func TestSpecs(t *testing.T) {
	for text, want := range map[string]string{
		" DEMO:Safe ":                          "demo:safe | demo:safe",
		"https://u:pw@agent.example/act?key=k": "https://agent.example/act | adapter",
		"openai:llama3.2:3b":                   "openai:llama3.2:3b | openai:llama3.2:3b",
		"openai:/models/a.gguf":                "openai:/models/a.gguf | openai:a.gguf",
		"claude-code:arn:aws:b:r:1234:p/x":     "claude-code:arn:aws:b:r:1234:p/x | claude-code:x",
		"exec:python 'my agent.py'":            "exec:python 'my agent.py' | exec",
		"gpt-4o":                               "unknown kind of agent",
		"openai:":                              "nothing after the colon",
		"exec:a | b":                           "without a shell",
		"a2a:agent.example":                    "not an http:// or https:// URL",
	} {
		spec, err := ParseSpec(text)
		if err == nil && spec.String()+" | "+spec.Label() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %s | %s, %v", text, spec, spec.Label(), err)
		}
	}
}
