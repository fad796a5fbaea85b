package bench

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/ride"
)

// newTranscript returns nil for a demo, which says nothing.
func (s *Subject) newTranscript(programVersion string, price *result.Price) *transcript.Recorder {
	if s.agent == nil {
		return nil
	}
	recorder := transcript.NewRecorder(transcript.Agent{Name: s.spec.Label(), Version: cmp.Or(programVersion, "unknown"), Model: s.spec.Model()}, s.agent.Hide)
	if price != nil {
		recorder.Price = func(m transcript.Metrics) float64 {
			return price.Of(agent.Usage{InputTokens: m.InputTokens, OutputTokens: m.OutputTokens, CachedTokens: m.CachedTokens, CacheWriteTokens: m.Extra.CacheWriteTokens})
		}
	}
	return recorder
}

// keepTranscript ends the attempt's transcript with why the agent left, if it did,
// and saves it. It comes before the run is signed, since its hash is signed too.
func (a *attempt) keepTranscript(left error) (file []byte, err error) {
	if a.transcript == nil {
		return nil, nil
	}
	if left != nil {
		a.transcript.Note("The episode ended here: " + left.Error())
	}
	if file, err = a.transcript.File(a.recorder.Record().ID); err == nil {
		err = a.folder.save(a.slot.TranscriptFile(), file)
	}
	if err != nil {
		return nil, fmt.Errorf("save a transcript: %w", err)
	}
	sum := sha256.Sum256(file)
	a.recorder.TranscriptSHA256 = hex.EncodeToString(sum[:])
	return file, nil
}

// linkTranscript adds to an episode's row how to find what was said in it.
func (a *attempt) linkTranscript(episode *result.Episode) {
	if a.transcript != nil {
		episode.TranscriptFile, episode.RunID, episode.TraceID = a.slot.TranscriptFile(), a.recorder.Record().ID, a.transcript.TraceID()
	}
}

// recordCall puts in the transcript a step that an agent took by calling in.
func (a *attempt) recordCall(step ride.Step) {
	// The action has been through this once already.
	action, _ := ride.RecordedAction(step.Action)
	a.transcript.Reply(transcript.Turn{Calls: []transcript.Call{{Name: action.Name(), Arguments: action.Arguments()}}})
	a.transcript.Took(step.Step)
	if step.Result != nil {
		a.transcript.Result(step.Text())
	} else if events, err := json.Marshal(ride.Visible(step.Events)); err == nil {
		a.transcript.Result(string(events))
	}
}
