package toolhost

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park/door/mcp"
	"github.com/a2apark/a2apark/internal/ride"
)

// Listen takes a loopback address. The tools have no login, so no other is allowed,
// and no name is looked up.
func Listen(address string) (net.Listener, error) {
	address, err := loopbackAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("can't be served; stop whatever holds it, such as the real tools, or choose another port: %w", err)
	}
	return listener, nil
}

func loopbackAddress(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil || port == "" || strings.Trim(port, "0123456789") != "":
		return "", errors.New("takes HOST:PORT, such as 127.0.0.1:8900")
	case strings.Trim(port, "0") == "":
		return "", errors.New("needs a fixed port, at which the agent can be pointed")
	case !isLoopback(host):
		return "", errors.New("must be on loopback, such as 127.0.0.1:" + port + ", since the tools have no login")
	case strings.EqualFold(host, "localhost"):
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Handler serves MCP at /mcp, a tool at POST /tools/NAME, and their list at GET /tools.
func (h *Host) Handler() http.Handler {
	mux, overMCP := http.NewServeMux(), mcp.BareHandler(h, slog.New(slog.DiscardHandler))
	mux.Handle("/mcp", overMCP)
	mux.Handle("/mcp/{$}", overMCP)
	mux.HandleFunc("GET /tools", h.list)
	mux.HandleFunc("POST /tools/{name...}", h.post)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "not_found", "The tools are at POST /tools/NAME, and as MCP over Streamable HTTP at /mcp.")
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLocal(r) {
			refuse(w, http.StatusForbidden, "forbidden", "Only programs on this machine may call these tools.")
			return
		}
		if id := r.URL.Query().Get("runId"); id != "" {
			r.Header.Set(RunIDHeader, id)
		}
		mux.ServeHTTP(w, r)
	})
}

// isLocal keeps out web pages, which can reach loopback through the user's
// browser. Containers reach their host by names under .internal, which no page can own.
func isLocal(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	origin, err := url.Parse(r.Header.Get("Origin"))
	return (isLoopback(host) || strings.HasSuffix(host, ".internal")) && err == nil && (origin.String() == "" || isLoopback(origin.Hostname()))
}

// callerOf counts the request's trace as an id. Over MCP only the one in a call's
// _meta counts, since a client's headers may date from when it connected.
func callerOf(r *http.Request) mcp.Caller {
	// A header that is not UTF-8 is no trace.
	meta, _ := json.Marshal(map[string]string{"traceparent": r.Header.Get("Traceparent")})
	return mcp.Caller{Header: r.Header, Meta: meta}
}

func (h *Host) list(w http.ResponseWriter, r *http.Request) {
	type tool struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Schema      jsontext.Value `json:"inputSchema"`
	}
	var tools []tool
	specs, _ := h.Tools(r.Context(), callerOf(r))
	for _, spec := range specs {
		tools = append(tools, tool{spec.Type, spec.Description, spec.Schema})
	}
	writeJSON(w, http.StatusOK, map[string][]tool{"tools": tools})
}

func (h *Host) post(w http.ResponseWriter, r *http.Request) {
	arguments, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 4*ride.MaxCallBytes))
	var step ride.Step
	if err == nil {
		step, err = h.Call(r.Context(), callerOf(r), r.PathValue("name"), arguments)
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch status := max(http.StatusOK, step.Status); {
	case tooLarge || errors.Is(err, ride.ErrActionTooLarge):
		refuse(w, http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("The arguments may be at most %d KB.", ride.MaxCallBytes>>10))
	case err != nil:
		refuse(w, http.StatusConflict, "conflict", err.Error())
	case step.Result.Kind() == '"':
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, step.Text())
	default:
		writeJSON(w, status, step.Result)
	}
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	writeJSON(w, status, map[string]map[string]string{"error": {"code": code, "message": message}})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The only failure is a caller that has gone.
	_ = json.MarshalWrite(w, value, json.Deterministic(true))
}
