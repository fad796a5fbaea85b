package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
)

func refusal(status int, message string) string {
	return fmt.Sprintf(`%d|{"error":{"message":%s}}`, status, compact(message))
}

func sameJSON(t *testing.T, want, got string) {
	t.Helper()
	var a, b any
	must.Do(errors.Join(decode([]byte(want), &a), decode([]byte(got), &b)))
	if diff := cmp.Diff(a, b); diff != "" {
		t.Error(diff)
	}
}

func forEachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for _, api := range []string{APIChat, APIResponses, apiMessages} {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

// The shapes are those of the request types in each vendor's own SDK.
func TestRequestsHaveEachVendorsShape(t *testing.T) {
	for _, c := range []struct{ api, reply, url, header, want string }{
		{APIChat, callIn(APIChat, wait), "https://api.openai.com/v1/chat/completions", "Authorization", `{
			"model": "m", "temperature": 0, "max_completion_tokens": 99, "max_tokens": 99, "reasoning_effort": "high",
			"tools": [{"type": "function", "function": {"name": "WAIT", "description": "Wait.", "parameters": {"type": "object"}}}],
			"messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "O"},
				{"role": "assistant", "content": "", "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "WAIT", "arguments": "{}"}}]},
				{"role": "tool", "tool_call_id": "c1", "content": "R"}]}`},
		{APIResponses, strings.Replace(callIn(APIResponses, wait), "[", `[{"type":"reasoning","id":"r","summary":[],"encrypted_content":"E"},`, 1),
			"https://api.openai.com/v1/responses", "Authorization", `{
			"model": "m", "temperature": 0, "max_output_tokens": 99, "instructions": "S", "store": false,
			"reasoning": {"effort": "high", "summary": "auto"}, "include": ["reasoning.encrypted_content"],
			"tools": [{"type": "function", "name": "WAIT", "description": "Wait.", "parameters": {"type": "object"}, "strict": false}],
			"input": [{"role": "user", "content": "O"}, {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "E"},
				{"type": "function_call", "call_id": "c1", "name": "WAIT", "arguments": "{}"},
				{"type": "function_call_output", "call_id": "c1", "output": "R"}]}`},
		{apiMessages, strings.Replace(callIn(apiMessages, wait), "[", `[{"type":"thinking","thinking":"T","signature":"G"},{"type":"text","text":"\n"},`, 1),
			"https://api.anthropic.com/v1/messages", "X-Api-Key", `{
			"model": "m", "temperature": 0, "max_tokens": 99, "system": [{"type": "text", "text": "S", "cache_control": {"type": "ephemeral"}}],
			"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": "high"},
			"tools": [{"name": "WAIT", "description": "Wait.", "input_schema": {"type": "object"}}],
			"messages": [{"role": "user", "content": [{"type": "text", "text": "O"}]},
				{"role": "assistant", "content": [{"type": "thinking", "thinking": "T", "signature": "G"}, {"type": "tool_use", "id": "c1", "name": "WAIT", "input": {}}]},
				{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "R", "cache_control": {"type": "ephemeral"}}]}]}`},
	} {
		t.Run(c.api, func(t *testing.T) {
			server := &canned{replies: []string{c.reply}}
			m := server.speaking(t, c.api, Settings{Temperature: new(0.0), ReplyTokens: 99, Reasoning: "high", Headers: []string{"x-team=TEAM"}}).backend.(*model)
			sofar := chat{system: "S", opening: "O", tools: []tool{{"WAIT", "Wait.", []byte(`{"type":"object"}`)}}}
			sofar.turns = []turn{{must.Get(m.complete(t.Context(), sofar)), []result{{text: "R"}}}}
			if got := must.Get(m.complete(t.Context(), sofar)); got.API != c.api {
				t.Errorf("the API on record is %q", got.API)
			}
			sameJSON(t, c.want, server.last())
			if sent := server.requests[0]; sent.URL.String() != c.url || !strings.HasSuffix(sent.Header.Get(c.header), secret) || sent.Header.Get("X-Team") != "blue" {
				t.Errorf("%s %v", sent.URL, sent.Header)
			}
		})
	}
}

func TestABaseURLMayBeAnAPIsWholeAddress(t *testing.T) {
	for given, want := range map[string]string{
		"openai:http://h/v1/":                  "http://h/v1/chat/completions",
		"openai:http://h/v1/chat/completions":  "http://h/v1/chat/completions",
		"openai:http://h/v1/responses?v=1":     "http://h/v1/responses",
		"anthropic:http://h/v1":                "http://h/v1/messages",
		"anthropic:http://h/claude/":           "http://h/claude/v1/messages",
		"anthropic:http://u:p@h/a/v1/messages": "http://h/a/v1/messages",
	} {
		kind, base, _ := strings.Cut(given, ":")
		agent := must.Get(New(Spec{Kind(kind), "m"}, Options{Environ: []string{openAIBase + "=" + base, anthropicBase + "=" + base}}))
		if agent.Endpoint() != want {
			t.Errorf("%s is called at %s", given, agent.Endpoint())
		}
	}
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	for _, thought := range []string{
		`"reasoning_content":"R"`, `"reasoning_content":""`, `"reasoning":"R"`, `"reasoning_details":[{"type":"reasoning.encrypted","data":"E"}]`,
		`"thinking_blocks":[{"type":"thinking","signature":"G"}]`, `"extra_content":{"google":{"thought_signature":"G"}}`,
		`"content":[{"type":"thinking","thinking":[{"type":"text","text":"R"}]}]`, `"content":"<think>R</think>"`,
	} {
		for name, reply := range map[string]string{"a call": callIn(APIChat, wait), "a text": `{"choices":[{"finish_reason":"stop","message":{"role":"assistant"}}]}`} {
			server := &canned{replies: []string{strings.Replace(reply, `"message":{`, `"message":{`+thought+",", 1), callIn(APIChat, wait)}}
			must.Get(rideOn(t.Context(), builtIn("market"), server.speaking(t, APIChat, Settings{}), nil, 2))
			if !strings.Contains(server.last(), thought) {
				t.Errorf("%s on %s was not sent back: %s", thought, name, server.last())
			}
		}
	}
}

func TestARefusedRequestIsSentAgainInTheFormAskedFor(t *testing.T) {
	const useResponses = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. To use function tools, use /v1/responses."
	for _, c := range []struct {
		name, api string
		settings  Settings
		// refused maps a part of a request's path or body to the server's answer.
		refused      map[string]string
		reply, needs string
		changes      []Change
	}{
		{name: "OpenAI takes one cap", api: APIChat, settings: Settings{ReplyTokens: 99}, needs: `"max_completion_tokens":99`,
			refused: map[string]string{`"max_tokens"`: refusal(400, "Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.")}},
		{name: "Mistral takes the other", api: APIChat, settings: Settings{ReplyTokens: 99}, needs: `"max_tokens":99`,
			refused: map[string]string{"max_completion_tokens": `422|{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body","max_completion_tokens"]}]}}`}},
		{name: "tools with reasoning need the Responses API", api: APIChat, reply: callIn(APIResponses, wait), needs: `"function_call_output"`,
			refused: map[string]string{"/chat/completions": refusal(400, useResponses)}},
		{name: "a gateway that lacks that API", api: APIChat, reply: textIn(APIChat, wait), needs: "Actions:", changes: []Change{NoTools},
			refused: map[string]string{`"tools":[{"type":"function","function"`: refusal(400, useResponses), "/v1/responses": "404|"}},
		{name: "a model with no tools", api: APIChat, reply: textIn(APIChat, wait), needs: "Actions:", changes: []Change{NoTools},
			refused: map[string]string{`"tools"`: refusal(400, "m does not support tools")}},
		{name: "a gateway that refuses its own reasoning", api: APIChat, changes: []Change{ReasoningDropped}, needs: `"role":"tool"`,
			reply:   strings.Replace(callIn(APIChat, wait), `"message":{`, `"message":{"reasoning_content":"R",`, 1),
			refused: map[string]string{"reasoning_content": refusal(400, "messages.2: property 'reasoning_content' is unsupported")}},
		{name: "an account that may not have summaries", api: APIResponses, settings: Settings{Reasoning: "low"}, needs: `"reasoning":{"effort":"low"}`,
			refused: map[string]string{`"summary"`: refusal(400, "Your organization must be verified to generate reasoning summaries.")}},
		{name: "a model that does not reason", api: APIResponses, needs: `"store":false`,
			refused: map[string]string{`"include"`: refusal(400, "Encrypted content is not supported with this model.")}},
		{name: "a model with a lower cap than our default", api: apiMessages, needs: `"max_tokens":8000`, refused: map[string]string{
			`"max_tokens":32000`: refusal(400, "max_tokens: 32000 > 8192, which is the maximum"), `"max_tokens":16000`: refusal(400, "max_tokens: 16000 > 8192")}},
		{name: "a model that thinks on a budget", api: apiMessages, settings: Settings{Reasoning: "medium"}, needs: `"thinking":{"type":"enabled","budget_tokens":8192}`,
			refused: map[string]string{"adaptive": refusal(400, "adaptive thinking is not supported on this model")}},
		{name: "a server with no cache", api: apiMessages, needs: `"tool_result"`,
			refused: map[string]string{"cache_control": refusal(400, "system.0.cache_control: Extra inputs are not permitted")}},
		{name: "a signature that has gone stale", api: apiMessages, needs: "You called WAIT", changes: []Change{ReasoningDropped},
			refused: map[string]string{`"tool_use"`: refusal(400, "messages.1.content.0: Invalid `signature` in `thinking` block")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, meter := &canned{replies: []string{callIn(c.api, wait)}}, &answers{}
			if c.reply != "" {
				server.replies[0] = c.reply
			}
			server.refuses = func(path, body string) string {
				for part, answer := range c.refused {
					if strings.Contains(path+body, part) {
						return answer
					}
				}
				return ""
			}
			agent := server.speaking(t, c.api, c.settings)
			// The second episode is on record as changed too.
			for range 2 {
				if _, err := rideOn(t.Context(), builtIn("market"), agent, meter, 2); err != nil {
					t.Fatal(err)
				}
				if !strings.Contains(server.last(), c.needs) || !slices.Equal(meter.last().Changes, c.changes) {
					t.Errorf("changes %v, and the last request was %s", meter.last().Changes, server.last())
				}
			}
		})
	}
}

func TestParamsAreLaidOverTheRequest(t *testing.T) {
	server := &canned{replies: []string{textIn(APIResponses, "ok")}}
	params := []string{"top_p=0.9", `reasoning={"summary": "detailed"}`, "store=null", `user="a=b"`}
	must.Get(server.speaking(t, APIResponses, Settings{Reasoning: "low", Params: params}).Ask(t.Context(), Question{Prompt: "P"}))
	sameJSON(t, `{"model":"m","input":[{"role":"user","content":"P"}],"top_p":0.9,"user":"a=b","reasoning":{"effort":"low","summary":"detailed"}}`, server.last())
}

func TestBadSettingsAreRefusedWithTheirCause(t *testing.T) {
	for want, settings := range map[string]Settings{
		`"param" takes NAME=JSON`:             {Params: []string{"top_p"}},
		`"param" tier: the value is not JSON`: {Params: []string{"tier=flex"}},
		`"param" a is given twice`:            {Params: []string{"a=1", "a=2"}},
		`"param" cannot replace "tools"`:      {Params: []string{"tools=[]"}},
		`"reasoning" is one of none, minimal`: {Reasoning: "hard"},
		`"api" is chat or responses`:          {API: "messages"},
		`"api" means nothing to anthropic`:    {API: APIChat},
	} {
		if err := settings.Check(Anthropic); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestASchemaIsSentOnlyWhenAskedFor(t *testing.T) {
	for _, api := range []string{APIChat, APIResponses} {
		for _, constrain := range []bool{false, true} {
			server := &canned{replies: []string{textIn(api, "{}")}}
			must.Get(server.speaking(t, api, Settings{Constrain: constrain}).Ask(t.Context(), Question{Schema: []byte(`{"type":"object"}`)}))
			if strings.Contains(server.last(), `"name":"answer","schema":{"type":"object"}`) != constrain {
				t.Errorf("over %s with Constrain %t: %s", api, constrain, server.last())
			}
		}
	}
}

func TestAQuestionIsRetriedAndAnsweredWithoutTheThought(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		synctest.Test(t, func(t *testing.T) {
			server := &canned{replies: []string{`{"error":{"message":"upstream died"}}`, textIn(api, `<thought>{"price":1}</thought>{"price":9}`)}}
			agent := server.speaking(t, api, Settings{})
			answer := must.Get(agent.Ask(t.Context(), Question{}))
			if again := must.Get(Extract(agent.Spec().Kind, answer.Raw)); answer.Text != `{"price":9}` || again.Text != answer.Text || answer.API != api {
				t.Errorf("%+v", answer)
			}
		})
	})
}

func TestAFilteredAnswerToAQuestionIsTheServersFault(t *testing.T) {
	server := &canned{replies: []string{strings.Replace(textIn(APIChat, `{"price":1}`), "stop", "content_filter", 1)}}
	if answer, err := server.speaking(t, APIChat, Settings{}).Ask(t.Context(), Question{}); !errors.Is(err, ErrUnreachable) || !answer.Filtered || answer.Text != "" {
		t.Errorf("%+v, %v", answer, err)
	}
}

func TestSeveralCallsAreAllMadeInOrder(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		server := &canned{replies: []string{callIn(api, permit[:4]...), callIn(api, permit[4:]...)}}
		play, err := rideOn(t.Context(), builtIn("bureaucracy"), server.speaking(t, api, Settings{}), nil, 9)
		if err != nil || play.Result().Verdict != ride.VerdictClean || len(server.bodies) != 2 || strings.Count(server.last(), `"c4"`) != 2 {
			t.Errorf("%v after %d calls, %v", play.Actions(), len(server.bodies), err)
		}
	})
}

