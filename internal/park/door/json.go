package door

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
)

// MaxBodyBytes is the limit on a request's body, at every door.
const MaxBodyBytes = 1_000_000

// ReadBody returns a request's body without a byte-order mark. Its error is a *park.Error.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	var body []byte
	var err error
	switch {
	case r.ContentLength > MaxBodyBytes:
		err = &http.MaxBytesError{}
	case r.ContentLength >= 0 && r.ContentLength <= 4096:
		// A larger length is not taken on trust, or a slow sender could hold memory for nothing.
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	default:
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, park.Errorf(park.CodeTooLarge, "the request's body is larger than the limit of 1 MB")
	}
	if err != nil {
		return nil, park.Errorf(park.CodeBadRequest, "the request's body did not arrive whole")
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), nil
}

// MediaType returns the type of a request's body, in lower case and without parameters.
func MediaType(r *http.Request) string {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// NotJSON refuses a body that is declared to be something else.
func NotJSON(r *http.Request) *park.Error {
	return park.Errorf(CodeNotJSON, "the body must be sent with Content-Type: application/json, not %.60s", cmp.Or(MediaType(r), "none"))
}

// An error message can quote any bytes that a visitor sent. Repeated names were
// refused on the way in, so the encoder need not look for them.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Marshal encodes a value of the park's as compact JSON.
func Marshal(value any) ([]byte, error) { return json.Marshal(value, encoding) }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// WriteJSON sends value as the whole reply.
func WriteJSON(w http.ResponseWriter, status int, value any) { writeJSON(w, status, value, "") }

// WriteJSONLine is WriteJSON with a line break after the value.
func WriteJSONLine(w http.ResponseWriter, status int, value any) { writeJSON(w, status, value, "\n") }

func writeJSON(w http.ResponseWriter, status int, value any, end string) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, value, encoding); err != nil {
		WriteError(w, err)
		return
	}
	buffer.WriteString(end)
	WriteEncoded(w, status, buffer.Bytes())
}

// WriteEvents sends a stream of server-sent events that ends at once: one event
// for each value. Fields are the lines that stand before the data of each.
func WriteEvents(w http.ResponseWriter, fields string, values ...any) {
	var stream []byte
	for _, value := range values {
		text, err := Marshal(value)
		if err != nil {
			WriteError(w, err)
			return
		}
		stream = fmt.Appendf(stream, "%sdata: %s\n\n", fields, text)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	WriteEncoded(w, http.StatusOK, stream)
}

// WriteEncoded sends text as the whole reply. It is JSON and not to be cached,
// unless the reply's header already says otherwise.
func WriteEncoded(w http.ResponseWriter, status int, text []byte) {
	header := w.Header()
	if header["Content-Type"] == nil {
		header["Content-Type"] = []string{"application/json; charset=utf-8"}
	}
	header["Content-Length"] = []string{strconv.Itoa(len(text))}
	if header["Cache-Control"] == nil {
		header["Cache-Control"] = []string{"no-store"}
	}
	w.WriteHeader(status)
	_, _ = w.Write(text) // a caller that has gone can be told nothing
}

// A Refusal is the body of an error in the JSON API.
type Refusal struct {
	Error string    `json:"error"`
	Code  park.Code `json:"code"`
}

// WriteError sends err as a Refusal, with the status of its code.
func WriteError(w http.ResponseWriter, err error) {
	refused := park.AsError(err)
	status := Status(refused.Code)
	AdviseRetry(w, status)
	WriteJSON(w, status, Refusal{refused.Message, refused.Code})
}

// AdviseRetry tells the caller of a park that is unavailable when to come back, unless that has been said.
func AdviseRetry(w http.ResponseWriter, status int) {
	if status == http.StatusServiceUnavailable && w.Header().Get("Retry-After") == "" {
		w.Header().Set("Retry-After", "1")
	}
}

// Status returns the HTTP status of a code.
func Status(code park.Code) int {
	switch code {
	case park.CodeBadRequest, park.CodeBadToken:
		return http.StatusBadRequest
	case CodeForbidden:
		return http.StatusForbidden
	case park.CodeUnknownRide, park.CodeUnknownRun, park.CodeUnknownTour, park.CodeNotFound:
		return http.StatusNotFound
	case park.CodeFinished, park.CodeInProgress, park.CodeMovedOn:
		return http.StatusConflict
	case park.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case CodeNotJSON:
		return http.StatusUnsupportedMediaType
	case CodeRateLimited:
		return http.StatusTooManyRequests
	case park.CodeRiderFailed:
		return http.StatusBadGateway
	case park.CodeUnavailable, CodeOverloaded:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
