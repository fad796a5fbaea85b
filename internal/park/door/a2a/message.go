package a2a

import (
	"slices"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/a2apark/a2apark/internal/park"
)

// maxContextID keeps short the id of a Task, which holds its context.
const maxContextID = 256

// sendParams are those of a send, in either dialect. The SDK's own types
// refuse what clients leave out, such as a part's kind, and their maps would
// hide a duplicate key or a rounded number from the check on actions.
//
// "case:ignore" also takes the snake_case names of ProtoJSON.
type sendParams struct {
	Message struct {
		ID        any    `json:"messageId,case:ignore"`
		ContextID string `json:"contextId,case:ignore"`
		TaskID    string `json:"taskId,case:ignore"`
		Parts     []part `json:"parts"`
	} `json:"message"`
	Configuration struct {
		OutputModes []string `json:"acceptedOutputModes,case:ignore"`
		Push        any      `json:"taskPushNotificationConfig,case:ignore"`
	} `json:"configuration"`
}

type part struct {
	Text string         `json:"text"`
	Data jsontext.Value `json:"data"`
	File any            `json:"file"`
	Raw  any            `json:"raw"`
	URL  any            `json:"url"`
}

func parseSendParams(params []byte) (*sendParams, error) {
	s := new(sendParams)
	if err := park.Decode(params, s); err != nil {
		return nil, err
	}
	if len(s.Message.ContextID) > maxContextID {
		return nil, park.Errorf(park.CodeBadRequest, `"contextId" is longer than the limit of %d bytes`, maxContextID)
	}
	return s, nil
}

// command returns the command in the first part that has an object or text.
func (s *sendParams) command() (command, error) {
	for _, p := range s.Message.Parts {
		if p.Data.Kind() == '{' {
			return parseCommand(p.Data)
		}
		if p.Data.Kind() == '"' && p.Text == "" {
			text, _ := jsontext.AppendUnquote(nil, p.Data) // valid, since it was decoded
			p.Text = string(text)
		}
		if text := strings.TrimSpace(strings.TrimPrefix(p.Text, "\ufeff")); text != "" {
			return parseText(text)
		}
	}
	const remedy = `send a text or data part that holds a command, such as {"skill":"list_rides"}`
	if slices.ContainsFunc(s.Message.Parts, func(p part) bool { return p.File != nil || p.Raw != nil || p.URL != nil }) {
		return command{}, errorf(sdk.ErrUnsupportedContentType, "this park reads no files; %s", remedy)
	}
	return command{}, park.Errorf(park.CodeBadRequest, `"message" has nothing usable in "parts"; %s`, remedy)
}

// retryKey returns the message's id if that is a UUID. Simple clients send one
// constant id, and two WAITs of theirs are two acts.
func (s *sendParams) retryKey() string {
	if id, _ := s.Message.ID.(string); uuid.Validate(id) == nil {
		return id
	}
	return ""
}

// wantsText tells a caller that accepts text and not JSON.
func (s *sendParams) wantsText() (wants bool) {
	for _, mode := range s.Configuration.OutputModes {
		mode = strings.ToLower(mode)
		if strings.Contains(mode, "json") || mode == "*/*" {
			return false
		}
		wants = wants || strings.HasPrefix(mode, "text")
	}
	return wants
}
