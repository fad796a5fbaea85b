// Package verify re-checks the file or the bare token of a run or a tour, offline
// and without trusting any of it. It reads no store and asks no park.
//
// The token is the claim. Its signature says who made it, its hash ties it to
// the file's trace, and a replay of that trace must give its score.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
	"github.com/a2apark/a2apark/internal/run/scorecard"
	"github.com/a2apark/a2apark/internal/run/tour"
	"github.com/a2apark/a2apark/internal/sign"
)

// MaxFileBytes is the largest file that is read.
const MaxFileBytes = run.MaxFileBytes

// A Verifier holds what its user trusts.
type Verifier struct {
	// Keys are the issuer's. Without them a file's own are used, and the report says so.
	Keys sign.KeySet
	// HowToGiveKeys ends the advice to give them, as in " with --key".
	HowToGiveKeys string
	// Secrets can verify tokens of the original A2APark.
	Secrets []string
	// Builtin rides are replayed in this process, and any other by ReplayJob.
	Builtin ride.Catalog
}

// A Status is how a check came out.
type Status string

// The statuses.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	NotChecked Status = "not checked"
)

// A Check is one question put to the evidence.
type Check struct {
	Name   string `json:"name"` // signature, trace, replay or fields; for a tour, signature, plan, runs or fields
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// A Conclusion is what the checks add up to.
type Conclusion string

// The conclusions, from best to worst.
const (
	// Verified: signed by a key that the user gave, and no check failed.
	Verified Conclusion = "verified"
	// SelfConsistent: no check failed, but the key came from the file, so anyone could have made it.
	SelfConsistent Conclusion = "self-consistent"
	// Unverified: no check failed, but there was no key.
	Unverified Conclusion = "unverified"
	// Refuted: a check failed.
	Refuted Conclusion = "failed"
)

// A Report is all that was found.
type Report struct {
	Conclusion Conclusion `json:"conclusion"`
	Checks     []Check    `json:"checks"`
	KeyID      string     `json:"keyId,omitzero"`
	// Unsigned names the fields of the file that nothing vouches for.
	Unsigned []string `json:"unsigned,omitzero"`
	// BuiltinRide says that the signed digest is that of a ride in this release.
	BuiltinRide bool                `json:"builtinRide"`
	Scorecard   scorecard.Scorecard `json:"scorecard,omitzero"`
	// A tour has these in place of Scorecard. Runs ends at the first that fails.
	Tour *tour.Scorecard `json:"tour,omitzero"`
	Runs []*Report       `json:"runs,omitzero"`
}

// conclude takes what the signature allows, unless a check has failed.
func (r *Report) conclude(atBest Conclusion) {
	r.Conclusion = atBest
	if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status == Failed }) {
		r.Conclusion = Refuted
	}
}

// Verify checks a file's text or a token. Its error means that text is neither.
func (v Verifier) Verify(ctx context.Context, text []byte) (*Report, error) {
	given, err := read(text)
	if err != nil {
		return nil, err
	}
	if given.tour != nil {
		return v.verifyTour(ctx, given)
	}
	return v.verifyRun(ctx, given), ctx.Err()
}

func (v Verifier) verifyRun(ctx context.Context, given *evidence) *Report {
	signed := given.token.Run
	report := &Report{KeyID: given.token.KeyID, Scorecard: given.token.Scorecard}
	var builtin *ride.Ride
	if i := slices.IndexFunc(v.Builtin, func(r *ride.Ride) bool { return r.Digest == signed.RideDigest }); i >= 0 {
		builtin, report.BuiltinRide = v.Builtin[i], true
	}
	signature, conclusion := v.checkSignature(given)
	replay := v.checkReplay(ctx, given, builtin)
	given.replayed = replay.Status != NotChecked
	report.Checks = []Check{signature, checkTrace(given), replay}
	if given.fields != nil {
		var fields Check
		fields, report.Unsigned = checkFields(given)
		report.Checks = append(report.Checks, fields)
	}
	report.conclude(conclusion)
	return report
}

// outcome makes a check that passed with that detail, unless there is an error.
func outcome(name string, err error, detail string) Check {
	if err != nil {
		return Check{name, Failed, err.Error()}
	}
	return Check{name, Passed, detail}
}

func (v Verifier) checkSignature(given *evidence) (Check, Conclusion) {
	const name = "signature"
	if token := given.token; token != nil && token.Classic() {
		if len(v.Secrets) == 0 {
			return Check{name, NotChecked, "a token of the original A2APark can be checked only with its secret; set " + sign.SecretVariable}, Unverified
		}
		return outcome(name, token.VerifyClassic(v.Secrets), "made with the secret that you gave"), Verified
	}
	switch token := given.signed(); {
	case v.Keys != nil:
		return outcome(name, v.Keys.Verify(token), "made by a key that you gave, "+token.KeyID), Verified
	case given.keys != nil:
		return outcome(name, given.keys.Verify(token),
			"made by the file's own key, which proves only self-consistency; give the issuer's keys"+v.HowToGiveKeys), SelfConsistent
	}
	return Check{name, NotChecked, "there is no key to check it with; give the issuer's keys" + v.HowToGiveKeys}, Unverified
}

func checkTrace(given *evidence) Check {
	const name = "trace"
	trace := given.fields["trace"]
	if trace == nil {
		return Check{name, NotChecked, "there is no trace; verify the run's evidence file for that"}
	}
	digest, err := sign.DigestJSON(trace)
	if want := given.token.Run.Evidence.TraceSHA256; err == nil && digest != want {
		err = fmt.Errorf("the trace was altered: its SHA-256 is %s, and the scorecard's is %.64s", digest, want)
	}
	return outcome(name, err, "its SHA-256 is the signed one")
}

func (v Verifier) checkReplay(ctx context.Context, given *evidence, builtin *ride.Ride) Check {
	const name = "replay"
	job := replayJob{
		Signed: given.token.Run, Source: given.source, Trace: given.fields["trace"], FinalState: given.fields["finalState"],
		Task: given.fields["task"], Opening: given.fields["opening"],
	}
	switch {
	case job.Trace == nil:
		return Check{name, NotChecked, "there is no trace to replay"}
	case job.Source != "" && !job.sourceIsSigned():
		return outcome(name, errors.New("the ride's source was altered: its digest is not the signed one, so it was not run"), "")
	case builtin != nil:
		return outcome(name, job.replay(builtin), "every step and the score come out the same, on the built-in ride")
	case job.Source == "":
		return Check{name, NotChecked, "the ride is not built in, and its source is not here; verify the run's evidence file for that"}
	}
	return outcome(name, job.confined(ctx),
		"every step and the score come out the same, on the file's own ride; that is not a built-in one, so read its rules before you trust its score")
}
