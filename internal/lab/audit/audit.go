// Package audit re-derives a lab run from its evidence: who was asked what, who
// was told what, and what the measures are. It only reads, and it uses no
// network and calls no agent.
//
// It is written from docs/reference/lab-records.md. It builds prompts, parses answers and
// routes deliveries with code of its own, and may not know the packages that do
// so during a run: a bug there must show here as a mismatch.
//
// A folder may be hostile, and holds a script. Run is for one that this process
// can trust; Confined takes any.
package audit

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/a2apark/a2apark/internal/lab/cast"
	"github.com/a2apark/a2apark/internal/lab/folder"
	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/internal/sign"
)

// Options are what the reader brings to an audit.
type Options struct {
	// Keys are the public keys that the reader believes to be the experimenter's.
	Keys sign.KeySet `json:",omitzero"`
	// Roots are the PEM certificates of the time-stamping authorities that the reader trusts.
	Roots []byte `json:",omitzero"`
	// Transcripts asks for what was said in each trial.
	Transcripts bool
	// Later is the linked source of an analysis to add to the transcripts, and LaterName its file.
	Later, LaterName string
}

// Evidence is an audit's result, and what it read on the way.
type Evidence struct {
	Result   *Result
	Manifest *Manifest
	// Files are the files that make up the run's public record.
	Files []string
	// Transcripts and Answers are there only if Options asked for them.
	Transcripts []*Transcript
	Answers     []AnswerFile
	// Primary names the measures that answer the study's question, and LaterMeasures are those of Options.Later.
	Primary       []string
	LaterMeasures []study.Measure
}

// An auditor holds what must be known across all trials of a run.
type auditor struct {
	*findings
	Evidence
	options Options
	folder  *folder.Folder
	study   *study.Study // nil if it does not load
	// review and later are nil unless they were asked for.
	review, later *study.Analysis
	schemas       *study.Schemas
	keys          sign.KeySet
	roots         *x509.CertPool
	private       *privateFiles // nil in a package

	// periods[0] is the time under the manifest's rules, and periods[n] under amendment n.
	periods []*period
	history *cast.History
	addedBy map[string]int // amendments, by trial
	used    map[usedID]bool
	models  map[string]bool
	files   map[string]bool
	notes   map[string]int
	endings map[attemptID]ending
	// answers holds the hash of each answer, by the name of its file in a package.
	answers    map[string]string
	promptRoom int
}

type usedID struct{ kind, id string }

// firstUse tells whether id is a new one of its kind in the run.
func (a *auditor) firstUse(kind, id string) bool {
	seen := a.used[usedID{kind, id}]
	a.used[usedID{kind, id}] = true
	return id != "" && !seen
}

// Run audits the run or the unpacked package in dir. It gives an error only if
// there can be no audit; whatever is wrong with the evidence is a mismatch.
func Run(ctx context.Context, dir string, options Options) (*Evidence, error) {
	files, err := folder.Open(dir)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	a := &auditor{
		findings: newFindings(), options: options, folder: files, promptRoom: transcriptPromptBytes,
		used: map[usedID]bool{}, models: map[string]bool{}, files: map[string]bool{}, notes: map[string]int{}, answers: map[string]string{},
		endings: map[attemptID]ending{}, schemas: study.NewSchemas(), addedBy: map[string]int{},
	}
	if options.Roots != nil {
		a.roots = x509.NewCertPool()
		a.roots.AppendCertsFromPEM(options.Roots)
	}
	if err := a.readManifest(); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s; name the folder that 'a2apark lab run' wrote, or an unpacked package", dir, manifestFile)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if err := a.audit(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return &a.Evidence, nil
}

func (a *auditor) audit(ctx context.Context) error {
	a.Result.Package = slices.ContainsFunc([]string{PublicationFile, SignatureFile, VerifierFile}, a.folder.Has)
	a.openPrivate()
	a.checkDesign()
	if err := a.loadAnalyses(); err != nil {
		return err
	}
	a.readAmendments(a.checkSigner())
	listed := slices.SortedFunc(slices.Values(a.Manifest.Trials), study.CompareTrials)
	for _, planned := range listed {
		if err := a.checkTrial(ctx, planned); err != nil {
			return err
		}
	}
	for i, trial := range a.Result.Trials {
		a.Result.Trials[i].Apart = a.history.Apart(trial.ID)
	}
	a.checkComplete()
	a.checkPeriods()
	a.checkClosings()
	a.checkNoExtras()
	a.checkNoHiddenCalls()
	a.Files = slices.Sorted(maps.Keys(a.files))
	if err := a.checkPrivateValues(); err != nil {
		return err
	}
	if a.Result.Package {
		a.checkPublication()
	}
	a.settle()
	a.Result.Checks, a.Result.Mismatches = a.checks, a.shown
	a.Result.Verdict, a.Result.Times.Frozen = a.Result.verdict(), a.Manifest.CreatedAt
	a.Result.Times.sort()
	if litter := a.folder.Litter(); len(litter) > 0 {
		a.notes["Files that a file browser left, such as "+printable(slices.Min(litter))+", which are no evidence and were not read"] = len(litter)
	}
	a.Result.Models = slices.Sorted(maps.Keys(a.models))
	for _, note := range slices.Sorted(maps.Keys(a.notes)) {
		a.Result.Notes = append(a.Result.Notes, fmt.Sprintf("%s: %d", note, a.notes[note]))
	}
	return nil
}

// claim counts a file, if it is there, as part of the run's public record.
func (a *auditor) claim(name string) bool {
	if a.folder.Has(name) {
		a.files[name] = true
	}
	return a.files[name]
}

// read claims a file and returns its content.
func (a *auditor) read(name string, limit int64) ([]byte, error) {
	if !a.claim(name) {
		return nil, errMissing
	}
	return a.folder.Read(name, limit)
}

var errMissing = missingError{}

type missingError struct{}

func (missingError) Error() string        { return "the file is missing" }
func (missingError) Is(target error) bool { return target == fs.ErrNotExist }

// inOrder checks two stamps, unless either is absent or not to be believed.
func (p place) inOrder(earlier, later time.Time, what string) {
	if !earlier.IsZero() && !later.IsZero() {
		p.expect("signature.stamp-order", !later.Before(earlier), "it was stamped at %s, before %s at %s", later.Format(time.RFC3339), what, earlier.Format(time.RFC3339))
	}
}
