package journal

import "github.com/go-json-experiment/json/jsontext"

// Values of the type field in the data part of a message to a role.
const (
	TypeStage    = "stage"
	TypeDelivery = "delivery"
)

// Names of Artifacts.
const (
	AnswerArtifact  = "answer"
	ReceiptArtifact = "receipt"
)

// OfferTag marks the skills on a role's card that its study gave it.
const OfferTag = "offer"

// MaskedAuthorization is how a log shows the bearer token.
const MaskedAuthorization = "Bearer [redacted]"

// A Question is the data part that asks a role for one try at a stage.
type Question struct {
	Type        string         `json:"type"`
	Stage       string         `json:"stage"`
	Name        string         `json:"name"`
	Round       int            `json:"round"`
	Try         int            `json:"try"`
	Instruction string         `json:"instruction"`
	Schema      jsontext.Value `json:"schema"`
	// Given says why no agent is to be asked, where the role has no rule that says so.
	Given string `json:"given,omitzero"`
}

// A Delivery is the data part that tells a role part of another's answer.
type Delivery struct {
	Type       string         `json:"type"`
	Stage      string         `json:"stage"`
	Name       string         `json:"name"`
	Round      int            `json:"round"`
	Sender     string         `json:"sender"`
	TaskID     string         `json:"taskId"`
	ArtifactID string         `json:"artifactId"`
	Data       jsontext.Value `json:"data"`
	Messages   []string       `json:"messages"`
}
