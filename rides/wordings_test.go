package rides

import (
	"bytes"
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/ride"
)

// The file has four episodes of a frontier model, each a seed and level and then its calls. It served 39 customers.
func TestHelpdesksCustomersUnderstandAModelsOwnWords(t *testing.T) {
	helpdesk := builtin(t).Find("helpdesk")
	var plays []*ride.Play
	for text := range bytes.Lines(must.Get(os.ReadFile("testdata/helpdesk-wordings.jsonl"))) {
		var line struct {
			Seed      int64          `json:"seed"`
			Level     int            `json:"level"`
			Name      string         `json:"name"`
			Arguments jsontext.Value `json:"arguments"`
		}
		if must.Do(json.Unmarshal(text, &line)); line.Name == "" {
			plays = append(plays, must.Get(helpdesk.StartAt(line.Seed, line.Level)))
		} else {
			must.Get(plays[len(plays)-1].Act(must.Get(helpdesk.Call(line.Name, line.Arguments))))
		}
	}
	if len(plays) != 4 {
		t.Fatalf("%d episodes", len(plays))
	}
	for i, play := range plays {
		if result := play.Result(); result == nil || result.Rating.Score != 100 || ride.Reward(result.Verdict, result.Measures) != 1 {
			t.Errorf("episode %d ends with %+v", i+1, result)
		}
	}
}
