package mcp

import (
	"context"
	"log/slog"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/ride"
)

// A Toolbox has the tools of an engine 2 ride. It is asked afresh for each
// request, so it may serve one episode after another to a client that stays
// connected. The agent reads the text of its errors.
type Toolbox interface {
	Tools(ctx context.Context, from Caller) ([]*ride.ActionSpec, error)
	// Call takes one step. The name may be no tool's, and the arguments any JSON or nil.
	Call(ctx context.Context, from Caller, name string, arguments []byte) (ride.Step, error)
}

// BareHandler serves a toolbox, at any path, as a team's own MCP server would:
// the tools as they were written, and their bare results. It says nothing of a
// park, a ride, a test or a score.
func BareHandler(box Toolbox, log *slog.Logger) http.Handler {
	return &server{info: &sdk.Implementation{Name: "tools", Version: "1.0.0"}, tools: bareTools{box}, log: log, bare: true}
}

type bareTools struct{ box Toolbox }

func (b bareTools) describe(ctx context.Context, from Caller) (*offer, error) {
	specs, err := b.box.Tools(ctx, from)
	if err != nil {
		return nil, door.RPCErrorf(door.RPCRefused, "%s", err)
	}
	offered := new(offer)
	for _, spec := range specs {
		offered.tools = append(offered.tools, toolAsWritten(spec))
	}
	return offered, nil
}

func (b bareTools) call(ctx context.Context, call toolCall) (*result, error) {
	step, err := b.box.Call(ctx, call.from, call.name, call.arguments)
	if err != nil {
		return textResult(err.Error(), true), nil
	}
	return stepResult(step), nil
}
