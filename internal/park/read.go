package park

import "context"

// Run returns a run as it stands, with the actions that are possible in it.
func (p *Park) Run(ctx context.Context, runID string) (*Run, error) {
	s, err := p.load(ctx, runID, allEntries)
	if err != nil {
		return nil, err
	}
	s.actionsChanged = true
	return p.show(ctx, s)
}

// RunAt returns the reply that a run's nth act got, or its start for 0.
func (p *Park) RunAt(ctx context.Context, runID string, n int) (*Run, error) {
	if n < 0 {
		return nil, Errorf(CodeNotFound, "the run has no step %d", n)
	}
	s, err := p.load(ctx, runID, n)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return p.showStart(ctx, s)
	}
	return p.show(ctx, s)
}

// Finished returns a run that has ended, and refuses one that has not.
func (p *Park) Finished(ctx context.Context, runID string) (*Run, error) {
	run, err := p.Run(ctx, runID)
	if err == nil && run.Finish == nil {
		return nil, Errorf(CodeInProgress, "the run is still in play, after %d of at most %d steps; it has a result once it has finished", run.Step, run.Ride.MaxSteps)
	}
	return run, err
}
