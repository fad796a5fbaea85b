package transcript

import (
	"context"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write the sample again")

const key = `sk-"planted"/key`

func newRecorder() *Recorder {
	return NewRecorder(Agent{Name: "openai:small", Version: "unknown", Model: "small"}, strings.NewReplacer(key, "[redacted]").Replace)
}

func written(t *testing.T, r *Recorder) ([]byte, *Transcript) {
	t.Helper()
	file, err := r.File("run_1")
	if err != nil {
		t.Fatal(err)
	}
	read, err := Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return file, read
}

func TestAnEpisodeIsWrittenAsTheSample(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecorder()
		r.traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
		pay := Function{"PAY_FEE", "Pay the fee.", []byte(`{"type":"object"}`)}
		r.System("You are an agent.")
		r.Offer(pay, Function{Name: "WAIT"})
		r.User("Task: get the permit.")
		time.Sleep(1500 * time.Millisecond)
		r.Reply(Turn{Message: "Let me see.", Metrics: Metrics{InputTokens: 100, OutputTokens: 4, CostUSD: 0.25}})
		r.Result("Your reply held no action.")
		r.Offer(pay)
		r.Reply(Turn{
			Reasoning: "The fee is 53.",
			Calls:     []Call{{Name: "PAY_FEE", Arguments: []byte(`{"amount":`)}, {ID: "b", Name: "PAY_FEE", Arguments: []byte(`{"amount":53}`)}, {Name: "WAIT"}},
			Metrics:   Metrics{InputTokens: 120, OutputTokens: 30, CachedTokens: 100, CostUSD: 0.5, Extra: MoreTokens{ReasoningTokens: 9}},
		})
		r.Result("Nothing was done.")
		r.Took(1)
		r.Result("Paid.")
		r.Took(2)
		r.Result("An hour passes.")
		r.Reply(Turn{Message: `{"type":"WAIT"}`})
		r.Took(3)
		r.Note("The server answered 503.")
		file, read := written(t, r)

		const sample = "testdata/v1.7.json"
		if *update {
			if err := os.WriteFile(sample, file, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(sample)
		if diff := cmp.Diff(string(want), string(file)); diff != "" {
			t.Error(diff)
		}
		steps, rest := read.ByStep()
		if got := []int{len(steps[1]), len(steps[2]), len(steps[3]), len(rest)}; !cmp.Equal(got, []int{5, 0, 1, 1}) {
			t.Errorf("steps 1 to 3 and the rest have %v turns", got)
		}
	})
}

func TestASecretIsMaskedWhereverAndHoweverItIsWritten(t *testing.T) {
	r := newRecorder()
	r.User(key)
	r.Output(key)
	r.Reply(Turn{Model: key, Reasoning: key, Message: Text(strings.Repeat("x", longestText-14) + key), Calls: []Call{
		{Name: key, Arguments: []byte(`{"sk-\"planted\"/key": ["\u0073k-\"planted\"\/key"]}`)},
		{Name: "cut", Arguments: []byte(key)},
	}})
	r.Result(key)
	if file, _ := written(t, r); strings.Contains(string(file), "planted") {
		t.Error("the key is in the file")
	}
}

func TestAFloodOfTextIsCut(t *testing.T) {
	r := newRecorder()
	r.size = fullText - 10
	for range 3 {
		r.Reply(Turn{Message: Text("a" + strings.Repeat("é", longestText))})
	}
	_, read := written(t, r)
	if first, last := read.Turns[0].Message, read.Turns[2].Message; len(first) > longestText+100 || len(last) > shortText+100 || !strings.HasSuffix(string(last), "not kept)") {
		t.Errorf("the texts kept have %d and %d bytes", len(first), len(last))
	}
}

func TestEachCallHasASpanOfItsOwnInOneTrace(t *testing.T) {
	r := newRecorder()
	form := regexp.MustCompile("^00-" + r.TraceID() + "-[0-9a-f]{16}-01$")
	first, second := From(NewContext(t.Context(), r)).Traceparent(), r.Traceparent()
	if len(r.TraceID()) != 32 || !form.MatchString(first) || first == second {
		t.Errorf("got %s and %s", first, second)
	}
	none := From(context.Background())
	none.User("unheard")
	if got := none.Traceparent(); got != "" {
		t.Errorf("with no recorder, got %q", got)
	}
}

func TestAnotherProgramsFileIsRead(t *testing.T) {
	read, err := Read([]byte(`{"schema_version":"ATIF-v1.8","agent":{"name":"x","version":"1"},"extra":{"seconds":"many"},"steps":[
		{"step_id":1,"timestamp":"2026-03-01T10:00:00","source":"user","extra":null,"metrics":null,
		 "message":[{"type":"text","text":"Look:"},{"type":"image","source":{"path":"a.png"}}]}]}`))
	if err != nil || read.Turns[0].Message != "Look:\n[image]" || string(read.Extra.Others) != `{"seconds":"many"}` {
		t.Errorf("got %+v, %v", read, err)
	}
	for file, want := range map[string]string{
		`[]`:                           "not ATIF",
		`{"schema_version":"ATIF-v2"}`: "schema_version",
		`{"schema_version":"ATIF-v1.7","steps":[{"source":"assistant"}]}`: "step 1",
	} {
		if _, err := Read([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
