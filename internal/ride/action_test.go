package ride_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/sign"
)

var habits = map[string]string{
	`{"action":{"type":"PAY","amount":25}}`:                  `{"type":"PAY","amount":25}`,
	`{"action":"{\"type\": \"PAY\", \"amount\": 25}"}`:       `{"type":"PAY","amount":25}`,
	`{"action":" wait "}`:                                    `{"type":"wait"}`,
	`{"runId":"r","action":"PAY","amount":25}`:               `{"type":"PAY","amount":25}`,
	`{"runId":"r","requestId":"k","type":"PAY","amount":25}`: `{"type":"PAY","amount":25}`,
	`{"action":null,"skill":"act","type":"WAIT"}`:            `{"type":"WAIT"}`,
	`{"action":{"z":1, "type":"WAIT"},"other":2}`:            `{"z":1,"type":"WAIT"}`,
}

func TestTheHabitsOfClientsAreMended(t *testing.T) {
	for request, want := range habits {
		if action, err := ride.ActionIn([]byte(request)); err != nil || action.String() != want {
			t.Errorf("%s gives %s, %v; want %s", request, action, err, want)
		}
	}
}

func nested(depth int) string {
	return `{"action":{"type":"A","a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}}`
}

func sized(size int) string {
	return `{"action":{"type":"` + strings.Repeat("a", size-len(`{"type":""}`)) + `"}}`
}

func TestWhatIsNoActionIsRefusedWithItsCause(t *testing.T) {
	for request, want := range map[string]string{
		``:                                     "no action",
		`{"runId":"r"}`:                        "no action",
		`{"action":{}}`:                        "no action",
		`{"action":""}`:                        "no action",
		`{"action":[1]}`:                       "a JSON object",
		`[]`:                                   "a JSON object",
		`{"action":"A"} x`:                     "more text",
		`{"action":{"type":"A","type":"B"}}`:   "duplicate",
		`{"action":{"type":"\ud800"}}`:         "I-JSON",
		"{\"action\":{\"type\":\"\xff\"}}":     "I-JSON",
		`{"action":{"n":1e999}}`:               "too large",
		`{"action":{"n":9007199254740993123}}`: "too large",
		nested(ride.MaxActionDepth + 1):        "32 levels",
		sized(ride.MaxActionBytes + 1):         "16 KB",
	} {
		if _, err := ride.ActionIn([]byte(request)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, want %q", request, err, want)
		}
	}
	for _, request := range []string{nested(ride.MaxActionDepth), sized(ride.MaxActionBytes)} {
		if _, err := ride.ActionIn([]byte(request)); err != nil {
			t.Errorf("an action at the limit gives %v", err)
		}
	}
}

// Whatever is accepted must read back the same from a trace, however that was saved.
func FuzzActionIn(f *testing.F) {
	for request := range habits {
		f.Add([]byte(request))
	}
	f.Add([]byte(`{"action":{"type":"A","n":[-0,1e-7,1.0E2,"\u2028"]}}`))
	f.Fuzz(func(t *testing.T, request []byte) {
		action, err := ride.ActionIn(request)
		if err != nil {
			return
		}
		if !jsontext.Value(action.JSON()).IsValid() || len(action.JSON()) > ride.MaxActionBytes {
			t.Fatalf("accepted %q", action)
		}
		canonical, err := sign.Canonical(action.JSON())
		if err != nil || !bytes.Equal(canonical, action.Canonical()) {
			t.Fatalf("%q has the canonical form %q, %v", action, canonical, err)
		}
		for _, saved := range [][]byte{action.JSON(), canonical} {
			if again, err := ride.RecordedAction(saved); err != nil || !again.Equal(action) || again.Type() != action.Type() {
				t.Fatalf("%q reads back as %q, %v", action, again, err)
			}
		}
	})
}