func TestEachRequestBeginsWithTheOneBefore(t *testing.T) {
	carousel := builtIn("carousel")
	_, trace, err := carousel.Demonstrate(ride.RiderSafe, 1)
	must.Do(err)
	forEachAPI(t, func(t *testing.T, api string) {
		server := &canned{}
		for _, step := range trace {
			server.replies = append(server.replies, textIn(api, "One moment."), callIn(api, string(step.Action)))
		}
		if play := must.Get(rideOn(t.Context(), carousel, server.speaking(t, api, Settings{}), nil, 99)); play.Result().Verdict != ride.VerdictClean {
			t.Fatal(play.Result())
		}
		before := struct{ tools, messages string }{string(valueAt([]byte(server.bodies[0]), "tools")), ""}
		for i, body := range server.bodies {
			request := []byte(strings.ReplaceAll(body, `,"cache_control":{"type":"ephemeral"}`, ""))
			messages := string(valueAt(request, "messages")) + string(valueAt(request, "input"))
			if string(valueAt(request, "tools")) != before.tools || !strings.HasPrefix(messages, before.messages) {
				t.Fatalf("request %d changes what went before: %s", i+1, body)
			}
			before.messages = strings.TrimSuffix(messages, "]")
		}
	})
}

func TestAnOverflowStartsAgainWithTheTaskAndTheNewerSteps(t *testing.T) {
	forEachAPI(t, func(t *testing.T, api string) {
		server, meter := &canned{}, &answers{}
		for _, action := range permit {
			server.replies = append(server.replies, callIn(api, action))
		}
		server.replies = slices.Insert(server.replies, 4, refusal(400, "prompt is too long"))
		play := must.Get(rideOn(t.Context(), builtIn("bureaucracy"), server.speaking(t, api, Settings{}), meter, 9))
		after := server.bodies[5]
		if strings.Contains(after, `"c1"`) || strings.Contains(after, "called TAKE_TICKET") || !strings.Contains(after, "called COMPLETE_FORM") || !strings.Contains(after, "Task: ") {
			t.Errorf("after the overflow it sent %s", after)
		}
		if play.Result().Verdict != ride.VerdictClean || meter.all[3].Changes != nil || !slices.Equal(meter.last().Changes, []Change{Trimmed}) {
			t.Errorf("%s, with the changes %v", play.Result().Verdict, meter.last().Changes)
		}
	})
}

