package transcript

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// outline gives each turn as a line.
func outline(t *Transcript) (lines []string) {
	for _, turn := range t.Turns {
		line := fmt.Sprintf("%s: %s", turn.Source, turn.Message)
		if turn.Reasoning != "" {
			line += " (" + turn.Reasoning + ")"
		}
		for _, call := range turn.Calls {
			line += fmt.Sprintf(" %s%s", call.Name, strings.Join(strings.Fields(string(call.Arguments)), ""))
		}
		for _, result := range turn.Observation.Results {
			line += " → " + string(result.Content)
		}
		if steps := turn.Extra.Ours.Steps; steps != nil {
			line += fmt.Sprint(" ", steps)
		}
		lines = append(lines, line)
	}
	return lines
}

var savedConversations = map[string]string{
	"Chat Completions": `[{"role":"system","content":"Help."},{"role":"user","content":[{"type":"text","text":"Hi"}]},
		{"role":"assistant","content":null,"reasoning_content":"Look.","tool_calls":[{"id":"1","type":"function","function":{"name":"find","arguments":"{\"id\":7}"}}]},
		{"role":"tool","tool_call_id":"1","content":"[{\"text\":\"a\"}]"},{"role":"assistant","content":"Found."}]`,
	"Responses, one to a line": `{"role":"developer","content":"Help."}
		{"role":"user","content":"Hi"}
		{"type":"reasoning","summary":[{"type":"summary_text","text":"Look."}]}
		{"type":"web_search_call","id":"w"}
		{"type":"function_call","id":"fc","call_id":"1","name":"find","arguments":"{\"id\":7}"}
		{"type":"function_call_output","call_id":"1","output":"[{\"text\":\"a\"}]"}
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Found."}]}`,
	"Anthropic": `{"system":"Help.","messages":[{"role":"user","content":"Hi"},
		{"role":"assistant","content":[{"type":"thinking","thinking":"Look."},{"type":"tool_use","id":"1","name":"find","input":{"id":7}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"[{\"text\":\"a\"}]"}]}]},
		{"role":"assistant","content":"Found."}]}`,
	"Pydantic AI": `[{"kind":"request","parts":[{"part_kind":"system-prompt","content":"Help."},{"part_kind":"user-prompt","content":"Hi"}]},
		{"kind":"response","parts":[{"part_kind":"thinking","content":"Look."},{"part_kind":"tool-call","tool_name":"find","args":{"id":7},"tool_call_id":"1"}]},
		{"kind":"request","parts":[{"part_kind":"tool-return","tool_name":"find","tool_call_id":"1","content":[{"text":"a"}]}]},
		{"kind":"response","parts":[{"part_kind":"text","content":"Found."}]}]`,
}

func TestEveryFormOfMessagesGivesTheSameTurns(t *testing.T) {
	want := []string{"system: Help.", "user: Hi", `agent:  (Look.) find{"id":7} → [{"text":"a"}]`, "agent: Found."}
	for name, saved := range savedConversations {
		read, err := Import([]byte(saved))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, outline(read)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAFileThatIsNoConversationIsRefusedWithTheCause(t *testing.T) {
	for saved, want := range map[string]string{
		" ": "empty", `[{"role":`: "not JSON", `{"messages":7}`: "not a list", `[{"role":"user"},{"role":"critic"}]`: "message 2", `[[]]`: "message 1",
	} {
		if _, err := Import([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", saved, err, want)
		}
	}
	if _, err := Import([]byte(`{"usage":{}}`)); !errors.Is(err, ErrNoMessages) {
		t.Errorf("got %v", err)
	}
}

func TestAHandedInTranscriptIsTiedToTheStepsAndCanHideNone(t *testing.T) {
	r := newRecorder()
	r.User("Do it.")
	for i, name := range []string{"orders.find", "mail", "refund"} {
		r.Reply(Turn{Calls: []Call{{Name: name}}})
		r.Took(i + 1)
		r.Result("ok")
	}
	own, err := Read([]byte(`{"schema_version":"ATIF-v1.7","agent":{"name":"x","version":"1"},"steps":[
		{"source":"user","message":"Do it.","timestamp":"noon","reasoning_content":"not allowed here","extra":{"a2apark":{"ride_steps":[3]}}},
		{"source":"agent","message":"Both.","metrics":{"prompt_tokens":5},"tool_calls":[
			{"tool_call_id":"a","function_name":"email","arguments":{}},
			{"tool_call_id":"b","function_name":"mail","arguments":{}},
			{"tool_call_id":"c","function_name":"mcp__shop__orders_find","arguments":{}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	r.Adopt(own)
	_, read := written(t, r)
	want := []string{"user: Do it.", "agent: Both. email{} mail{} mcp__shop__orders_find{} [1 2]", "agent:  refund{} → ok [3]"}
	if diff := cmp.Diff(want, outline(read)); diff != "" {
		t.Error(diff)
	}
	if read.Turns[0].Time != "" || read.Turns[1].Calls[0].Extra.Ours.Step != 0 || read.Totals.InputTokens != 5 {
		t.Errorf("got %+v", read)
	}
}

func FuzzWhateverIsImportedCanBeWrittenAndReadBack(f *testing.F) {
	for _, saved := range savedConversations {
		f.Add([]byte(saved))
	}
	f.Add([]byte(`{"schema_version":"ATIF-v1.7","steps":[{"source":"agent","extra":{"a":1},"tool_calls":[{"arguments":null}]}]}`))
	f.Fuzz(func(t *testing.T, saved []byte) {
		if own, err := Import(saved); err == nil {
			r := newRecorder()
			r.Adopt(own)
			if _, read := written(t, r); len(read.Turns) != len(own.Turns) {
				t.Errorf("%d turns of %d", len(read.Turns), len(own.Turns))
			}
		}
	})
}
