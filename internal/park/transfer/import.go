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
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/ledger"
	"github.com/a2apark/a2apark/internal/park/store"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	maxSmallFileBytes = 1 << 20
	// The original keeps these too. The park has no use for its attribution log.
	classicRunsDir  = "mcp-runs"
	attributionFile = "ride-attribution.jsonl"
)

// A Folder is an export, or a data directory of the original A2APark.
type Folder struct {
	dir     string
	ledgers []string
	head    manifest
}

// OpenFolder reads the ledger through, so that a folder with a damaged one is
// refused before anything is stored.
func OpenFolder(dir string) (*Folder, error) {
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	head := &f.head
	switch err := f.readJSON(manifestFile, maxSmallFileBytes, head); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fmt.Errorf("%s: %w", f.path(manifestFile), err)
	case head.FormatVersion > formatVersion:
		return nil, fmt.Errorf("%s is an export of format %d, and this release reads up to %d; upgrade a2apark", dir, head.FormatVersion, formatVersion)
	case !head.Complete:
		return nil, fmt.Errorf("%s is an export that did not finish; export again", dir)
	}
	known := false
	for _, entry := range found {
		// The original's ledger has whatever name its operator gave it.
		name := strings.ToLower(entry.Name())
		if filepath.Ext(name) == ".jsonl" && name != eventsFile && name != attributionFile && !strings.HasPrefix(name, ".") {
			f.ledgers = append(f.ledgers, entry.Name())
		}
		known = known || name == runsDir || name == publicationsDir
	}
	if len(f.ledgers) == 0 && !known {
		return nil, fmt.Errorf("%s holds no %s, %s/ or %s/; name a folder that 'admin export' wrote, or the original's data directory", dir, ledger.FileName, runsDir, publicationsDir)
	}
	for _, name := range f.ledgers {
		err := f.stream(name, func(text io.Reader) error {
			_, err := ledger.Scan(text, func(int, park.LedgerRow) error { return nil })
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s is not a ledger: %w; mend it or move it away", f.path(name), err)
		}
	}
	return f, nil
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Folder) readJSON(name string, limit int64, into ...any) error {
	text, err := files.ReadText(f.path(name), limit)
	if err != nil {
		return err
	}
	for _, value := range into {
		if err := json.Unmarshal(text, value); err != nil {
			return fmt.Errorf("%.200s", err.Error())
		}
	}
	return nil
}

// stream reads a file of any size as UTF-8. One that is absent is empty.
func (f *Folder) stream(name string, read func(io.Reader) error) error {
	file, err := os.Open(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return read(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
}

// jsonFiles lists a subfolder, without what editors, macOS and unfinished writes leave there.
func (f *Folder) jsonFiles(dir string) (names []string, err error) {
	found, err := os.ReadDir(f.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range found {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".json") && !strings.HasPrefix(name, ".") {
			names = append(names, filepath.Join(dir, name))
		}
	}
	return names, err
}

// An Imported is what Import did.
type Imported struct {
	// Added leaves out what the store had already.
	Added Counts `json:"added"`
	// ClassicRuns counts the original's run files, which are left out: they name
	// no rules that they could be replayed by.
	ClassicRuns int `json:"classicRuns"`
	// ForeignLinks counts the summaries whose links none of the secrets made.
	ForeignLinks int `json:"foreignLinks"`
	// Problems names each file or line that was left out for a defect.
	Problems []string `json:"problems"`
}

type importer struct {
	*Folder
	store    *store.Store
	secrets  []string
	progress Progress
	rides    sync.Map // source → func() (*ride.Ride, error)
	// tourEndings has the *run.Ending of each replayed run of a tour, by its id.
	tourEndings sync.Map

	mutex sync.Mutex
	Imported
}

// Import adds to a store what it lacks of the folder. A defect in one file keeps
// no other out. The secrets are those that the park will be served with.
func (f *Folder) Import(ctx context.Context, into *store.Store, secrets []string, progress Progress) (Imported, error) {
	i := &importer{Folder: f, store: into, secrets: secrets, progress: progress}
	for _, part := range []func(context.Context) error{i.findMissing, i.ledger, i.keys, i.erasures, i.runs, i.tours, i.publications, i.events} {
		if err := part(ctx); err != nil {
			return i.Imported, err
		}
	}
	slices.Sort(i.Problems)
	return i.Imported, nil
}

func (i *importer) problem(name string, err error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.Problems = append(i.Problems, files.Printable(name+": "+err.Error()))
}

func (i *importer) count(counter *int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	*counter++
}

func (i *importer) ledger(ctx context.Context) error {
	for _, name := range i.ledgers {
		var found ledger.Adoption
		err := i.stream(name, func(text io.Reader) (err error) {
			found, err = ledger.Adopt(ctx, i.store, text, func(int64) { i.progress.tick() })
			return err
		})
		i.Added.LedgerRows += found.New
		if err != nil {
			return fmt.Errorf("%s: %w", i.path(name), err)
		}
		added, pending, err := ledger.AdoptPending(ctx, i.store, i.path(name))
		if err != nil {
			return err
		}
		if added {
			i.Added.LedgerRows++
		}
		if found.Torn && !pending {
			i.problem(name, errors.New("its last line is cut short; was the file copied whole?"))
		}
	}
	return nil
}

func (i *importer) keys(ctx context.Context) error {
	var keys sign.KeySet
	if err := i.readJSON(keysFile, maxSmallFileBytes, &keys); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			i.problem(keysFile, err)
		}
		return nil
	}
	return i.store.SaveKeys(ctx, keys)
}

// eachLine calls visit on each line that is not blank. Its first result is a defect of the line.
func (i *importer) eachLine(name string, visit func(line string) (defect, err error)) error {
	return i.stream(name, func(text io.Reader) error {
		lines := bufio.NewScanner(text)
		for number := 1; lines.Scan(); number++ {
			if line := strings.TrimSpace(lines.Text()); line != "" {
				defect, err := visit(line)
				if err != nil {
					return err
				}
				if defect != nil {
					i.problem(name, fmt.Errorf("line %d: %w", number, defect))
				}
			}
		}
		if err := lines.Err(); err != nil {
			i.problem(name, fmt.Errorf("it was not read to its end: %w", err))
		}
		return nil
	})
}

func (i *importer) erasures(ctx context.Context) error {
	return i.eachLine(erasuresFile, func(runID string) (defect, err error) {
		if !run.IsID(runID) {
			return errors.New("it is no run id"), nil
		}
		news, err := i.store.AdoptErasure(ctx, runID)
		if news {
			i.Added.Erasures++
		}
		return nil, err
	})
}

func (i *importer) events(ctx context.Context) error {
	return i.eachLine(eventsFile, func(text string) (defect, err error) {
		var line eventLine
		if json.Unmarshal([]byte(text), &line) != nil || !run.IsID(line.RunID) || !run.IsTime(line.At) ||
			line.Type != park.EventScorecardRetrieved && line.Type != park.EventBenchInterest {
			return errors.New("it is not an event with a run_id, a known type and a time"), nil
		}
		news, err := i.store.AdoptEvent(ctx, park.Event{RunID: line.RunID, Type: line.Type, At: line.At})
		if errors.Is(err, park.ErrNotFound) {
			return errors.New("its run is not in the ledger"), nil
		}
		if news {
			i.Added.Events++
		}
		return nil, err
	})
}
