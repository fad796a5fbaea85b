package park

import (
	"context"

	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

// A Run is the park's answer to a start, an act or a read. A door makes its reply from it.
type Run struct {
	run.Snapshot
	// Replayed marks the recorded answer to a repeated act.
	Replayed bool
	// Publication is nil for a run that is in play, or that cannot be published.
	Publication *Invitation
}

// show returns a run as its holder may see it.
func (p *Park) show(ctx context.Context, recorder *run.Recorder) (*Run, error) {
	var key *sign.Key
	if recorder.Ending() != nil {
		var err error
		if key, err = p.Key(ctx); err != nil {
			return nil, err
		}
	}
	snapshot, err := recorder.Snapshot(key)
	if err != nil {
		return nil, p.broken(err)
	}
	return &Run{Snapshot: *snapshot, Publication: p.invitation(recorder)}, nil
}
