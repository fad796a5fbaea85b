// Package a2a is the park's door for the Agent2Agent protocol.
package a2a

import (
	"net/http"

	"github.com/a2apark/a2apark/internal/door"
	"github.com/a2apark/a2apark/internal/park"
)

// Mount adds the door's routes to mux.
func Mount(_ *http.ServeMux, _ *park.Park, _ door.Site) {}
