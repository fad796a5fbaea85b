// Package journal owns the formats of a lab run's folder, as docs/reference/lab-records.md
// describes them: the manifest, the logs and their records, amendments,
// checkpoints and stamps. It reads and writes them, and judges none.
//
// The controller and the auditor share this package, so it must not route a
// delivery, parse an agent's text or build a prompt.
package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strings"
)

// Names in a run's folder. Every path here is relative to it, with forward slashes.
const (
	ManifestFile  = "manifest.json"
	KeysFile      = "jwks.json"
	StudyFile     = "study.star"
	PlansDir      = "plans"
	PastsDir      = "pasts"
	AmendmentsDir = "amendments"
	ClosingsDir   = "closings"
	TrialsDir     = "trials"
	PrivateDir    = "private"
	SetupFile     = PrivateDir + "/setup.json"
	CallsDir      = PrivateDir + "/calls"
)

// Names in an attempt's folder.
const (
	LogName   = "events.jsonl"
	StartName = "start.jws"
	EndName   = "end.jws"
)

// PlanFile returns the path of a trial's plan.
func PlanFile(trial string) string { return PlansDir + "/" + trial + ".json" }

// PastFile returns the path of what a fork's trial shares with its parent.
func PastFile(trial string) string { return PastsDir + "/" + trial + ".json" }

// AmendmentFile returns the path of an amendment, counted from 1.
func AmendmentFile(number int) string { return fmt.Sprintf("%s/%03d.json", AmendmentsDir, number) }

// ClosingFile returns the path of a closing checkpoint, counted from 1.
func ClosingFile(number int) string { return fmt.Sprintf("%s/%03d.jws", ClosingsDir, number) }

// AttemptDir returns the folder of an attempt, counted from 1.
func AttemptDir(trial string, attempt int) string {
	return fmt.Sprintf("%s/%s/attempt-%03d", TrialsDir, trial, attempt)
}

// LogFile returns the path of an attempt's log.
func LogFile(trial string, attempt int) string { return AttemptDir(trial, attempt) + "/" + LogName }

// CallFile returns the path of a provider's raw output.
func CallFile(invocation string) string { return CallsDir + "/" + invocation + ".json" }

// CheckpointOf returns the path of the checkpoint over the manifest or an amendment.
func CheckpointOf(file string) string { return strings.TrimSuffix(file, path.Ext(file)) + ".jws" }

// StampOf returns the path of a checkpoint's stamp.
func StampOf(checkpoint string) string { return strings.TrimSuffix(checkpoint, ".jws") + ".tsr" }

// Hash returns the hex SHA-256 of data.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
