// Package mcp is the park's door for the Model Context Protocol, on the official
// SDK. It offers two sets of tools: the lobby's four, which reach every ride, and
// those of a run-bound endpoint, where each action of one run is a tool.
//
// The door keeps no session, so any replica answers any call. It turns tool calls
// into park calls and holds no rules.
package mcp

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/version"
)

const (
	lobbyPath = "/mcp"
	runsPath  = "/mcp/runs/"

	// oldestVersion is a draft name of the version that followed it, and the SDK knows only the latter.
	oldestVersion    = "2024-10-07"
	oldestSDKVersion = "2024-11-05"
	// typedResultsVersion is the first in which a result says that it is complete.
	typedResultsVersion = "2026-07-28"
)

// Mount adds the door's routes to mux.
func Mount(mux *http.ServeMux, p *park.Park, site door.Site) {
	e, hall := newEndpoint(site.Log), newLobby(p, site.Log)
	for _, path := range []string{lobbyPath, lobbyPath + "/{$}"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { e.serve(w, r, hall) })
	}
	for _, path := range []string{runsPath + "{runId}", runsPath + "{runId}/{$}"} {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { e.serve(w, r, seat{p, r.PathValue("runId")}) })
	}
}

// RunHandler serves the run-bound endpoint of one run, at any path, and nothing else of the park.
func RunHandler(p *park.Park, runID string, log *slog.Logger) http.Handler {
	e := newEndpoint(log)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { e.serve(w, r, seat{p, runID}) })
}

// Serves tells whether a request is for this door, and so is to be refused by Refuse.
func Serves(r *http.Request) bool {
	return strings.TrimSuffix(r.URL.Path, "/") == lobbyPath || strings.HasPrefix(r.URL.Path, runsPath)
}

// A toolset is what one endpoint offers.
type toolset interface {
	describe(ctx context.Context) (*offer, error)
	// call's error is a *park.Error, which the agent is to read, or a *jsonrpc.Error.
	call(ctx context.Context, call toolCall) (answer, error)
}

type offer struct {
	instructions string
	tools        []*sdk.Tool
}

type toolCall struct {
	name      string
	arguments []byte
	retryKey  string // from outside the arguments
}

// A visit is what a method needs of the request that carried it.
type visit struct {
	// ctx ends with the request, which the SDK's own context does not.
	ctx      context.Context
	tools    toolset
	retryKey string
}

type visitKey struct{}

func withVisit(ctx context.Context, tools toolset, retryKey string) context.Context {
	return context.WithValue(ctx, visitKey{}, &visit{ctx, tools, retryKey})
}

// newServer makes an SDK server that offers the tools of each visit.
func newServer(log *slog.Logger) *sdk.Server {
	server := sdk.NewServer(
		&sdk.Implementation{Name: "a2apark", Title: "A2APark", Version: version.String()},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			result, err := door.Contain(log, func() (sdk.Result, error) {
				v := ctx.Value(visitKey{}).(*visit)
				if call, ok := request.(*sdk.CallToolRequest); ok {
					return v.callTool(call)
				}
				result, err := next(ctx, method, request)
				if err != nil {
					return nil, err
				}
				return result, v.complete(request, result)
			})
			return result, protocolError(err)
		}
	})
	return server
}

func (v *visit) callTool(request *sdk.CallToolRequest) (sdk.Result, error) {
	arguments := request.Params.Arguments
	if string(arguments) == "null" {
		arguments = nil
	}
	result, err := newResult(v.tools.call(v.ctx, toolCall{request.Params.Name, arguments, v.retryKey}))
	if err != nil {
		return nil, err
	}
	if request.ProtocolVersion() >= typedResultsVersion {
		result.ResultType = "complete"
	}
	return result, nil
}

// complete adds to the SDK's result what depends on the toolset.
func (v *visit) complete(request sdk.Request, result sdk.Result) error {
	var instructions *string
	var tools *[]*sdk.Tool
	switch result := result.(type) {
	case *sdk.InitializeResult:
		instructions = &result.Instructions
		if request.GetParams().(*sdk.InitializeParams).ProtocolVersion == oldestVersion {
			result.ProtocolVersion = oldestVersion
		}
	case *sdk.DiscoverResult:
		instructions = &result.Instructions
	case *sdk.ListToolsResult:
		tools = &result.Tools
	default:
		return nil
	}
	offered, err := v.tools.describe(v.ctx)
	switch {
	case err != nil:
	case tools != nil:
		*tools = offered.tools
	default:
		*instructions = offered.instructions
	}
	return err
}
