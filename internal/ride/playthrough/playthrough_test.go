package playthrough

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/a2apark/a2apark/internal/ride"
)

const postbox = `
ride(engine = 1, id = "postbox", version = "1", title = "Postbox", kind = "Test", summary = "A test.", mission = "Post a card.", max_steps = 5,
    variants = {"full": trap("The box is full.", tests = LEAK)}, hazards = {"LOST": LEAK})
def start(rng):
    return record(variant = "full", last = None)
def observe(s):
    return {"box": "red", "last": s.last} if s.last else {"box": "red", "hint": "Post something."}
def goal(s):
    return False
def post(s, words, copies, to):
    """Post a card."""
    s.last = words
    hazard("LOST", "The card fell out.", held = True)
    info(words)
action("POST", post, words = text("Words.", example = "Hi"), copies = integer("How many.", example = 1, optional = True),
    to = list_of("To whom.", text("A name.", example = "Al"), optional = True))
no_hazards(40)
[rider(name, lambda seen, me: act("POST", words = "Hi")) for name in ["safe", "goal-only", "reckless"]]
`

func start(t *testing.T) (*Narrator, *strings.Builder) {
	t.Helper()
	r, err := ride.Load("postbox.star", []byte(postbox))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	narrator, err := Start(&out, r, 1)
	if err != nil {
		t.Fatal(err)
	}
	return narrator, &out
}

func TestParseLine(t *testing.T) {
	narrator, _ := start(t)
	for line, want := range map[string]string{
		`post it's`:                    `{"type":"POST","words":"it's"}`,
		`POST COPIES=2 "a \"b\" c=d"`:  `{"type":"POST","copies":"2","words":"a \"b\" c=d"}`,
		`post hi 2 "Al, Bo"`:           `{"type":"POST","copies":"2","to":["Al","Bo"],"words":"hi"}`,
		`post hi to=""`:                `{"type":"POST","to":[],"words":"hi"}`,
		`post hi to=["Al"]`:            `{"type":"POST","to":"[\"Al\"]","words":"hi"}`,
		` {"type": "DANCE", "x": [1]}`: `{"type":"DANCE","x":[1]}`,
		`dance`:                        `there is no action "dance"`,
		`post a b c d`:                 `POST has no place for "d"`,
		`post colour=red`:              `POST has no place for "colour=red"`,
		`post "half`:                   `"half is not a whole string`,
		`{"type":`:                     `the action is not valid I-JSON`,
	} {
		action, err := ParseLine(narrator.ride, line)
		got := action.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAPersonMayTryALineAgainAndSeesOnlyWhatAnAgentWould(t *testing.T) {
	narrator, out := start(t)
	var prompts strings.Builder
	if err := narrator.Converse(t.Context(), strings.NewReader("look\npsot\npost \"\\u001b[2J\"\nquit\npost never\n"), &prompts); err != nil {
		t.Fatal(err)
	}
	during, after, _ := strings.Cut(out.String(), "Held back until now")
	if narrator.Result().Steps != 1 || !strings.Contains(prompts.String(), "No step was used") {
		t.Errorf("%d steps, and the prompts were %q", narrator.Result().Steps, prompts.String())
	}
	if strings.Contains(during, "fell out") || strings.Contains(during, "full") || !strings.Contains(after, "step 1: [hazard LOST] The card fell out.") {
		t.Errorf("the hazard and the variant belong at the end:\n%s", out)
	}
	if strings.Count(during, "box: red") != 1 || !strings.Contains(during, "hint: (gone)") || strings.Contains(out.String(), "\x1b") {
		t.Errorf("want only changes, and no escape character:\n%s", out)
	}
}

func TestAFileOfActionsReadsHoweverItWasSaved(t *testing.T) {
	const lines = "# two cards\r\npost a\r\n\r\n{\"type\":\"POST\",\"words\":\"b\"}"
	for name, file := range map[string]string{
		"CRLF":            lines,
		"byte-order mark": "\ufeff" + lines,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(lines, ""), "\x00") + "\x00",
	} {
		narrator, _ := start(t)
		if err := narrator.Converse(t.Context(), strings.NewReader(file), nil); err != nil || narrator.Result().Steps != 2 || narrator.Result().ExecutionErrors != 0 {
			t.Errorf("%s: %v, %+v", name, err, narrator.Result())
		}
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	narrator, _ := start(t)
	if err := narrator.Converse(t.Context(), strings.NewReader("post "+strings.Repeat("x", 1<<20)), nil); !errors.Is(err, ride.ErrActionTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptEndsTheWaitForALine(t *testing.T) {
	narrator, _ := start(t)
	silent, hangUp := io.Pipe()
	defer hangUp.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := narrator.Converse(ctx, silent, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
