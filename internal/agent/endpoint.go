package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/a2apark/a2apark/internal/agent/transcript"
)

// An endpoint is an agent's HTTP address. It adds the headers, retries what may
// pass, and turns any status but 2xx into a fault. It follows no redirect.
type endpoint struct {
	url      string
	headers  http.Header
	next     http.RoundTripper
	timeout  time.Duration
	tries    int
	secrets  secrets
	isModel  bool
	standing standing
}

func (a *Agent) newEndpoint(address string, headers http.Header) *endpoint {
	e := &endpoint{
		url: address, headers: http.Header{}, timeout: a.options.Timeout, tries: a.options.Tries,
		secrets: a.secrets, isModel: a.spec.Model() != "",
	}
	maps.Copy(e.headers, headers)
	maps.Copy(e.headers, a.headers)
	if client := a.options.Client; client != nil {
		e.next = cmp.Or(client.Transport, http.DefaultTransport)
		e.timeout = min(e.timeout, cmp.Or(client.Timeout, e.timeout))
	} else {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		// The default of two would redial at nearly every step of a parallel bench.
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 1024, 1024
		e.next = transport
	}
	return e
}

// post sends body as JSON and returns the reply, with secrets hidden.
func (e *endpoint) post(ctx context.Context, body any) ([]byte, error) {
	request, err := jsonRequest(ctx, e.url, body)
	if err != nil {
		return nil, err
	}
	return e.do(request, readWhole)
}

func jsonRequest(ctx context.Context, address string, body any) (*http.Request, error) {
	encoded, err := marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return request, nil
}

// A bodyReader takes what it needs from a 2xx response, within the time-out.
type bodyReader func(*http.Response) ([]byte, error)

func readWhole(response *http.Response) ([]byte, error) {
	return io.ReadAll(io.LimitReader(response.Body, maxReply+1))
}

// do makes a request, with retries.
func (e *endpoint) do(request *http.Request, read bodyReader) (body []byte, err error) {
	err = e.retry(request.Context(), func() error {
		_, body, err = e.once(request, read)
		return err
	})
	if request.Method == http.MethodPost {
		err = e.standing.weigh(1, err)
	}
	return body, err
}

// once is one try of do.
func (e *endpoint) once(request *http.Request, read bodyReader) (http.Header, []byte, error) {
	ctx, cancel := context.WithTimeout(request.Context(), e.timeout)
	defer cancel()
	request = request.Clone(ctx)
	maps.Copy(request.Header, e.headersFor(ctx))
	if request.GetBody != nil {
		// Every body here is in memory, so getting it again cannot fail.
		request.Body, _ = request.GetBody()
	}
	var body []byte
	response, err := e.next.RoundTrip(request)
	if err == nil {
		if response.StatusCode/100 != 2 {
			read = readWhole
		}
		body, err = read(response)
		response.Body.Close()
	}
	where := bareURL(request.URL.String())
	switch {
	case err != nil:
		return nil, nil, e.noReply(ctx, where, err)
	case len(body) > maxReply:
		return nil, nil, fmt.Errorf("%w: its reply is larger than the limit of %d bytes", ErrStopped, maxReply)
	}
	body = e.secrets.hideBytes(body)
	if status := response.StatusCode; status/100 != 2 {
		f := diagnose(fmt.Sprintf("%s answered %d", where, status), status, body, e.isModel)
		f.wait = cmp.Or(waitAsked(response.Header), f.wait)
		return nil, nil, f
	}
	return response.Header, body, nil
}

// headersFor returns the headers of one call.
func (e *endpoint) headersFor(ctx context.Context) http.Header {
	headers := http.Header{}
	if parent := transcript.From(ctx).Traceparent(); parent != "" {
		headers.Set("Traceparent", parent)
	}
	if state := talkingIn(ctx); state != nil {
		headers.Set("X-Run-Id", state.runID)
	}
	maps.Copy(headers, e.headers)
	return headers
}

// noReply explains a request that brought no whole response.
func (e *endpoint) noReply(ctx context.Context, where string, err error) error {
	if errors.Is(err, ErrSetup) || errors.Is(err, ErrStopped) || errors.Is(err, ErrUnreachable) {
		// A bodyReader has already explained it.
		return err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w: %s: %w", ErrSetup, where, err)
	}
	f := outage("%s: %v", where, err)
	if ctx.Err() != nil {
		f = outage("%s gave no reply within %s", where, e.timeout)
	}
	f.cause, f.tries = err, connectionTries
	return f
}
