package journal

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/a2apark/a2apark/internal/sign"
)

// CheckpointPurpose is the typ of a checkpoint's JWS.
const CheckpointPurpose sign.Purpose = "a2apark-lab-checkpoint+jws"

// Kinds of checkpoint.
const (
	KindManifest  = "manifest"
	KindAmendment = "amendment"
	KindStart     = "start"
	KindEnd       = "end"
	KindClosing   = "closing"
)

// A Checkpoint is the experimenter's word for the hash of a file or of a log's head.
type Checkpoint struct {
	Format   string    `json:"format"`
	Kind     string    `json:"kind"`
	Manifest string    `json:"manifest"`
	Trial    string    `json:"trial,omitzero"`
	Attempt  int       `json:"attempt,omitzero"`
	Seq      int       `json:"seq,omitzero"`
	Head     string    `json:"head"`
	At       time.Time `json:"at"`
	Late     bool      `json:"late,omitzero"`      // written by a resume, after a kill
	Attempts []End     `json:"attempts,omitempty"` // of a closing: every attempt so far
}

// An End is the last whole record of an attempt.
type End struct {
	Trial   string `json:"trial"`
	Attempt int    `json:"attempt"`
	Seq     int    `json:"seq"`
	Head    string `json:"head"`
}

// Sign returns the content of the checkpoint's file.
func (c Checkpoint) Sign(key *sign.Key) ([]byte, error) {
	c.Format = CheckpointFormat
	payload, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	token, err := key.Sign(CheckpointPurpose, payload)
	return []byte(token), err
}

// ParseCheckpoint reads a checkpoint's file. Nothing in it is to be believed
// until a sign.KeySet has verified the token.
func ParseCheckpoint(file []byte) (*Checkpoint, *sign.Token, error) {
	token, err := sign.Parse(CheckpointPurpose, string(file))
	if err != nil {
		return nil, nil, err
	}
	checkpoint, err := Unmarshal[Checkpoint](token.Payload)
	return checkpoint, token, err
}
