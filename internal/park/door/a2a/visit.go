package a2a

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
)

// A visit is what passes between a binding and the handler, around the SDK.
type visit struct {
	// ctx ends with the request.
	ctx      context.Context
	legacy   bool
	retryKey string
	// params are those of a send, as they came. Over gRPC they are nil.
	params []byte
	// relayed says that the reply is JSON, into which relay will put payload.
	relayed bool

	payload []byte
	err     error
}

type visitKey struct{}

func newVisit(ctx context.Context, retryKey string) *visit {
	v := &visit{retryKey: retryKey}
	v.ctx = context.WithValue(ctx, visitKey{}, v)
	return v
}

func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

// placeholder is the JSON of what carry returns for relay. No string can hold it, since its quotes are bare.
const placeholder = `{"payload":true}`

// carry returns the value of a data part. The SDK's nested marshallers would
// scan a payload four times, adding two fifths to the CPU time of a ride, so in
// JSON they get a placeholder.
func (v *visit) carry(payload []byte) (value map[string]any, err error) {
	if v.relayed {
		v.payload = payload
		return map[string]any{"payload": true}, nil
	}
	err = json.Unmarshal(payload, &value)
	return value, err
}

// relay has one of the SDK's transports answer body, and holds its reply back.
// Even a stream is held whole: none has more than one event.
func (v *visit) relay(transport http.Handler, r *http.Request, header http.Header, body []byte) *reply {
	v.relayed = true
	// A transport that saw the request end would return while the handler still used the visit.
	r = r.WithContext(context.WithoutCancel(v.ctx))
	r.Header, r.Body = header, io.NopCloser(bytes.NewReader(body))
	held := &reply{header: http.Header{}, status: http.StatusOK}
	transport.ServeHTTP(held, r)
	return held
}

// A reply is an http.ResponseWriter that sends nothing.
type reply struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *reply) Header() http.Header    { return r.header }
func (r *reply) WriteHeader(status int) { r.status = status }
func (r *reply) Flush()                 {}

// send writes the reply's text, with the visit's payload in its place.
func (v *visit) send(w http.ResponseWriter, contentType string, text []byte) {
	before, after, _ := bytes.Cut(text, []byte(placeholder))
	header := w.Header()
	header["Content-Type"] = []string{contentType}
	header["Cache-Control"] = []string{"no-store"}
	header["Content-Length"] = []string{strconv.Itoa(len(before) + len(v.payload) + len(after))}
	_, _ = w.Write(bytes.Join([][]byte{before, v.payload, after}, nil)) // a caller that has gone can be told nothing
}
