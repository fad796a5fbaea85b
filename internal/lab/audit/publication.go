package audit

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/sign"
	"github.com/a2apark/a2apark/internal/version"
)

// The files that a package adds to a run.
const (
	PublicationFile = "publication.json"
	SignatureFile   = "publication.jws"
	VerifierFile    = "verify.py"
	ReadmeFile      = "README.md"
	ResultFile      = "audit.json"
	AnswersDir      = "answers/"
	ReportDir       = "report/"
)

// The version of a Publication and of its Seal, and the purpose of the seal's token.
const (
	PublicationFormat               = "a2apark-lab-publication/1"
	PublicationPurpose sign.Purpose = "a2apark-lab-publication+jws"
)

// Verifier is a second, smaller auditor, which needs only Python.
//
//go:embed verify.py
var Verifier string

// A Publication lists all that a package holds, but for itself and its signature.
type Publication struct {
	Format   string `json:"format"`
	Manifest string `json:"manifest"`
	// Program is the version of the program that made the derived files.
	Program string `json:"program"`
	// Originals are the run's files, byte for byte, and Derived those made from them; each by its hash.
	Originals map[string]string `json:"originals"`
	Derived   map[string]string `json:"derived"`
	Changes   []Change          `json:"changes"`
}

// A Change is one way in which a package differs from the run's folder.
type Change struct {
	// Path is a file, or with a final slash a folder.
	Path string `json:"path"`
	// Change is "added" or "left out".
	Change string `json:"change"`
	What   string `json:"what"`
}

// A Seal is the payload of a package's signature.
type Seal struct {
	Format      string `json:"format"`
	Publication string `json:"publication"`
}

func (a *auditor) checkPublication() {
	a.in(privateDir).expect("publication.no-private-files", len(a.folder.Names(privateDir)) == 0, "the package holds %d private files", len(a.folder.Names(privateDir)))
	at := a.in(PublicationFile)
	var p Publication
	text, err := a.folder.Read(PublicationFile, maxDocumentBytes)
	if err == nil {
		err = decode(text, &p)
	}
	if !at.expectNil("publication.signature", err) {
		a.skip(PublicationFile+" cannot be read", "publication.")
		return
	}
	at.expect("publication.signature", p.Format == PublicationFormat && p.Manifest == a.Result.Manifest, "it is of another format or another run")
	var seal Seal
	if _, err := a.signed(SignatureFile, PublicationPurpose, &seal); a.in(SignatureFile).expectNil("publication.signature", err) {
		a.in(SignatureFile).expect("publication.signature", seal == Seal{PublicationFormat, Hash(text)}, "it signs another %s", PublicationFile)
	}
	for _, listed := range []map[string]string{p.Originals, p.Derived} {
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			a.in(name).expectDigest("publication.hashes", a, listed[name])
		}
	}
	for _, name := range a.folder.Names("") {
		if name != PublicationFile && name != SignatureFile {
			a.in(name).expect("publication.unlisted", cmp.Or(p.Originals[name], p.Derived[name]) != "", "%s does not list it", PublicationFile)
		}
	}
	a.checkDerived(p)
	for _, name := range slices.Sorted(maps.Keys(a.answers)) {
		a.in(name).expectDigest("publication.answers", a, a.answers[name])
	}
	for _, name := range a.folder.Names(AnswersDir) {
		a.in(name).expect("publication.answers", a.answers[name] != "", "no log holds this answer")
	}
	a.checkAuditCopy(p.Program == version.String())
	if got, _ := a.folder.Digest(VerifierFile); got == Hash(Verifier) || p.Program == version.String() {
		a.in(VerifierFile).expect("publication.verifier", got == Hash(Verifier), "it is not this program's; read it before you run it")
	} else {
		a.skip(fmt.Sprintf("it comes from version %.60q of the program; read it before you run it", p.Program), "publication.verifier")
	}
}

func (a *auditor) checkDerived(p Publication) {
	readme, _ := a.folder.Read(ReadmeFile, maxTokenBytes) // a missing one declares nothing
	added := map[string]bool{}
	for _, change := range p.Changes {
		added[change.Path] = change.Change == "added"
		a.in(ReadmeFile).expect("publication.derived", strings.Contains(string(readme), "`"+change.Path+"`"), "it does not mention %.200q", change.Path)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Originals)) {
		a.in(name).expect("publication.derived", a.files[name] || !a.folder.Has(name), "it is listed as original, and is no file of the run")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Derived)) {
		top, _, _ := strings.Cut(name, "/")
		a.in(name).expect("publication.derived", !a.files[name], "it is evidence, and is listed as derived")
		a.in(name).expect("publication.derived", added[name] || added[top+"/"], "no declared change accounts for it")
	}
}

// checkAuditCopy compares what the publisher's audit and this one could both check.
func (a *auditor) checkAuditCopy(sameProgram bool) {
	at := a.in(ResultFile)
	var theirs Result
	text, err := a.folder.Read(ResultFile, maxDocumentBytes)
	if err == nil {
		err = decode(text, &theirs)
	}
	if !at.expectNil("publication.audit-copy", err) {
		return
	}
	facts := func(r Result) string {
		trials := slices.Clone(r.Trials)
		for i := range trials {
			trials[i].Checks, trials[i].Mismatches = 0, 0
			// The wording of a fault may change, and the first release gave no verdict and set no trial apart.
			trials[i].MeasureError = ""
			if theirs.Verdict == "" && !sameProgram {
				trials[i].Apart = ""
			}
		}
		return encode([]any{r.Manifest, trials, r.Totals, r.Earlier, r.Amendments})
	}
	got, want := facts(theirs), facts(*a.Result)
	at.expect("publication.audit-copy", got == want, "its counts or measures are not this audit's: %s", difference{got, want})
	a.settle()
	at.expect("publication.audit-copy", !a.incomplete || theirs.Verdict != Sound, "it calls the run sound, and does not say that it is incomplete")
	for _, ours := range a.checks {
		status := theirs.Check(ours.Name).Status
		shared := !strings.HasPrefix(ours.Name, "publication.") && status != NotCheckable && (status != "" || sameProgram)
		// The reader's key and root, and files that are not published, decide these.
		if shared && (ours.Status == Passed || ours.Status == Failed) && !slices.Contains([]string{"signature.signer", "signature.stamp-authority", "design.no-extras"}, ours.Name) {
			at.expect("publication.audit-copy", status == ours.Status, "it gives %s as %.20q, and here it has %s", ours.Name, status, ours.Status)
		}
	}
}
