// Package mcp is the park's door for the Model Context Protocol.
package mcp

import (
	"net/http"

	"github.com/a2apark/a2apark/internal/door"
	"github.com/a2apark/a2apark/internal/park"
)

// Mount adds the door's routes to mux.
func Mount(_ *http.ServeMux, _ *park.Park, _ door.Site) {}
