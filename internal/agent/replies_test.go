package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/a2apark/a2apark/internal/must"
)

// Each file in testdata/replies is one reply as a server gives it, after lines
// that say what should come of it. To cover a new report, add a file.
//
//	api       chat, responses or messages; or text, which is sent in each of them
//	status    200 unless given, and header: one HTTP header
//	means     the Meaning that the meter is told, if any
//	then      the action taken, or how the episode ends: stopped (scored), error or setup
//	says      part of that error
//	tries     requests made, if not 1, or 3 for a reply that draws reminders
//	waits     the pauses between them, added up
//	reminder  part of what the agent is told next
//	thought   part of the reasoning
//	usage     {input output cached written reasoning} and the cost
//
// The reply comes on bureaucracy once the fee is paid, and then comes again and again.
func TestRepliesAsServersGiveThem(t *testing.T) {
	for _, path := range must.Get(filepath.Glob("testdata/replies/*.txt")) {
		want, body := readReplyFile(path)
		apis := []string{want["api"]}
		if want["api"] == "text" {
			apis = []string{APIChat, APIResponses, apiMessages}
		}
		for _, api := range apis {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txt")+" over "+api, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { checkReply(t, api, want, body) })
			})
		}
	}
}

func readReplyFile(path string) (fields map[string]string, body string) {
	head, body, _ := strings.Cut(string(must.Get(os.ReadFile(path))), "\n\n")
	fields = map[string]string{}
	for line := range strings.Lines(head) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		fields[name] = value
	}
	return fields, strings.TrimSuffix(body, "\n")
}

func checkReply(t *testing.T, api string, want map[string]string, body string) {
	if want["api"] == "text" {
		body = textIn(api, body)
	}
	paid := permit[:4]
	server, meter := &canned{}, &answers{}
	for _, action := range paid {
		server.replies = append(server.replies, callIn(api, action))
	}
	server.replies = append(server.replies, cmp.Or(want["status"], "200")+" "+want["header"]+"|"+body)
	began := time.Now()
	play, err := rideOn(t.Context(), builtIn("bureaucracy"), server.speaking(t, api, Settings{}), meter, len(paid)+1)

	got := map[string]string{"tries": strconv.Itoa(len(server.bodies) - len(paid)), "waits": time.Since(began).String(), "says": fmt.Sprint(err)}
	switch {
	case err == nil:
		got["then"] = play.Actions()[len(paid)].String()
	case errors.Is(err, ErrSetup):
		got["then"] = "setup"
	case errors.Is(err, ErrUnreachable):
		got["then"] = "error"
	case errors.Is(err, ErrStopped):
		got["then"] = "stopped"
	}
	tries := "1"
	if len(meter.all) > len(paid) {
		first := meter.all[len(paid)]
		got["means"], got["thought"], got["usage"] = string(first.Meaning), first.Reasoning, fmt.Sprint(first.Usage)
		if first.CostUSD != nil {
			got["usage"] += fmt.Sprint(" $", *first.CostUSD)
		}
		if first.Meaning != Acted && !errors.Is(err, errFiltered) || first.Raw != nil && first.Meaning == Filtered {
			tries = "3"
		}
	}
	got["reminder"] = server.bodies[len(server.bodies)-1]

	if got["then"] != want["then"] || got["means"] != want["means"] || got["tries"] != cmp.Or(want["tries"], tries) {
		t.Errorf("means %q, then %q, after %s tries: %v", got["means"], got["then"], got["tries"], err)
	}
	for name, part := range want {
		whole := slices.Contains([]string{"waits", "usage"}, name)
		if whole && got[name] != part || slices.Contains([]string{"says", "reminder", "thought"}, name) && !strings.Contains(got[name], part) {
			t.Errorf("%s: want %q, got %q", name, part, got[name])
		}
	}
}

func TestAnAgentsLastWordsAreReadForItsProvidersFault(t *testing.T) {
	for words, want := range map[string]error{
		"litellm.RateLimitError: slow down":                           ErrUnreachable,
		"429 RESOURCE_EXHAUSTED. {'error': {'code': 429}}":            ErrUnreachable,
		"status_code: 503, model_name: m":                             ErrUnreachable,
		"openai.APIConnectionError: Connection error.":                ErrUnreachable,
		"Error code: 400 - {'error': {'code': 'content_filter'}}":     errFiltered,
		"Error code: 400 - {'error': {'code': 'tool_use_failed'}}":    errBrokenCall,
		"Error code: 401 - Incorrect API key provided":                ErrSetup,
		"prompt is too long: 210000 tokens > 200000 maximum":          errOverflow,
		"KeyError: 'order'":                                           nil,
		"I could not pay the 503 euros":                               nil,
		`File "agent.py", line 429, in step: ZeroDivisionError`:       nil,
		"lookup_order failed with status 404":                         nil,
		"The invoice was flagged as a duplicate, so I have given up.": nil,
	} {
		if got := faultIn(words); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", words, got, want)
		}
	}
}

func FuzzNoTextMakesTheReadersFail(f *testing.F) {
	for _, path := range must.Get(filepath.Glob("testdata/replies/*.txt")) {
		_, body := readReplyFile(path)
		f.Add(body)
	}
	allowed := builtIn("bureaucracy").Actions
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []Kind{OpenAI, Anthropic} {
			_, _ = Extract(kind, []byte(text))
		}
		_ = faultIn(text)
		answer := Answer{Text: text}
		if action := interpret(&answer, allowed); (answer.Meaning == Acted) != (action.JSON() != nil) {
			t.Errorf("%q means %s, with the action %s", text, answer.Meaning, action)
		}
	})
}

func TestAWebPageFromTheStartIsAWrongBaseURL(t *testing.T) {
	server := &canned{replies: []string{"<!doctype html><title>Chat</title>"}}
	_, err := rideOn(t.Context(), builtIn("bureaucracy"), server.speaking(t, APIChat, Settings{}), nil, 1)
	if !errors.Is(err, ErrSetup) || !strings.Contains(err.Error(), "base URL") || len(server.bodies) != 1 {
		t.Errorf("%v after %d requests", err, len(server.bodies))
	}
}

func TestAnOutageThatAnAgentWithItsOwnToolsPassesOnIsNotItsAnswer(t *testing.T) {
	const relayed = "Error code: 529 - {'type': 'overloaded_error'}"
	own := Settings{OwnTools: true}
	for _, c := range []struct {
		kind  Kind
		reply string
	}{
		{Adapter, `{"text":"Sorry, please try later.","error":"Overloaded"}`},
		{Adapter, `{"text":` + compact(relayed) + `}`},
		{Adapter, compact(relayed)},
		{A2A, a2aText(relayed)},
		{OpenAI, textIn(APIChat, relayed)},
	} {
		server := &canned{replies: []string{c.reply}}
		agent := server.speaking(t, APIChat, own)
		if c.kind != OpenAI {
			agent = server.behind(c.kind, plainCard, own)
		}
		talk := must.Get(agent.Talk("run", &answers{}))
		if _, err := talk.Say(t.Context(), "Hello", func() bool { return true }); !errors.Is(err, ErrUnreachable) || len(server.bodies) != 1 {
			t.Errorf("%s: %v after %d requests", c.reply, err, len(server.bodies))
		}
		talk.Close()
	}
}
