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
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// longestPause is the longest Retry-After that is waited for.
	longestPause = 2 * time.Minute
	// connectionTries is low because an address that is down usually stays down,
	// and a request that timed out may have been paid for.
	connectionTries = 2
)

var (
	errOverflow = errors.New("the conversation does not fit the model's context")
	errNoTools  = errors.New("the model takes no tools")

	// Compatible servers share no error codes, so these go by wording.
	overflowWords = regexp.MustCompile(`(?i)context[_ ](length|size|window)|prompt is too long|too many tokens|request_too_large`)
	noToolsWords  = regexp.MustCompile(`(?i)not support (tool|function)|support tool use|tools?\b.{0,40}(not supported|unsupported|requires --)|unsupported param\w*:? .?tools`)
	setupWords    = regexp.MustCompile(`(?i)insufficient_quota|credit balance|model_not_found|(invalid|unknown|not a valid) model|model\b.{0,80}(not found|not exist)|(invalid|incorrect).{0,3}api.key|api.key not valid|unsupported.(value|parameter)|temperature`)
)

// An endpoint is an agent's HTTP address. As a RoundTripper it adds the
// headers, retries what may pass, and turns any other status into an error.
type endpoint struct {
	url     string
	headers http.Header
	next    http.RoundTripper
	timeout time.Duration
	tries   int
	secrets secrets
	isModel bool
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

func (e *endpoint) client() *http.Client { return &http.Client{Transport: e} }

// post sends body as JSON and returns the reply, with secrets hidden.
func (e *endpoint) post(ctx context.Context, body any) ([]byte, error) {
	encoded, err := marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := e.client().Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// RoundTrip returns only 2xx responses, already read into memory.
func (e *endpoint) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.Multiplier = 2
	for try := 1; ; try++ {
		response, body, err := e.once(request)
		tries, pause := min(e.tries, connectionTries), pauses.NextBackOff()
		if err == nil {
			if response.StatusCode/100 == 2 {
				response.Body = io.NopCloser(bytes.NewReader(body))
				return response, nil
			}
			var passing bool
			if passing, err = e.refusal(request, response.StatusCode, body); !passing {
				return nil, err
			}
			tries, pause = e.tries, retryAfter(response.Header, pause)
		}
		if pause > longestPause {
			return nil, fmt.Errorf("%w (it asks for a pause of %s)", err, pause.Round(time.Second))
		}
		if try >= tries || !errors.Is(err, ErrUnreachable) {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-request.Context().Done():
			return nil, err
		}
	}
}

func (e *endpoint) once(request *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(request.Context(), e.timeout)
	defer cancel()
	request = request.Clone(ctx)
	maps.Copy(request.Header, e.headers)
	if request.GetBody != nil {
		// Every body here is in memory, so getting it again cannot fail.
		request.Body, _ = request.GetBody()
	}
	var body []byte
	response, err := e.next.RoundTrip(request)
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
		response.Body.Close()
	}
	where := bareURL(request.URL.String())
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return nil, nil, fmt.Errorf("%w: %s: %w", ErrSetup, where, err)
	case err != nil && ctx.Err() != nil:
		return nil, nil, fmt.Errorf("%w: %s gave no reply within %s", ErrUnreachable, where, e.timeout)
	case err != nil:
		return nil, nil, fmt.Errorf("%w: %s: %w", ErrUnreachable, where, err)
	case len(body) > maxReply:
		return nil, nil, fmt.Errorf("%w: its reply is larger than the limit of %d bytes", ErrStopped, maxReply)
	}
	return response, e.secrets.hideBytes(body), nil
}

// refusal explains a status that is not 2xx, and says whether it may pass.
func (e *endpoint) refusal(request *http.Request, status int, body []byte) (passing bool, err error) {
	said := fmt.Sprintf("%s answered %d", bareURL(request.URL.String()), status)
	if message := excerpt(errorMessage(body)); message != "" {
		said += ": " + message
	}
	busy := status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	switch {
	case status/100 == 3:
		return false, fmt.Errorf("%w: %s; redirects are not followed", ErrSetup, said)
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return false, fmt.Errorf("%w: %s; check the key", ErrSetup, said)
	case e.isModel && !busy && (status == http.StatusRequestEntityTooLarge || overflowWords.Match(body)):
		return false, fmt.Errorf("%w: %w: %s", ErrStopped, errOverflow, said)
	case e.isModel && noToolsWords.Match(body):
		return false, fmt.Errorf("%w: %w: %s", ErrSetup, errNoTools, said)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed,
		e.isModel && status < 500 && setupWords.Match(body):
		return false, fmt.Errorf("%w: %s", ErrSetup, said)
	}
	return busy || status >= 500, fmt.Errorf("%w: %s", ErrUnreachable, said)
}

// errorMessage finds the sentence in the error bodies that servers send.
func errorMessage(body []byte) string {
	// A body of another shape is shown whole.
	return cmp.Or(textAt(body, "error", "message"), textAt(body, "message"), textAt(body, "error"), textAt(body, "detail"), string(body))
}

func retryAfter(header http.Header, otherwise time.Duration) time.Duration {
	wait := func(name string, unit time.Duration) (time.Duration, bool) {
		count, err := strconv.ParseFloat(header.Get(name), 64)
		return time.Duration(min(count, 1e9) * float64(unit)), err == nil && count >= 0
	}
	if pause, ok := wait("Retry-After-Ms", time.Millisecond); ok {
		return pause
	}
	if pause, ok := wait("Retry-After", time.Second); ok {
		return pause
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(when))
	}
	return otherwise
}
