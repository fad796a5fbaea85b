package audit

import (
	"fmt"
	"time"

	"github.com/a2apark/a2apark/internal/sign"
)

const (
	checkpointFormat               = "a2apark-lab-checkpoint/1"
	checkpointPurpose sign.Purpose = "a2apark-lab-checkpoint+jws"
)

// A checkpoint is what a signed token must say.
type checkpoint struct {
	Format   string    `json:"format"`
	Kind     string    `json:"kind"`
	Manifest string    `json:"manifest"`
	Trial    string    `json:"trial,omitzero"`
	Attempt  int       `json:"attempt,omitzero"`
	Seq      int       `json:"seq,omitzero"`
	Head     string    `json:"head"`
	Late     bool      `json:"late,omitzero"`
	At       time.Time `json:"at,omitzero"`
	// Attempts is what a closing lists.
	Attempts []ending `json:"attempts,omitempty"`
}

// checkSigner finds the run's key, checks the manifest's checkpoint and returns its stamp's time.
func (a *auditor) checkSigner() time.Time {
	id := a.Manifest.KeyID
	text, err := a.read(keysFile, maxTokenBytes)
	var published sign.KeySet
	if err == nil {
		published, err = sign.ParseKeySet(text)
	}
	if err == nil && published[id] == nil {
		err = fmt.Errorf("it lacks the manifest's key %.64q", id)
	}
	a.in(keysFile).expectNil("signature.valid", err)
	// An id is its key's thumbprint, so either set gives the same key for it.
	a.keys = sign.KeySet{}
	for _, set := range []sign.KeySet{published, a.options.Keys} {
		if set[id] != nil {
			a.keys[id] = set[id]
		}
	}
	if a.options.Keys == nil {
		a.skip("no --key was given, and a key from the folder itself proves only self-consistency", "signature.signer")
	} else {
		a.in(manifestFile).expect("signature.signer", a.options.Keys[id] != nil, "the run's key %.64q is not among those given", id)
	}
	if a.roots == nil && a.Manifest.Stamped {
		a.skip("no --tsa-root was given", "signature.stamp-authority", "signature.stamp-order")
	} else if a.roots != nil && !a.Manifest.Stamped {
		a.in(manifestFile).expect("signature.stamp-authority", false, "a root was given, but the run has no stamps")
	}
	a.Result.StampedAt = a.checkCheckpoint("manifest", &checkpoint{Kind: "manifest", Head: a.Result.Manifest})
	return a.Result.StampedAt
}

// signed returns the token in a file and its payload, if the run's key signed it for purpose.
func (a *auditor) signed(name string, purpose sign.Purpose, payload any) ([]byte, error) {
	if !a.folder.Has(name) {
		return nil, errMissing
	}
	text, err := a.folder.Read(name, maxLineBytes)
	if err != nil {
		return nil, err
	}
	token, err := sign.Parse(purpose, string(text))
	if err == nil {
		err = a.keys.Verify(token)
	}
	if err == nil {
		err = decode(token.Payload, payload)
	}
	return text, err
}

// checkCheckpoint compares stem.jws with want, and checks stem.tsr. The fields
// that only the token can give are copied into want. It returns the stamp's time if the reader's root vouches for
// it, and otherwise the zero time.
func (a *auditor) checkCheckpoint(stem string, want *checkpoint) time.Time {
	at := a.in(stem + ".jws")
	a.claim(at.file)
	var got checkpoint
	token, err := a.signed(at.file, checkpointPurpose, &got)
	if at.expectNil("signature.valid", err) {
		want.Format, want.Manifest, want.Late, want.Attempts = checkpointFormat, a.Result.Manifest, got.Late, got.Attempts
		want.At = got.At
		says, due := encode(got), encode(want)
		at.expect("signature.heads", says == due, "it vouches for something else: %s", difference{says, due})
		if got.Late {
			a.notes["Attempts whose end was signed only at a later resume"]++
		}
	} else {
		a.skip("a checkpoint is missing or not to be believed", "signature.heads")
	}
	if !a.Manifest.Stamped {
		return time.Time{}
	}
	at = a.in(stem + ".tsr")
	response, err := a.read(at.file, maxTokenBytes)
	if err == nil {
		_, err = readStamp(response, token, nil)
	}
	if at.expectNil("signature.stamps", err) && a.roots != nil {
		if when, err := readStamp(response, token, a.roots); at.expectNil("signature.stamp-authority", err) {
			return when.UTC()
		}
	}
	a.skip("a stamp is missing or not to be believed", "signature.stamp-authority", "signature.stamp-order")
	return time.Time{}
}
