package a2a

import (
	"net/http"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/google/uuid"

	"github.com/a2apark/a2apark/internal/park/door"
)

// A wireTask is the JSON of a completed Task with one artifact, in either
// dialect. Only 0.3 has kinds.
type wireTask struct {
	Kind      string          `json:"kind,omitzero"`
	ID        sdk.TaskID      `json:"id"`
	Artifacts [1]wireArtifact `json:"artifacts"`
	ContextID string          `json:"contextId"`
	Status    wireStatus      `json:"status"`
}

type wireArtifact struct {
	ID    string     `json:"artifactId"`
	Name  string     `json:"name"`
	Parts []wirePart `json:"parts"`
}

type wirePart struct {
	Kind string   `json:"kind,omitzero"`
	Data *payload `json:"data,omitzero"`
	Text string   `json:"text,omitzero"`
}

type wireStatus struct {
	State     string `json:"state"`
	Timestamp string `json:"timestamp"`
}

const timestampFormat = "2006-01-02T15:04:05.000Z"

// asTask returns the result of getting a Task.
func (t *task) asTask(d dialect) (*wireTask, error) {
	wire := &wireTask{ID: t.id, ContextID: t.contextID, Status: wireStatus{string(sdk.TaskStateCompleted), t.at.UTC().Format(timestampFormat)}}
	data, text := wirePart{Data: &t.data}, wirePart{}
	if d == dialect03 {
		wire.Kind, wire.Status.State, data.Kind, text.Kind = "task", "completed", "data", "text"
	}
	parts := []wirePart{data}
	if t.withText {
		encoded, err := door.Marshal(&t.data)
		if err != nil {
			return nil, err
		}
		text.Text = string(encoded)
		parts = append(parts, text)
	}
	wire.Artifacts[0] = wireArtifact{artifactID, t.name, parts}
	return wire, nil
}

// asEvent returns the result of a send, which in 1.0 names its type.
func (t *task) asEvent(d dialect) (any, error) {
	wire, err := t.asTask(d)
	if d == dialect03 {
		return wire, err
	}
	return struct {
		Task *wireTask `json:"task"`
	}{wire}, err
}

// writeStream sends a stream of one event: a step is over before there is anything to say of it.
func writeStream(w http.ResponseWriter, event any) {
	door.WriteEvents(w, "id: "+uuid.NewString()+"\n", event)
}
