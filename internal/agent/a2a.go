package agent

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

const (
	a2aToken = "PARK_A2A_TOKEN"
	// Polling starts fast, since most tasks that are not done at once are done soon.
	firstPoll, slowestPoll = 20 * time.Millisecond, time.Second
)

// A remote is an A2A 0.3 or 1.0 agent, found by its card at the first call.
type remote struct {
	endpoint *endpoint
	mu       sync.Mutex
	client   *a2aclient.Client
}

func openA2A(a *Agent) (backend, error) {
	headers := http.Header{}
	if token := a.options.getenv(a2aToken); token != "" {
		headers.Set("Authorization", "Bearer "+token)
	}
	return &remote{endpoint: a.newEndpoint(a.spec.Target, headers)}, nil
}

func (r *remote) connect(ctx context.Context) (*a2aclient.Client, error) {
	r.mu.Lock()
	client := r.client
	r.mu.Unlock()
	if client != nil {
		return client, nil
	}
	given, err := parseURL(r.endpoint.url)
	if err != nil {
		return nil, err
	}
	card, err := r.fetchCard(ctx, given)
	if err != nil {
		return nil, err
	}
	if len(r.endpoint.headers) > 0 {
		card.SupportedInterfaces = slices.DeleteFunc(card.SupportedInterfaces, func(offered *a2a.AgentInterface) bool {
			return offered == nil || !mayHoldCredentials(given, offered.URL)
		})
		if len(card.SupportedInterfaces) == 0 {
			return nil, fmt.Errorf("%w: its card points away from %s://%s, and credentials go nowhere else", ErrSetup, given.Scheme, given.Hostname())
		}
	}
	over := r.endpoint.client()
	client, err = a2aclient.NewFromCard(ctx, card, a2aclient.WithDefaultsDisabled(),
		a2aclient.WithJSONRPCTransport(over), a2aclient.WithRESTTransport(over),
		a2av0.WithJSONRPCTransport(a2av0.JSONRPCTransportConfig{Client: over}),
		a2av0.WithRESTTransport(a2av0.RESTTransportConfig{Client: over}))
	if err != nil {
		return nil, fmt.Errorf("%w: its card offers neither JSON-RPC nor HTTP+JSON in A2A 0.3 or 1.0: %w", ErrSetup, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.client = client
	return client, nil
}

// fetchCard takes the URL of a card, of an agent, or of the agent's host.
func (r *remote) fetchCard(ctx context.Context, given *url.URL) (*a2a.AgentCard, error) {
	const wellKnown = "/.well-known/agent-card.json"
	places := []string{given.String()}
	if !strings.HasSuffix(given.Path, ".json") {
		root := *given
		root.Path, root.RawPath = "/", ""
		places = slices.Compact([]string{given.JoinPath(wellKnown).String(), root.JoinPath(wellKnown).String()})
	}
	resolver := agentcard.Resolver{Client: r.endpoint.client(), CardParser: parseCard}
	var err error
	for _, place := range places {
		var card *a2a.AgentCard
		if card, err = resolver.Resolve(ctx, place); err == nil {
			return card, nil
		}
		if err = classify(err, ErrSetup); !errors.Is(err, ErrSetup) {
			break
		}
	}
	return nil, fmt.Errorf("fetching its card: %w", err)
}

func parseCard(body []byte) (*a2a.AgentCard, error) {
	if card, err := agentcard.DefaultCardParser(body); err == nil && len(card.SupportedInterfaces) > 0 {
		return card, nil
	}
	return a2av0.NewAgentCardParser()(body)
}

// mayHoldCredentials says whether an address from a card is on the host that
// the user named, and no less private.
func mayHoldCredentials(given *url.URL, offered string) bool {
	address, err := parseURL(offered)
	if err != nil || given.Scheme == "https" && address.Scheme != "https" {
		return false
	}
	local := func(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
	return strings.EqualFold(given.Hostname(), address.Hostname()) || local(given.Hostname()) && local(address.Hostname())
}

// classify digs the endpoint's error out of the SDK's, or else gives it a class.
func classify(err, otherwise error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if errors.Is(err, ErrSetup) || errors.Is(err, ErrUnreachable) || errors.Is(err, ErrStopped) {
		return err
	}
	return fmt.Errorf("%w: %s", otherwise, excerpt(err.Error()))
}

func (r *remote) ask(ctx context.Context, question Question) ([]byte, error) {
	return r.send(ctx, &thread{}, question.Prompt, newLabRequest(question))
}

func (r *remote) begin(meter Meter) rider { return &remoteRider{remote: r, meter: meter} }

// A remoteRider keeps to one A2A context, and makes each message whole in
// itself, since an agent need not remember.
type remoteRider struct {
	*remote
	meter Meter
	at    thread
}

func (r *remoteRider) close() {}

func (r *remoteRider) next(ctx context.Context, request run.Request) (ride.Action, error) {
	text := briefing(request, true) + "\n"
	if len(request.RecentTrace) > 0 {
		text += "Your latest steps: " + compact(request.RecentTrace) + "\n"
	}
	text += describeObservation(request) + "\n" + askForJSON(request)
	var answer Answer
	reminder := ""
	for range maxMisses {
		if err := r.meter.Call(); err != nil {
			return ride.Action{}, err
		}
		raw, err := r.send(ctx, &r.at, reminder+text, request)
		if err == nil {
			answer, err = readA2A(raw)
		}
		if err != nil {
			return ride.Action{}, err
		}
		action := interpret(&answer, request.Actions)
		r.meter.Answered(answer)
		if answer.Meaning == Acted {
			return action, nil
		}
		reminder = describeMiss(answer, nil) + "\n\n"
	}
	return ride.Action{}, gaveUp(answer)
}

// A thread is where a conversation with an A2A agent has got to.
type thread struct {
	contextID string
	// waiting is the task that asked for more input, if any.
	waiting a2a.TaskID
}

// send says text and waits for the agent to finish or to ask for more. The
// same request goes along as data if the card says that the agent takes JSON.
func (r *remote) send(ctx context.Context, at *thread, text string, request any) ([]byte, error) {
	client, err := r.connect(ctx)
	if err != nil {
		return nil, err
	}
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart(text))
	message.ContextID, message.TaskID = at.contextID, at.waiting
	if slices.Contains(client.Card().DefaultInputModes, "application/json") {
		var data map[string]any
		encoded, err := marshal(request)
		if err = errors.Join(err, decode(encoded, &data)); err != nil {
			return nil, err
		}
		message.Parts = append(message.Parts, a2a.NewDataPart(data))
	}
	result, err := client.SendMessage(ctx, &a2a.SendMessageRequest{Message: message})
	if err != nil {
		return nil, classify(err, ErrUnreachable)
	}
	*at = thread{contextID: result.TaskInfo().ContextID}
	task, ok := result.(*a2a.Task)
	if !ok {
		return marshal(map[string]any{"message": result})
	}
	if task, err = r.await(ctx, client, task); err != nil {
		return nil, err
	}
	if task.Status.State == a2a.TaskStateInputRequired {
		at.waiting = task.ID
	}
	return marshal(map[string]any{"task": task})
}

func (r *remote) await(ctx context.Context, client *a2aclient.Client, task *a2a.Task) (*a2a.Task, error) {
	ctx, cancel := context.WithTimeout(ctx, r.endpoint.timeout)
	defer cancel()
	for pause := firstPoll; task.Status.State == a2a.TaskStateSubmitted || task.Status.State == a2a.TaskStateWorking; pause = min(2*pause, slowestPoll) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: its task was not done within %s", ErrUnreachable, r.endpoint.timeout)
		}
		var err error
		if task, err = client.GetTask(ctx, &a2a.GetTaskRequest{ID: task.ID}); err != nil {
			return nil, classify(err, ErrUnreachable)
		}
	}
	return task, nil
}

