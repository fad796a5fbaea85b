package trial

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/version"
)

// writesAtOnce lets the disk sync many files in one go.
const writesAtOnce = 16

// thisProgram describes the running build. Where the executable cannot be read, it has no hash.
var thisProgram = sync.OnceValue(func() journal.Program {
	program := journal.Program{Version: version.String(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			program.Dependencies = append(program.Dependencies, journal.Dependency{Path: module.Path, Version: module.Version, Sum: module.Sum})
		}
	}
	path, _ := os.Executable()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		digest := sha256.New()
		if _, err := io.Copy(digest, file); err == nil {
			program.SHA256 = hex.EncodeToString(digest.Sum(nil))
		}
	}
	return program
})

// newRun prepares a design's agents and its manifest, and writes nothing.
func newRun(ctx context.Context, d *Design, options Options) (*run, error) {
	asked, s := d.request, d.request.Study
	r := &run{
		options: options, study: s, rules: asked.Rules, pasts: map[string]*past{},
		setup: &journal.Setup{Format: journal.SetupFormat, Salt: rand.Text(), Agents: map[string]string{}, Headers: asked.Headers, TSA: asked.TSA},
		manifest: &journal.Manifest{
			Format: journal.ManifestFormat, ID: uuid.NewString(), CreatedAt: time.Now().UTC(),
			Study: journal.Study{ID: s.ID, Version: s.Version, Engine: s.Engine, Title: s.Title},
			Files: map[string]string{}, Preregistration: d.preregistration,
			Settings: d.settings, Repetitions: asked.Repetitions, Seed: asked.Seed, Order: asked.Order, Trials: d.trials,
			Sampling: asked.Sampling, Rules: asked.Rules, History: asked.History,
			KeyID: options.Key.ID, Stamped: asked.TSA != "", Program: thisProgram(), Fork: d.fork,
		},
	}
	for name, content := range d.files {
		r.manifest.Files[name] = journal.Hash(content)
	}
	if s.Engine > 1 || d.fork != nil || len(asked.Casts) > 0 {
		r.manifest.Format = journal.SecondManifestFormat
	}
	var err error
	for _, trial := range d.trials {
		if r.pasts[trial.ID], err = newPast(d.plans[trial.ID], d.files[journal.PastFile(trial.ID)]); err != nil {
			return nil, err
		}
	}
	if r.players, err = newPlayers(d.specs, asked.Headers, asked.Sampling, options); err != nil {
		return nil, err
	}
	r.manifest.Agents, err = describePlayers(ctx, r.players, d.specs, r.setup)
	r.history = newHistory(r.manifest.Agents)
	return r, err
}

// freeze writes the design. The manifest comes last, so a folder that has one has everything.
func (r *run) freeze(ctx context.Context, files map[string][]byte) error {
	manifest, err := journal.Marshal(r.manifest)
	if err != nil {
		return err
	}
	r.manifestHash = journal.Hash(manifest)
	keys, err := json.Marshal(r.options.Key.Public(), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	var writes errgroup.Group
	writes.Go(func() error { return r.writeAll(files) })
	writes.Go(func() error { return r.write(journal.KeysFile, append(keys, '\n')) })
	writes.Go(r.saveSetup)
	if err := writes.Wait(); err != nil {
		return err
	}
	if err := r.seal(ctx, journal.CheckpointOf(journal.ManifestFile), journal.Checkpoint{Kind: journal.KindManifest, Head: r.manifestHash}); err != nil {
		return err
	}
	return r.write(journal.ManifestFile, manifest)
}

func (f *folder) writeAll(files map[string][]byte) error {
	var writes errgroup.Group
	writes.SetLimit(writesAtOnce)
	for name, content := range files {
		writes.Go(func() error { return f.write(name, content) })
	}
	return writes.Wait()
}

func (r *run) saveSetup() error {
	text, err := journal.Marshal(r.setup)
	if err != nil {
		return err
	}
	return r.write(journal.SetupFile, text)
}
