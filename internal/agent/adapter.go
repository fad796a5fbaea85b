package agent

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/agent/transcript"
	"github.com/a2apark/a2apark/internal/files"
)

// An adapter takes one POST for each answer.
type adapter struct {
	endpoint *endpoint
	grace    time.Duration
}

func openAdapter(a *Agent) (backend, error) {
	return &adapter{a.newEndpoint(a.spec.Target, nil), a.options.Grace}, nil
}

// labRequest is what an adapter, exec: or A2A agent gets for a Question.
type labRequest struct {
	Protocol string `json:"protocol"`
	Question
}

func newLabRequest(question Question) labRequest { return labRequest{"agent-park/lab-v1", question} }

func (a *adapter) ask(ctx context.Context, question Question) ([]byte, error) {
	return a.endpoint.post(ctx, newLabRequest(question))
}

// readText reads the reply of an adapter or exec: agent that was asked for words.
func readText(raw []byte) (Answer, error) {
	raw = files.CleanText(raw)
	report := readSelfReport(raw)
	if report.text == nil {
		return report.Answer, cmp.Or(report.fault, fmt.Errorf(`%w: its reply is not {"text": "…"}: %s`, ErrStopped, excerpt(string(raw))))
	}
	if err := relayedFault(*report.text); err != nil {
		report.Text = ""
		return report.Answer, err
	}
	report.Text = *report.text
	return report.Answer, nil
}

func (a *adapter) begin(meter Meter) rider {
	return &wireRider{meter: meter, wire: &adapterWire{adapter: a}}
}

type adapterWire struct {
	*adapter
	record *transcript.Recorder
}

func (w *adapterWire) exchange(ctx context.Context, request any) ([]byte, error) {
	w.record = transcript.From(ctx)
	return w.endpoint.post(ctx, request)
}

func (w *adapterWire) close(notice *endNotice) {
	if notice == nil {
		return
	}
	ctx, cancel := context.WithTimeout(transcript.NewContext(context.Background(), w.record), w.grace)
	defer cancel()
	if _, err := w.endpoint.post(ctx, notice); err != nil {
		w.record.Note(fmt.Sprintf("The agent did not take the notice of its episode's end: %v", err))
	}
}
