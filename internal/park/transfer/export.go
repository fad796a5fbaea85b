package transfer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
	"github.com/a2apark/a2apark/internal/park/ledger"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/version"
)

// ErrNotEmpty refuses a folder where the files of runs that have since been erased could linger.
var ErrNotEmpty = errors.New("it is not an empty folder; export to a new one")

// An Exported is what Export wrote.
type Exported struct {
	Counts
	// StrangeSecret says that the store has never signed with the secret given.
	StrangeSecret bool `json:"strangeSecret,omitzero"`
}

type exporter struct {
	store    *store.Store
	park     *park.Park
	dir      string
	progress Progress
	// reached has the runs of the tours that were written.
	reached map[string]bool
	Exported
}

// unchanging keeps the key of a mistyped secret from becoming one that the park believes.
type unchanging struct{ *store.Store }

func (unchanging) SaveKeys(context.Context, sign.KeySet) error { return nil }

// Export writes all of a store, which may be in use, to a new folder. Of config
// it takes the secret that signs the run files, and the revoked keys.
func Export(ctx context.Context, from *store.Store, config park.Config, dir string, progress Progress) (Exported, error) {
	if found, err := os.ReadDir(dir); len(found) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Exported{}, fmt.Errorf("%s: %w", dir, ErrNotEmpty)
	}
	config.Store = unchanging{from}
	p, err := park.New(config)
	if err != nil {
		return Exported{}, err
	}
	e := &exporter{store: from, park: p, dir: dir, progress: progress}
	head := manifest{FormatVersion: formatVersion, ExportedAt: time.Now().UTC().Format(run.TimeFormat), ExportedBy: "a2apark " + version.String()}
	if err := e.inFolders(func(path string) error { return os.MkdirAll(path, 0o700) }); err != nil {
		return Exported{}, err
	}
	if err := e.writeJSON(manifestFile, head); err != nil {
		return Exported{}, err
	}
	// The ledger comes after all that refers to it, since the park may be finishing runs.
	for _, part := range []func(context.Context) error{e.tours, e.runs, e.publications, e.events, e.ledger, e.erasures, e.keys} {
		if err := part(ctx); err != nil {
			return e.Exported, err
		}
	}
	head.Lines, err = e.listContents()
	if err != nil {
		return e.Exported, err
	}
	if err := e.inFolders(files.SyncDir); err != nil {
		return e.Exported, err
	}
	head.Complete = true
	return e.Exported, e.writeJSON(manifestFile, head)
}

func (e *exporter) inFolders(do func(path string) error) error {
	return errors.Join(do(e.dir), do(filepath.Join(e.dir, runsDir)), do(filepath.Join(e.dir, toursDir)), do(filepath.Join(e.dir, publicationsDir)))
}

func (e *exporter) write(name string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(e.dir, name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err = fill(out); err == nil {
		err = out.Flush()
	}
	return errors.Join(err, file.Sync(), file.Close())
}

func (e *exporter) writeJSON(name string, value any) error {
	return e.write(name, func(out io.Writer) error {
		return writeLine(out, value, jsontext.WithIndent("  "), json.Deterministic(true))
	})
}

func writeLine(out io.Writer, value any, options ...json.Options) error {
	text, err := json.Marshal(value, options...)
	if err == nil {
		_, err = out.Write(append(text, '\n'))
	}
	return err
}

func (e *exporter) runs(ctx context.Context) (err error) {
	e.Runs, err = inParallel(ctx, e.progress, e.store.RunIDs, e.run)
	return err
}

func (e *exporter) run(ctx context.Context, runID string) (bool, error) {
	shown, err := e.park.Run(ctx, runID)
	record, loadErr := e.store.LoadRun(ctx, runID)
	switch {
	case errors.Is(loadErr, park.ErrNotFound):
		return false, nil // it was pruned since it was listed
	case err != nil || loadErr != nil:
		return false, fmt.Errorf("the run %s: %w", runID, errors.Join(err, errors.Unwrap(err), loadErr))
	case record.TourID != "" && !e.reached[runID]:
		return false, nil // it began after its tour was written
	}
	more := stored{Mode: record.Mode, PublicID: record.PublicID, TourID: record.TourID, Seed: record.Seed}
	if entries := record.Entries[:len(shown.Trace)]; slices.ContainsFunc(entries, func(entry run.Entry) bool { return entry.Retry != nil }) {
		for _, entry := range entries {
			more.Retries = append(more.Retries, entry.Retry)
		}
	}
	if shown.Finish == nil {
		more.RideSource = shown.Rules.Carried()
	}
	text, err := run.Encode(struct {
		*run.File
		Stored stored `json:"stored"`
	}{door.RunFile(ctx, shown), more})
	if err != nil {
		return false, err
	}
	return true, e.write(filepath.Join(runsDir, runID+".json"), func(out io.Writer) error {
		_, err := out.Write(text)
		return err
	})
}

func (e *exporter) publications(ctx context.Context) (err error) {
	e.Summaries, err = inParallel(ctx, e.progress, e.store.Publications, func(_ context.Context, p *park.Publication) (bool, error) {
		if p.Summary.Tour != nil {
			return false, nil // its consent is in the tour's own file
		}
		file := publicationFile{Version: formatVersion, Summary: p.Summary, Published: p.Listed(), Consent: p.Consent}
		if file.Published {
			file.PublishedAt = p.Consent.RecordedAt
		}
		return true, e.writeJSON(filepath.Join(publicationsDir, publicationName(p.RunID)), file)
	})
	return err
}

func (e *exporter) events(ctx context.Context) error {
	return e.write(eventsFile, func(out io.Writer) error {
		return e.store.Events(ctx, func(event park.Event) error {
			e.Events++
			return writeLine(out, eventLine{event.Type + ":" + event.RunID, event.RunID, event.Type, event.At})
		})
	})
}

func (e *exporter) ledger(ctx context.Context) error {
	return e.write(ledger.FileName, func(out io.Writer) error {
		return e.store.Ledger(ctx, 0, func(_ int64, row park.LedgerRow) error {
			line, err := ledger.Line(row)
			e.LedgerRows++
			if err == nil {
				_, err = out.Write(line)
			}
			return err
		})
	})
}

func (e *exporter) erasures(ctx context.Context) error {
	return e.write(erasuresFile, func(out io.Writer) error {
		return e.store.Erasures(ctx, func(runID string) error {
			e.Erasures++
			_, err := fmt.Fprintln(out, runID)
			return err
		})
	})
}

func (e *exporter) keys(ctx context.Context) error {
	known, err := e.store.Keys(ctx)
	if err != nil {
		return err
	}
	key, err := e.park.Key(ctx)
	if err != nil {
		return err
	}
	e.StrangeSecret = len(known) > 0 && known[key.ID] == nil
	keys, err := e.park.Keys(ctx)
	if err != nil {
		return err
	}
	return e.writeJSON(keysFile, keys)
}
