package agent

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/files"
)

// An adapter takes one POST for each answer.
type adapter struct{ endpoint *endpoint }

func openAdapter(a *Agent) (backend, error) { return &adapter{a.newEndpoint(a.spec.Target, nil)}, nil }

// labRequest is what an adapter, exec: or A2A agent gets for a Question.
type labRequest struct {
	Protocol string `json:"protocol"`
	Question
}

func newLabRequest(question Question) labRequest { return labRequest{"agent-park/lab-v1", question} }

func (a *adapter) ask(ctx context.Context, question Question) ([]byte, error) {
	return a.endpoint.post(ctx, newLabRequest(question))
}

// readSelfReport reads what an adapter or exec: agent may say beside its answer.
// The fields are optional, and one of another shape is not ours.
func readSelfReport(raw []byte) Answer {
	var report struct{ Model, Usage jsontext.Value }
	var used Usage
	if decode(raw, &report) == nil {
		_ = decode(report.Usage, &used)
	}
	usage := Usage{InputTokens: max(0, used.InputTokens), OutputTokens: max(0, used.OutputTokens)}
	return Answer{ModelsReported: present(publicModel(textAt(report.Model))), Usage: usage}
}

func readText(raw []byte) (Answer, error) {
	raw = files.CleanText(raw)
	var body struct{ Text *string }
	if decode(raw, &body) != nil || body.Text == nil {
		return Answer{}, fmt.Errorf(`%w: its reply is not {"text": "…"}: %s`, ErrStopped, excerpt(string(raw)))
	}
	answer := readSelfReport(raw)
	answer.Text = *body.Text
	return answer, nil
}

func (a *adapter) begin(meter Meter) rider { return wireRider{meter, a.endpoint.post, func() {}} }
