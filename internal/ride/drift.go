package ride

import (
	"bytes"

	"github.com/a2apark/a2apark/internal/script"
)

// Drifted tells whether the state has changed since State recorded it. Only
// observe, allowed and the rules run in between, and they should only read.
func (p *Play) Drifted() bool {
	now, err := script.AppendJSON(make([]byte, 0, len(p.stateJSON)), p.state)
	return err != nil || !bytes.Equal(now, p.stateJSON)
}
