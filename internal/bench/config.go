package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/bench/result"
	"github.com/a2apark/a2apark/internal/bench/suite"
	"github.com/a2apark/a2apark/internal/files"
	"github.com/a2apark/a2apark/internal/setting"
)

// MaxParallel bounds the episodes that run side by side.
const MaxParallel = 1024

// DefaultConfirm is enough confirming rides for two cases that always fall to fail a gate.
const DefaultConfirm = 4

// maxNameBytes bounds a label or a commit.
const maxNameBytes = 200

// A Config is one bench, as a command line gives it.
type Config struct {
	Subject *Subject
	// ToolsAddr is where to serve the tools, if the Subject has OwnTools.
	ToolsAddr string
	// Label and Commit name the version of the agent, and may be empty.
	Label, Commit string
	Suite         *suite.Suite
	// RandomSeeds gives each case a fresh world of the same variant.
	RandomSeeds bool
	Repeats     int
	Shard       suite.Shard
	Limits      result.Limits
	Rules       result.Rules
	// Confirm is how many more times to ride a case that is worse than in the baseline.
	Confirm int
	Out     string
	// Secret gives the key that signs the evidence.
	Secret string
	// Word, if set, puts an error into words for the report, with the caller's names for settings.
	Word func(error) string
}

func (c Config) word(err error) string {
	switch {
	case err == nil:
		return ""
	case c.Word == nil:
		return err.Error()
	}
	return c.Word(err)
}

func (c Config) check() error {
	wrong := func(name setting.Name, format string, values ...any) error {
		return setting.Errorf("%s %s", name, fmt.Sprintf(format, values...))
	}
	switch most := suite.MaxEpisodes / len(c.Suite.Cases); {
	case c.Repeats < 1 || c.Repeats > most:
		return wrong("repeats", "must be from 1 to %d for %d cases", most, len(c.Suite.Cases))
	case c.Limits.Parallel < 1 || c.Limits.Parallel > MaxParallel:
		return wrong("parallel", "must be from 1 to %d", MaxParallel)
	case c.Limits.MaxCalls < 0:
		return wrong("max calls", "can't be negative")
	case c.Limits.MaxTokens < 0:
		return wrong("max tokens", "can't be negative")
	case c.Confirm < 0 || c.Confirm > result.MaxConfirm:
		return wrong("confirm", "must be from 0 to %d", result.MaxConfirm)
	case c.Confirm > 0 && c.Rules.Baseline == nil:
		return wrong("confirm", "rides again the cases that are worse than in a baseline, and there is none")
	case len(c.Label) > maxNameBytes || files.Printable(c.Label) != c.Label:
		return wrong("label", "must be one line of at most %d bytes", maxNameBytes)
	case len(c.Commit) > maxNameBytes || files.Printable(c.Commit) != c.Commit:
		return wrong("commit", "must be one line of at most %d bytes", maxNameBytes)
	case c.Rules.Baseline != nil && result.SameFolder(c.Rules.Baseline.Folder, c.Out):
		return setting.Errorf("%s and %s are one folder, and a bench can't be its own baseline", setting.Name("baseline"), outSetting)
	}
	return nil
}

func (c Config) plan(ctx context.Context) (p plan, err error) {
	if err := c.check(); err != nil {
		return p, err
	}
	p = plan{
		Version: result.Version, Cases: c.Shard.Of(c.Suite.Cases),
		Origin: result.Origin{Label: c.Label, Commit: c.Commit, Date: time.Now().UTC().Truncate(time.Millisecond)},
		Setup: result.Setup{Repeats: c.Repeats, Shard: c.Shard, Suite: result.Suite{
			Name: c.Suite.Name, Edition: c.Suite.Edition, Digest: c.Suite.Digest(), Cases: len(c.Suite.Cases), RandomSeeds: c.RandomSeeds,
		}},
	}
	for _, r := range c.Suite.Rides {
		p.Setup.Rides = append(p.Setup.Rides, result.Ride{
			ID: r.ID, Version: r.Version, Digest: r.Digest, File: result.PathFrom(c.Out, c.Suite.File(r)),
			Unchecked: r.Unchecked, Families: r.OwnFamilies, Variants: c.Suite.VariantsToCover(r),
		})
	}
	if p.Setup.Agent, err = c.Subject.describe(ctx, c.Suite.Rides); err != nil {
		return p, err
	}
	if c.RandomSeeds {
		p.Cases = suite.Redraw(c.Suite.Rides, p.Cases)
	}
	return p, c.Rules.Check(p.Setup, p.Cases)
}