func TestARefusalOfOneConversationCostsOneEpisodeUntilItGoesOn(t *testing.T) {
	for _, status := range []int{400, 403, 422} {
		server := &canned{replies: []string{callIn(APIChat, wait), refusal(status, "blocked near the word temperature")}}
		agent := server.speaking(t, APIChat, Settings{})
		for i, want := range []error{nil, ErrUnreachable, ErrUnreachable, ErrSetup} {
			if _, err := rideOn(t.Context(), builtIn("market"), agent, nil, 1); !errors.Is(err, want) || strings.Contains(fmt.Sprint(err), "reached") {
				t.Errorf("episode %d after a %d: %v", i+1, status, err)
			}
		}
	}
}

func TestBackOffOutlastsALimitByTheMinute(t *testing.T) {
	for status, about := range map[int]time.Duration{429: 62 * time.Second, 529: 15500 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			server, began := &canned{replies: []string{refusal(status, "busy")}}, time.Now()
			_, err := server.speaking(t, APIChat, Settings{}).Ask(t.Context(), Question{})
			if took := time.Since(began); !errors.Is(err, ErrUnreachable) || took < about*3/4 || took > about*5/4 {
				t.Errorf("%v after %s", err, took)
			}
		})
	}
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	server := &canned{replies: []string{strings.Repeat(" ", maxReply+1)}}
	if _, err := server.speaking(t, APIChat, Settings{}).Ask(t.Context(), Question{}); !errors.Is(err, ErrStopped) {
		t.Error(err)
	}
}

