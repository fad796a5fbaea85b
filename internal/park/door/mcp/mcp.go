// Package mcp is the park's door for the Model Context Protocol. It offers three
// sets of tools: the lobby's, which reach every ride; those of a run-bound
// endpoint, where each action of one run is a tool; and, for the bench, a ride's
// tools with nothing around them.
//
// The door keeps no session, so any replica answers any call. It turns tool calls
// into park calls and holds no rules.
//
// Of the official SDK it uses the types and constants alone. The SDK's server has
// one list of tools for all callers, gives some errors as plain text, and costs
// several times what a step does. The tests ride with the SDK's client.
package mcp

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/version"
)

const lobbyPath = "/mcp"

// Mount adds the door's routes to mux.
func Mount(mux *http.ServeMux, p *park.Park, site door.Site) {
	lobby := newServer(newLobby(p, site.Log), site.Log)
	mux.Handle(lobbyPath, lobby)
	mux.Handle(lobbyPath+"/{$}", lobby)
	pinned := newPinnedRides()
	bound := func(w http.ResponseWriter, r *http.Request) {
		newServer(boundRun{p, r.PathValue("runId"), pinned}, site.Log).ServeHTTP(w, r)
	}
	mux.HandleFunc(door.MCPRunsPath+"{runId}", bound)
	mux.HandleFunc(door.MCPRunsPath+"{runId}/{$}", bound)
}

// RunHandler serves the run-bound endpoint of one run, at any path, and nothing else of the park.
func RunHandler(runs door.Runs, runID string, log *slog.Logger) http.Handler {
	return newServer(boundRun{runs, runID, newPinnedRides()}, log)
}

// Serves tells whether a request is for this door, and so is to be refused by Refuse.
func Serves(r *http.Request) bool {
	return strings.TrimSuffix(r.URL.Path, "/") == lobbyPath || strings.HasPrefix(r.URL.Path, door.MCPRunsPath)
}

// A server answers the protocol's methods for one toolset, over any transport.
type server struct {
	info  *sdk.Implementation
	tools toolset
	log   *slog.Logger
	// bare says that no reply may speak of the park.
	bare bool
}

func newServer(tools toolset, log *slog.Logger) *server {
	return &server{info: &sdk.Implementation{Name: "a2apark", Title: "A2APark", Version: version.String()}, tools: tools, log: log}
}

// A toolset is what one endpoint offers.
type toolset interface {
	describe(ctx context.Context, from Caller) (*offer, error)
	// call puts in its result whatever the agent is to read. Its error is the protocol's.
	call(ctx context.Context, call toolCall) (*result, error)
}

type offer struct {
	instructions string
	tools        []*tool
}

type toolCall struct {
	name      string
	arguments []byte
	from      Caller
}

// A Caller is what came with a request, beside its arguments.
type Caller struct {
	// Header is nil on stdio.
	Header http.Header
	// Meta is the request's _meta, less the protocol's version and capabilities. It may be nil.
	Meta jsontext.Value
}

func (c Caller) retryKey() string { return c.Header.Get("Idempotency-Key") }
