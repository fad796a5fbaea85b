package door

import (
	"context"

	"github.com/a2apark/a2apark/internal/park"
)

// RideAdapter has the adapter at address take a whole run, if the site allows adapters.
func (s Site) RideAdapter(_ context.Context, _ *park.Park, _ park.Start, _ string) (*park.Run, error) {
	return nil, park.Errorf(park.CodeBadRequest, "this park does not call local adapters; ride over MCP, A2A or the JSON API instead")
}