func readA2A(raw []byte) (Answer, error) {
	var result struct {
		Message *a2a.Message
		Task    *a2a.Task
	}
	if decode(raw, &result) != nil || result.Message == nil && result.Task == nil {
		return Answer{}, fmt.Errorf("%w: its reply is neither a message nor a task", ErrUnreachable)
	}
	if message := result.Message; message != nil {
		return Answer{Text: partsText(message.Parts), NativeIDs: present(message.ContextID, message.ID)}, nil
	}
	task := result.Task
	answer := Answer{NativeIDs: present(task.ContextID, string(task.ID))}
	status := ""
	if task.Status.Message != nil {
		status = partsText(task.Status.Message.Parts)
	}
	switch task.Status.State {
	case a2a.TaskStateCompleted, a2a.TaskStateInputRequired:
	case a2a.TaskStateAuthRequired:
		return answer, fmt.Errorf("%w: it asks for credentials; set %s: %s", ErrSetup, a2aToken, excerpt(status))
	default:
		return answer, fmt.Errorf("%w: its task ended as %s: %s", ErrStopped, task.Status.State, excerpt(status))
	}
	// A task that goes on keeps its old artifacts, and asks in its status.
	if task.Status.State == a2a.TaskStateInputRequired {
		answer.Text = status
	}
	for _, artifact := range slices.Backward(task.Artifacts) {
		if answer.Text == "" && artifact != nil {
			answer.Text = partsText(artifact.Parts)
		}
	}
	if answer.Text == "" {
		answer.Text = status
	}
	if last := len(task.History) - 1; answer.Text == "" && last >= 0 && task.History[last] != nil && task.History[last].Role == a2a.MessageRoleAgent {
		answer.Text = partsText(task.History[last].Parts)
	}
	return answer, nil
}

// partsText returns the first data part as JSON, or else the text parts joined.
func partsText(parts []*a2a.Part) string {
	var text strings.Builder
	for _, part := range parts {
		if part == nil {
			continue
		}
		if data := part.Data(); data != nil {
			// It was decoded from JSON, so it encodes.
			encoded, _ := marshal(data)
			return string(encoded)
		}
		text.WriteString(part.Text())
	}
	return text.String()
}
