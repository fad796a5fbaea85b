package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/a2apark/a2apark/internal/agent/a2awire"
	"github.com/a2apark/a2apark/internal/agent/transcript"
)

const a2aToken = "PARK_A2A_TOKEN"

// A remote is an A2A 0.3 or 1.0 agent, found by its card at the first call.
type remote struct {
	endpoint *endpoint
	given    *url.URL
	client   *a2awire.Client

	card atomic.Pointer[a2awire.Card]
	// route is the card's first that was seen to work.
	route atomic.Pointer[a2awire.Route]
	// takesData is whether the agent was seen to cope with a data part, or only without.
	takesData atomic.Pointer[bool]
}

func openA2A(a *Agent) (backend, error) {
	given, err := parseURL(a.spec.Target)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	headers := http.Header{}
	if token := a.options.getenv(a2aToken); token != "" {
		headers.Set("Authorization", "Bearer "+token)
	}
	e := a.newEndpoint(a.spec.Target, headers)
	client := &a2awire.Client{MaxBytes: maxReply}
	client.HTTP = func(request *http.Request, read func(*http.Response) error) error {
		_, _, err := e.once(request, func(response *http.Response) ([]byte, error) { return nil, read(response) })
		return err
	}
	client.Metadata = e.headersFor
	if transport, ok := e.next.(*http.Transport); ok {
		client.TLS = transport.TLSClientConfig
	}
	return &remote{endpoint: e, given: given, client: client}, nil
}

// findCard returns the card, with only those routes that may have our credentials.
func (r *remote) findCard(ctx context.Context) (*a2awire.Card, error) {
	if card := r.card.Load(); card != nil {
		return card, nil
	}
	card, err := r.fetchCard(ctx)
	if err != nil {
		return nil, fmt.Errorf("fetching its card: %w", err)
	}
	if len(r.endpoint.headers) > 0 {
		card.Routes = slices.DeleteFunc(card.Routes, func(route a2awire.Route) bool { return !mayHoldCredentials(r.given, route.URL) })
		if len(card.Routes) == 0 {
			return nil, fmt.Errorf("%w: its card points away from %s://%s, and credentials go nowhere else", ErrSetup, r.given.Scheme, r.given.Hostname())
		}
	}
	r.card.Store(&card)
	return &card, nil
}

// fetchCard looks in each place where a card may be. Of the failures, the first
// that is more than "not found" says most.
func (r *remote) fetchCard(ctx context.Context) (a2awire.Card, error) {
	var missing, wrong error
	for _, place := range a2awire.CardPlaces(r.given) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
		if err != nil {
			return a2awire.Card{}, fmt.Errorf("%w: %w", ErrSetup, err)
		}
		if user := r.given.User; user != nil {
			password, _ := user.Password()
			request.SetBasicAuth(user.Username(), password)
		}
		body, err := r.endpoint.do(request, readWhole)
		switch status := statusOf(err); {
		case err == nil:
			card, err := a2awire.ReadCard(body, request.URL)
			if err == nil {
				return card, nil
			}
			wrong = cmp.Or(wrong, fmt.Errorf("%w: %s answered, but %s", ErrSetup, bareURL(place), excerpt(err.Error())))
		case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
			missing = cmp.Or(missing, err)
		case status != 0 && errors.Is(err, ErrSetup):
			wrong = cmp.Or(wrong, err)
		default:
			return a2awire.Card{}, err
		}
	}
	return a2awire.Card{}, cmp.Or(wrong, missing)
}

// statusOf returns the HTTP status with which a call failed, or 0.
func statusOf(err error) int {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.status
	}
	return 0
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

// byEachRoute has call try the card's routes until one is not refused outright.
// That one is used from then on, and its failures are the agent's outages.
func (r *remote) byEachRoute(ctx context.Context, card *a2awire.Card, call func(a2awire.Route) error) error {
	if route := r.route.Load(); route != nil {
		return call(*route)
	}
	var refused error
	dead := map[string]bool{}
	for _, route := range card.Routes {
		if dead[route.URL] {
			continue
		}
		err := call(route)
		address, _ := url.Parse(route.URL) // a route's URL came from a parsed one
		switch status := statusOf(err); {
		case err == nil:
			r.route.Store(&route)
			return nil
		case neverConnected(err) && address.Host != r.given.Host:
			dead[route.URL] = true
			refused = cmp.Or(refused, fmt.Errorf("%w: its card sends clients to %s, where nothing answers; correct the address in the card (%s)",
				ErrSetup, bareURL(route.URL), saidIn(err)))
		case errors.Is(err, errRejected), status/100 == 3, status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented:
			refused = cmp.Or(refused, fmt.Errorf("%w: its card offers %s in A2A %s, but %s",
				ErrSetup, route.Binding, route.Version, cmp.Or(saidIn(err), err.Error())))
			transcript.From(ctx).Note(fmt.Sprintf("The agent does not take %s in A2A %s (streamed: %t): %v", route.Binding, route.Version, route.Stream, err))
		default:
			return err
		}
	}
	return refused
}

func saidIn(err error) string {
	if f, ok := errors.AsType[*fault](err); ok {
		return f.said
	}
	return ""
}

// neverConnected says whether a call failed before any of it was sent.
func neverConnected(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}
