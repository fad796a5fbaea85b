package a2a

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/errordetails"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

const restMediaType = "application/a2a+json"

// A restRoute answers a request and its body with a value to encode.
type restRoute func(r *http.Request, body []byte) (any, error)

// mountREST adds the HTTP+JSON binding, which speaks 1.0.
func (s *service) mountREST(mux *http.ServeMux) {
	const tasks, pushConfigs = basePath + "/tasks", basePath + "/tasks/{id}/pushNotificationConfigs"
	refusePush := func(*http.Request, []byte) (any, error) { return nil, noPush() }
	for pattern, route := range map[string]restRoute{
		"POST " + basePath + "/message:send":     s.restSend,
		"POST " + basePath + "/message:stream":   s.restSend,
		"GET " + tasks:                           restList,
		"GET " + tasks + "/{id}":                 s.restTask,
		"POST " + tasks + "/{id}":                s.restTask,
		"GET " + pushConfigs:                     refusePush,
		"POST " + pushConfigs:                    refusePush,
		"GET " + pushConfigs + "/{config}":       refusePush,
		"DELETE " + pushConfigs + "/{config}":    refusePush,
		"GET " + basePath + "/extendedAgentCard": func(*http.Request, []byte) (any, error) { return nil, noExtendedCard() },
		basePath + "/":                           func(r *http.Request, _ []byte) (any, error) { return nil, noRoute(r) },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serveREST(w, r, route) })
	}
}

func (s *service) serveREST(w http.ResponseWriter, r *http.Request, route restRoute) {
	result, err := door.Contain(s.log, func() (any, error) {
		body, err := door.ReadBody(w, r)
		if err == nil && len(body) > 0 && wrongContentType(r) != nil && !jsontext.Value(body).IsValid() {
			err = wrongContentType(r)
		}
		if err := cmp.Or(err, checkVersion(r)); err != nil {
			return nil, err
		}
		return route(r, body)
	})
	switch {
	case err != nil:
		refuseREST(w, r, err)
	case r.URL.Path == basePath+"/message:stream":
		writeStream(w, result)
	default:
		setRESTMediaType(w, r)
		door.WriteJSONLine(w, http.StatusOK, result)
	}
}

func (s *service) restSend(r *http.Request, body []byte) (any, error) {
	t, err := s.send(r.Context(), body, dialect10, r.Header.Get(retryHeader))
	if err != nil {
		return nil, err
	}
	return t.asEvent(dialect10)
}

func restList(r *http.Request, _ []byte) (any, error) {
	pageSize, _ := strconv.Atoi(r.URL.Query().Get("pageSize")) // checkQuery refuses a bad one
	return listTasks(pageSize), checkQuery(r.URL)
}

// restTask serves a Task's path, which may end in a verb.
func (s *service) restTask(r *http.Request, _ []byte) (any, error) {
	name := r.PathValue("id")
	if id, ok := strings.CutSuffix(name, ":subscribe"); ok && id != "" {
		return nil, s.subscribe(r.Context(), sdk.TaskID(id))
	}
	if id, ok := strings.CutSuffix(name, ":cancel"); ok && r.Method == http.MethodPost {
		return nil, s.cancel(r.Context(), sdk.TaskID(id))
	}
	if err := checkQuery(r.URL); err != nil {
		return nil, err
	}
	if r.Method == http.MethodPost {
		return nil, noRoute(r)
	}
	t, err := s.get(r.Context(), sdk.TaskID(name))
	if err != nil {
		return nil, err
	}
	return t.asTask(dialect10)
}

// checkQuery checks the form of the parameters that have one.
func checkQuery(address *url.URL) error {
	for name, values := range address.Query() {
		var err error
		switch name {
		case "pageSize", "historyLength":
			_, err = strconv.Atoi(values[0])
		case "includeArtifacts":
			_, err = strconv.ParseBool(values[0])
		case "statusTimestampAfter":
			_, err = time.Parse(time.RFC3339, values[0])
		}
		if err != nil && values[0] != "" {
			return park.Errorf(park.CodeBadRequest, "a parameter in the query %.200q has the wrong form", address.RawQuery)
		}
	}
	return nil
}

func noRoute(r *http.Request) error {
	hint := "commands go to POST " + basePath + "/message:send"
	if strings.HasPrefix(r.URL.Path, basePath+"/v1/") {
		hint = "HTTP+JSON is served in A2A 1.0 only, and " + hint
	}
	return errorf(sdk.ErrMethodNotFound, "there is no route %.10s %.200s; %s", r.Method, r.URL.Path, hint)
}

// setRESTMediaType uses the protocol's own media type, unless the caller asks for plain JSON and not for that.
func setRESTMediaType(w http.ResponseWriter, r *http.Request) {
	mediaType, accept := restMediaType, strings.ToLower(strings.Join(r.Header["Accept"], ","))
	if strings.Contains(accept, "application/json") && !strings.Contains(accept, restMediaType) {
		mediaType = "application/json"
	}
	w.Header().Set("Content-Type", mediaType)
}

// refuseREST sends a google.rpc.Status.
func refuseREST(w http.ResponseWriter, r *http.Request, err error) {
	type status struct {
		Code    int                   `json:"code"`
		Status  string                `json:"status"`
		Message string                `json:"message"`
		Details []*errordetails.Typed `json:"details"`
	}
	refused := newRefusal(err)
	door.AdviseRetry(w, refused.status)
	setRESTMediaType(w, r)
	door.WriteJSON(w, refused.status, map[string]status{"error": {refused.status, refused.grpc.String(), refused.message, refused.details()}})
}
