package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/lab/journal"
)

// seal signs a checkpoint into the file name, and stamps it.
func (r *run) seal(ctx context.Context, name string, checkpoint journal.Checkpoint) error {
	checkpoint.Manifest, checkpoint.At = r.manifestHash, time.Now().UTC()
	token, err := checkpoint.Sign(r.options.Key)
	if err != nil {
		return err
	}
	if err := r.write(name, token); err != nil {
		return err
	}
	return r.stamp(ctx, name)
}

// stamp gives the checkpoint in the file name its stamp, if it needs one.
func (r *run) stamp(ctx context.Context, name string) error {
	if !r.manifest.Stamped || r.has(journal.StampOf(name)) {
		return nil
	}
	token, err := r.read(name)
	if err != nil {
		return err
	}
	// An interrupted attempt is stamped too.
	stamp, err := fetchStamp(context.WithoutCancel(ctx), r.setup.TSA, token)
	if err != nil {
		return fmt.Errorf("the time-stamping authority: %w", err)
	}
	return r.write(journal.StampOf(name), stamp)
}

// sealed reads the checkpoint in the file name, which this run's key must have signed.
func (r *run) sealed(name, kind string) (*journal.Checkpoint, error) {
	file, err := r.read(name)
	if err != nil {
		return nil, err
	}
	checkpoint, token, err := journal.ParseCheckpoint(file)
	if err == nil {
		err = r.options.Key.Public().Verify(token)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if checkpoint.Kind != kind || checkpoint.Manifest != r.manifestHash {
		return nil, fmt.Errorf("%s is not a checkpoint of this manifest", name)
	}
	return checkpoint, nil
}

// checkSealed refuses a file or a log whose hash, head, is not the one signed in name.
func (r *run) checkSealed(name, kind, head string) error {
	checkpoint, err := r.sealed(name, kind)
	if err == nil && checkpoint.Head != head {
		return fmt.Errorf("what %s signs has changed", name)
	}
	return err
}

// openAttempt makes an attempt's folder appear with its first record already signed.
func (r *run) openAttempt(ctx context.Context, started *journal.AttemptStarted) (*journal.Writer, error) {
	line, err := journal.Record{Seq: 1, Prev: journal.Genesis, At: time.Now().UTC(), Event: started}.Line()
	if err != nil {
		return nil, err
	}
	head := journal.Hash(line)
	err = r.locked.WriteDir(journal.AttemptDir(started.Trial, started.Attempt), func(draft string) error {
		if err := r.write(draft+"/"+journal.LogName, append(line, '\n')); err != nil {
			return err
		}
		checkpoint := journal.Checkpoint{Kind: journal.KindStart, Trial: started.Trial, Attempt: started.Attempt, Seq: 1, Head: head}
		return r.seal(ctx, draft+"/"+journal.StartName, checkpoint)
	})
	if err != nil {
		return nil, err
	}
	log, err := r.locked.OpenLog(journal.LogFile(started.Trial, started.Attempt), nil)
	if err != nil {
		past := r.pasts[started.Trial]
		past.attempts = append(past.attempts, &ended{Citation: journal.Citation{Attempt: started.Attempt, Seq: 1, Head: head}})
		return nil, err
	}
	return journal.NewWriter(log, 1, head), nil
}

func endFile(trial string, attempt int) string {
	return journal.AttemptDir(trial, attempt) + "/" + journal.EndName
}

// sealAttempt gives an attempt whatever it lacks of its end checkpoint and stamp.
func (r *run) sealAttempt(ctx context.Context, trial string, attempt *ended, late bool) error {
	name := endFile(trial, attempt.Attempt)
	if r.has(name) {
		return r.stamp(ctx, name)
	}
	if late {
		// What a killed process wrote may still be only in the system's cache.
		r.flush(journal.LogFile(trial, attempt.Attempt))
	}
	return r.seal(ctx, name, journal.Checkpoint{Kind: journal.KindEnd, Trial: trial, Attempt: attempt.Attempt, Seq: attempt.Seq, Head: attempt.Head, Late: late})
}

func (r *run) ends() []journal.End {
	var ends []journal.End
	for _, trial := range r.manifest.Trials {
		for _, attempt := range r.pasts[trial.ID].attempts {
			ends = append(ends, journal.End{Trial: trial.ID, Attempt: attempt.Attempt, Seq: attempt.Seq, Head: attempt.Head})
		}
	}
	return ends
}

// sealClosing signs the list of all attempts, unless the latest closing is still true.
func (r *run) sealClosing(ctx context.Context) error {
	closing := journal.Checkpoint{Kind: journal.KindClosing, Seq: 1, Head: r.manifestHash, Attempts: r.ends()}
	if r.closing != nil {
		if slices.Equal(r.closing.Attempts, closing.Attempts) {
			return nil
		}
		before, err := r.read(journal.ClosingFile(r.closing.Seq))
		if err != nil {
			return err
		}
		closing.Seq, closing.Head = r.closing.Seq+1, journal.Hash(before)
	}
	return r.seal(ctx, journal.ClosingFile(closing.Seq), closing)
}
