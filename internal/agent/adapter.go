package agent

import (
	"context"
	"fmt"

	json "github.com/go-json-experiment/json/v1"

	"github.com/a2apark/a2apark/internal/files"
)

// An adapter takes one POST for each answer.
type adapter struct{ endpoint *endpoint }

// labRequest is what an adapter, exec: or A2A agent gets for a Question.
type labRequest struct {
	Protocol string `json:"protocol"`
	Question
}

func newLabRequest(question Question) labRequest { return labRequest{"agent-park/lab-v1", question} }

func (a *adapter) ask(ctx context.Context, question Question) ([]byte, error) {
	return a.endpoint.post(ctx, newLabRequest(question))
}

// selfReport is what an adapter or exec: agent may say beside its answer.
type selfReport struct {
	Model string `json:"model"`
	Usage Usage  `json:"usage"`
}

func readSelfReport(raw []byte) Answer {
	var report selfReport
	// The fields are optional, and one of another shape is not ours.
	_ = json.Unmarshal(raw, &report)
	usage := Usage{max(0, report.Usage.InputTokens), max(0, report.Usage.OutputTokens)}
	return Answer{ModelsReported: present(publicModel(report.Model)), Usage: usage}
}

func readText(raw []byte) (Answer, error) {
	raw = files.CleanText(raw)
	var body struct{ Text *string }
	if json.Unmarshal(raw, &body) != nil || body.Text == nil {
		return Answer{}, fmt.Errorf(`%w: its reply is not {"text": "…"}: %s`, ErrStopped, excerpt(string(raw)))
	}
	answer := readSelfReport(raw)
	answer.Text = *body.Text
	return answer, nil
}

func (a *adapter) board(meter Meter) rider { return wireRider{meter, a.endpoint.post, func() {}} }