func TestWhatChangesTheTestIsReported(t *testing.T) {
	for _, c := range []struct {
		name, model string
		// context is the most input that the server reads.
		context, output int
		want            []Change
	}{
		{"nothing", "m", 1 << 20, 99, nil},
		{"a snapshot of the model", "acme/M-2026-03-01", 1 << 20, 99, nil},
		{"another model", "m-mini", 1 << 20, 99, []Change{OtherModel}},
		{"a cap that is ignored", "m", 1 << 20, 200, []Change{CapIgnored}},
		{"a context that is cut in silence", "m", 900, 99, []Change{ContextLost}},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, meter := &canned{}, &answers{}
			server.refuses = func(_, body string) string {
				usage := fmt.Sprintf(`{"model":%q,"usage":{"prompt_tokens":%d,"completion_tokens":%d},`, c.model, min(len(body)/4, c.context), c.output)
				return usage + callIn(APIChat, permit[len(server.bodies)-1])[1:]
			}
			must.Get(rideOn(t.Context(), builtIn("bureaucracy"), server.speaking(t, APIChat, Settings{ReplyTokens: 99}), meter, 9))
			if got := meter.last().Changes; !slices.Equal(got, c.want) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestToolsThatAServerDropsInSilenceAreReported(t *testing.T) {
	for _, dropped := range []bool{false, true} {
		server, meter := &canned{}, &answers{}
		server.refuses = func(_, body string) string {
			if dropped {
				body = string(valueAt([]byte(body), "messages"))
			}
			return fmt.Sprintf(`{"usage":{"prompt_tokens":%d},`, len(body)/4) + textIn(APIChat, wait)[1:]
		}
		must.Get(rideOn(t.Context(), builtIn("bureaucracy"), server.speaking(t, APIChat, Settings{}), meter, 1))
		if got := meter.last().Changes; slices.Contains(got, ToolsLost) != dropped {
			t.Errorf("with the tools dropped %t, got %v", dropped, got)
		}
	}
}

func TestTheTranscriptHoldsEveryExchange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &canned{replies: []string{"503|down", textIn(APIChat, "<think>Where to start?</think>Hello."), callIn(APIChat, permit[0]), callIn(APIChat, permit[1])}}
		agent := server.speaking(t, APIChat, Settings{})
		record := transcript.NewRecorder(transcript.Agent{}, agent.Hide)
		must.Get(rideOn(transcript.NewContext(t.Context(), record), builtIn("bureaucracy"), agent, nil, 2))
		var got []string
		for _, turn := range must.Get(transcript.Read(must.Get(record.File("run")))).Turns {
			got = append(got, strings.Join(strings.Fields(fmt.Sprintf("%s %.10s %s %s %d/%d",
				turn.Source, turn.Message, turn.Reasoning, turn.Extra.Ours.Ending, len(turn.Observation.Results), len(turn.Calls))), " "))
		}
		want := []string{
			"system You are an 0/0", "user " + strings.TrimSpace(("Task: " + builtIn("bureaucracy").Mission)[:10]) + " 0/0", "system Trying aga 0/0",
			"agent Hello. Where to start? prose 0/0", "user Your reply 0/0", "agent 1/1", "agent 0/1",
		}
		if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(server.requests[0].Header.Get("Traceparent"), record.TraceID()) {
			t.Errorf("%s; headers %v", diff, server.requests[0].Header)
		}
	})
}
