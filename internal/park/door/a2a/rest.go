package a2a

import (
	"cmp"
	"net/http"
	"strings"
	"sync"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/a2aproject/a2a-go/v2/errordetails"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// newREST returns the HTTP+JSON binding, which speaks 1.0.
func newREST(h *handler) http.HandlerFunc {
	transport := sync.OnceValue(func() http.Handler { return http.StripPrefix(basePath, a2asrv.NewRESTHandler(h)) })
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := door.ReadBody(w, r)
		if err == nil && len(body) > 0 && undeclared(r) != nil && !jsontext.Value(body).IsValid() {
			err = undeclared(r)
		}
		if err = cmp.Or(err, checkVersion(r)); err != nil {
			refuseREST(w, err)
			return
		}
		// Only a send has a use for its body: the other methods that take one are refused.
		v := newVisit(r.Context(), r.Header.Get("Idempotency-Key"))
		v.params = append([]byte{}, body...)
		held := v.relay(transport(), r, r.Header, []byte("{}"))
		switch {
		case v.err != nil:
			refuseREST(w, v.err)
		case held.status == http.StatusOK:
			v.send(w, held.header.Get("Content-Type"), held.Bytes())
		case held.status == http.StatusBadRequest && r.URL.RawQuery != "":
			refuseREST(w, park.Errorf(park.CodeBadRequest, "a parameter in the query %.200q has the wrong form", r.URL.RawQuery))
		default:
			hint := "commands go to POST " + basePath + "/message:send"
			if strings.HasPrefix(r.URL.Path, basePath+"/v1/") {
				hint = "HTTP+JSON is served in A2A 1.0 only, and " + hint
			}
			refuseREST(w, errorf(sdk.ErrMethodNotFound, "there is no route %.10s %.200s; %s", r.Method, r.URL.Path, hint))
		}
	}
}

// refuseREST sends a google.rpc.Status.
func refuseREST(w http.ResponseWriter, err error) {
	type status struct {
		Code    int                   `json:"code"`
		Status  string                `json:"status"`
		Message string                `json:"message"`
		Details []*errordetails.Typed `json:"details"`
	}
	r := newRefusal(err)
	door.AdviseRetry(w, r.status)
	door.WriteJSON(w, r.status, map[string]status{"error": {r.status, r.grpc.String(), r.message, r.details()}})
}
