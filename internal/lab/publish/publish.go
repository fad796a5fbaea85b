// Package publish packs a lab run into a zip that a stranger can check offline.
// It copies the files that the audit accounted for, byte for byte, and nothing
// else from the folder. It never edits evidence: a run that holds something
// private is refused. The same run and program give the same bytes.
package publish

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/template"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/folder"
	"github.com/a2apark/a2apark/internal/lab/report"
	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/version"
)

// Write refuses a run with one of these, unless Options allow it.
var (
	ErrMismatches  = errors.New("the audit found mismatches")
	ErrPrivateText = errors.New("evidence is published unchanged, and this holds private text")
)

// Options are the publisher's choices.
type Options struct {
	// Key must be the one that signed the run.
	Key *sign.Key
	// Private says, for each text that must not be published, what it is.
	Private map[string]string

	AllowMismatches, AllowPrivateText bool
}

//go:embed readme.tmpl
var readmeText string

var readme = template.Must(template.New("").Parse(readmeText))

// changes is every way in which a package differs from its run.
var changes = []audit.Change{
	{Path: "private/", Change: "left out", What: "Providers' raw output and errors, their native ids, agents' addresses and commands, and the salt. Fingerprints and hashes in the logs stand for them"},
	{Path: audit.AnswersDir, Change: "added", What: "The text of each answer in the logs, byte for byte, refused and imported ones included"},
	{Path: audit.ResultFile, Change: "added", What: "The publisher's audit of the run's own folder. What it says of private files is the publisher's word"},
	{Path: audit.ReportDir, Change: "added", What: "The report, with tables for analysis, made from that audit"},
	{Path: audit.VerifierFile, Change: "added", What: "A checker that needs only Python"},
	{Path: audit.ReadmeFile, Change: "added", What: "A guide to the package"},
}

// Write writes the package of a run. evidence is an audit of it with transcripts,
// made after run was opened. After an error, what was written is of no use.
func Write(ctx context.Context, out io.Writer, run *folder.Folder, evidence *audit.Evidence, options Options) error {
	if err := checkPublishable(evidence.Result, options); err != nil {
		return err
	}
	derived, err := derive(evidence)
	if err != nil {
		return err
	}
	p := &packer{ctx: ctx, zip: zip.NewWriter(out), at: evidence.Manifest.CreatedAt.UTC()}
	if !options.AllowPrivateText {
		for _, text := range slices.Sorted(maps.Keys(options.Private)) {
			p.scanner.Add(text, options.Private[text])
		}
	}
	publication := &audit.Publication{
		Format: audit.PublicationFormat, Manifest: evidence.Result.Manifest, Program: version.String(),
		Originals: map[string]string{}, Derived: map[string]string{}, Changes: changes,
	}
	for _, name := range evidence.Files {
		publication.Originals[name] = p.add(name, func(w io.Writer) error { return run.Copy(w, name) })
	}
	for _, name := range slices.Sorted(maps.Keys(derived)) {
		publication.Derived[name] = p.addBytes(name, derived[name])
	}
	listing, err := report.JSON(publication)
	if err != nil {
		return err
	}
	seal, err := json.Marshal(audit.Seal{Format: audit.PublicationFormat, Publication: p.addBytes(audit.PublicationFile, listing)})
	if err != nil {
		return err
	}
	token, err := options.Key.Sign(audit.PublicationPurpose, seal)
	if err != nil {
		return err
	}
	p.addBytes(audit.SignatureFile, []byte(token))
	if p.err != nil {
		return p.err
	}
	return p.zip.Close()
}

func checkPublishable(result *audit.Result, options Options) error {
	if result.Package {
		return errors.New("this is an unpacked package; publish the run's own folder")
	}
	if options.Key.ID != result.KeyID {
		return fmt.Errorf("the run was signed by the key %s, and yours is %s; publish as the user who ran it, or set %s as it was then",
			result.KeyID, options.Key.ID, sign.SecretVariable)
	}
	for _, m := range result.Mismatches {
		private := m.Check == "publication.no-private-values"
		if private && !options.AllowPrivateText {
			return fmt.Errorf("%w: %s: %s", ErrPrivateText, m.Place(), m.Detail)
		} else if !private && !options.AllowMismatches {
			return fmt.Errorf("%w, first at %s: %s: %s", ErrMismatches, m.Check, m.Place(), m.Detail)
		}
	}
	return nil
}

// derive returns the files that a package adds, but for its list and signature.
func derive(evidence *audit.Evidence) (map[string][]byte, error) {
	analysis := report.Analyse(evidence)
	pages, err := analysis.Files()
	if err != nil {
		return nil, err
	}
	result, err := report.JSON(evidence.Result)
	if err != nil {
		return nil, err
	}
	var guide bytes.Buffer
	if err := readme.Execute(&guide, map[string]any{"Analysis": analysis, "Manifest": evidence.Manifest, "Changes": changes}); err != nil {
		return nil, err
	}
	files := map[string][]byte{audit.ResultFile: result, audit.ReadmeFile: guide.Bytes(), audit.VerifierFile: []byte(audit.Verifier)}
	for name, content := range pages {
		files[audit.ReportDir+name] = content
	}
	for _, answer := range evidence.Answers {
		files[answer.Name] = []byte(answer.Text)
	}
	return files, nil
}

// A packer adds files to a zip until its first error.
type packer struct {
	ctx context.Context
	zip *zip.Writer
	// at dates every file, so that no clock reaches the zip.
	at      time.Time
	scanner audit.SecretScanner
	err     error
}

// add returns the hash of what write wrote.
func (p *packer) add(name string, write func(io.Writer) error) string {
	if p.err == nil {
		p.err = p.ctx.Err()
	}
	if p.err != nil {
		return ""
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: p.at}
	header.SetMode(0o644)
	var file io.Writer
	file, p.err = p.zip.CreateHeader(header)
	if p.err != nil {
		return ""
	}
	hash := sha256.New()
	p.err = write(io.MultiWriter(file, hash, &p.scanner))
	if found := p.scanner.Found(); found != "" {
		p.err = fmt.Errorf("%w: %s: it holds %s", ErrPrivateText, name, found)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (p *packer) addBytes(name string, content []byte) string {
	return p.add(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
