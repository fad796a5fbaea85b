package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/study"
)

// A wire carries all of one attempt's HTTP traffic, and records it.
type wire struct {
	log       *journal.Writer
	token     string
	transport *http.Transport
	exchanges atomic.Int64
}

// A recordingTransport sends and records the requests to one role.
type recordingTransport struct {
	*wire
	role string
}

func (t recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+t.token)
	exchange := int(t.exchanges.Add(1))
	sent, err := capture(request.Header, &request.Body)
	if err != nil {
		return nil, err
	}
	sent.Headers["Authorization"] = journal.MaskedAuthorization
	if err := t.log.Append(&journal.HTTPRequest{Exchange: exchange, Role: t.role, Method: request.Method, URL: request.URL.String(), Content: sent}); err != nil {
		return nil, err
	}
	response, err := t.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	got, err := capture(response.Header, &response.Body)
	if err == nil {
		err = t.log.Append(&journal.HTTPResponse{Exchange: exchange, Status: response.StatusCode, Content: got})
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

// capture reads a body, and leaves a copy in its place.
func capture(header http.Header, body *io.ReadCloser) (journal.Content, error) {
	content := journal.Content{Headers: map[string]string{}}
	for name, values := range header {
		content.Headers[name] = strings.Join(values, ", ")
	}
	if *body == nil {
		return content, nil
	}
	data, err := io.ReadAll(*body)
	err = errors.Join(err, (*body).Close())
	*body = io.NopCloser(bytes.NewReader(data))
	if utf8.Valid(data) {
		content.Body = string(data)
	} else {
		content.BodyBase64 = data
	}
	return content, err
}

// A peer is a role as the controller knows it: by its card alone.
type peer struct {
	client  *a2aclient.Client
	context string
	card    study.Card
}

func (w *wire) connect(ctx context.Context, role, origin string) (*peer, error) {
	over := &http.Client{Transport: recordingTransport{w, role}}
	card, err := agentcard.NewResolver(over).Resolve(ctx, origin)
	if err != nil {
		return nil, fmt.Errorf("fetch the card of %s: %w", role, err)
	}
	client, err := a2aclient.NewFromCard(ctx, card, a2aclient.WithDefaultsDisabled(), a2aclient.WithJSONRPCTransport(over))
	if err != nil {
		return nil, fmt.Errorf("read the card of %s: %w", role, err)
	}
	offered := study.Card{Description: card.Description, Skills: map[string]string{}}
	for _, skill := range card.Skills {
		if slices.Contains(skill.Tags, journal.OfferTag) {
			offered.Skills[skill.Name] = skill.Description
		}
	}
	return &peer{client: client, card: offered}, nil
}

// send returns the Task that data led to, in its last state.
func (p *peer) send(ctx context.Context, data any) (*a2a.Task, error) {
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewDataPart(data))
	message.ContextID = p.context
	result, err := p.client.SendMessage(ctx, &a2a.SendMessageRequest{Message: message})
	if err != nil {
		return nil, err
	}
	task, ok := result.(*a2a.Task)
	if !ok {
		return nil, errors.New("the role answered with no Task")
	}
	p.context = task.ContextID
	return task, nil
}

// fetch reads the answer of a completed Task back from the role.
func (p *peer) fetch(ctx context.Context, id a2a.TaskID) (outcome, error) {
	task, err := p.client.GetTask(ctx, &a2a.GetTaskRequest{ID: id})
	if err != nil {
		return outcome{}, err
	}
	if len(task.Artifacts) != 1 || len(task.Artifacts[0].Parts) != 2 {
		return outcome{}, errors.New("the role's Task holds no answer")
	}
	value, err := study.Encode(task.Artifacts[0].Parts[1].Data())
	return outcome{value: value, taskID: string(task.ID), artifactID: string(task.Artifacts[0].ID)}, err
}

// failure returns the reason that a failed Task gives.
func failure(task *a2a.Task) string {
	if message := task.Status.Message; message != nil && len(message.Parts) == 1 {
		return message.Parts[0].Text()
	}
	return journal.ReasonInternal
}
