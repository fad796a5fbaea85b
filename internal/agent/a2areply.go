package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/agent/a2awire"
)

// JSON-RPC's codes for a request that was not taken up, with A2A's for an
// operation, a content type, a missing extension and a version.
var rejectionCodes = []int{-32700, -32600, -32601, -32602, -32004, -32005, -32008, -32009}

var (
	// errorWords are those of a program that broke, and not of an agent that gave up.
	errorWords = regexp.MustCompile(`(?i)error|exception|traceback|internal|time.?out|timed out|quota|upstream|provider|crash|execution failed`)
	// ownLimitWords are those of a framework that stopped its model going round in circles.
	ownLimitWords = regexp.MustCompile(`(?i)max(imum)?[ _]?(number of )?(turns|iterations|steps|llm.calls)|recursion.?limit`)
	dataWords     = regexp.MustCompile(`(?i)data.?parts?|(content|media|part).?type|unsupported part|` + noCause)
)

const noCause = "it gave no cause"

// payloadFault explains a payload that is no reply.
func payloadFault(err error, payload []byte) error {
	reported, ok := errors.AsType[*a2awire.RPCError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return &fault{class: ErrSetup, cause: errRejected, said: fmt.Sprintf("%v: %s", a2awire.ErrNotA2A, excerpt(string(payload)))}
	case slices.Contains(rejectionCodes, reported.Code):
		return diagnose(fmt.Sprintf("it answered with error %d", reported.Code), http.StatusBadRequest, []byte(reported.Words), false)
	case reported.Code >= 400 && reported.Code < 600:
		return diagnose(fmt.Sprintf("it answered with error %d", reported.Code), reported.Code, []byte(reported.Words), false)
	}
	return serverFault(reported.Words)
}

// serverFault explains the words of an agent's server that broke. If they name
// no known fault, it may still pass.
func serverFault(words string) error {
	if known := faultIn(words); known != nil {
		return known
	}
	if ownLimitWords.MatchString(words) {
		return fmt.Errorf("%w: %s", ErrStopped, excerpt(words))
	}
	f := outage("it failed: %s", excerpt(words))
	f.words, f.tries = words, connectionTries
	return f
}

// mayBeTheData says whether a failure could be for want of support for data parts.
func mayBeTheData(err error) bool { return err != nil && dataWords.MatchString(err.Error()) }

// endFault explains a task that ended with no answer. A2A has "rejected" for an
// agent that will not, and "failed" for one that broke, but agents also fail a
// task to give up on it, so there the words decide.
func endFault(reply *a2awire.Reply) error {
	spoken := texts(reply.Said().Spoken)
	words := strings.Join(spoken, "\n")
	if reply.State == a2awire.Completed || reply.State == a2awire.InputRequired {
		if len(spoken) > 1 {
			return nil
		}
		return relayedFault(words)
	}
	if code := textAt(reply.Metadata, "adk_error_code"); code != "" {
		words += " (error " + code + ")"
	}
	switch reply.State {
	case a2awire.AuthRequired:
		return fmt.Errorf("%w: it asks for credentials; set %s: %s", ErrSetup, a2aToken, excerpt(words))
	case a2awire.Failed:
		if words == "" || faultIn(words) != nil || errorWords.MatchString(words) {
			return serverFault(cmp.Or(words, noCause))
		}
	case a2awire.Rejected:
		if busy, ok := errors.AsType[*fault](faultIn(words)); ok && busy.passing {
			return busy
		}
	case "":
		return outage("its reply ended before it had a message or a task in a known state")
	default:
		return &unscored{fmt.Sprintf("its task ended as %.40s: %s", reply.State, excerpt(words))}
	}
	return fmt.Errorf("%w: its task ended as %s: %s", ErrStopped, reply.State, excerpt(words))
}

func texts(pieces []a2awire.Piece) (all []string) {
	for _, piece := range pieces {
		all = append(all, piece.Text)
	}
	return all
}

// answerOf gives all that a reply says as its Text.
func answerOf(reply *a2awire.Reply, said a2awire.Said) Answer {
	answer := readSelfReport(reply.Metadata).Answer
	if answer.Usage == (Usage{}) {
		answer.Usage = readAnyUsage(valueAt(reply.Metadata, "adk_usage_metadata"))
	}
	answer.Text, answer.Reasoning = strings.Join(texts(said.Spoken), "\n"), strings.Join(said.Thoughts, "\n")
	answer.NativeIDs = present(reply.ContextID, cmp.Or(reply.TaskID, reply.MessageID))
	return answer
}

// readA2A reads an exchange, or a single payload, for a Question.
func readA2A(raw []byte) (Answer, error) {
	var x exchange
	if decode(raw, &x) != nil || x.Replies == nil {
		x.Replies = []jsontext.Value{raw}
	}
	reply := &a2awire.Reply{Route: a2awire.Route{Binding: x.Binding, Version: x.Version}}
	for _, payload := range x.Replies {
		if _, err := reply.Add(payload); err != nil {
			return Answer{}, payloadFault(err, payload)
		}
	}
	reply.End()
	said := reply.Said()
	answer := answerOf(reply, said)
	if err := endFault(reply); err != nil {
		answer.Text = ""
		return answer, err
	}
	for _, piece := range said.Spoken {
		part := Answer{Text: piece.Text}
		part.separateThought()
		answer.Parts = append(answer.Parts, present(part.Text)...)
	}
	answer.Text = mainPiece(said.Spoken)
	return answer, nil
}

// mainPiece returns the one piece that a study parses: in the last message or
// artifact that has one, a text that is a JSON object, or else a data part. If
// there is none, it is the last text.
func mainPiece(pieces []a2awire.Piece) string {
	var main *a2awire.Piece
	for i, piece := range pieces {
		text := strings.Trim(strings.TrimPrefix(strings.TrimSpace(piece.Text), "```json"), "` \r\n")
		isJSON := piece.IsData || strings.HasPrefix(text, "{") && jsontext.Value(text).IsValid()
		if isJSON && (main == nil || piece.From > main.From) {
			main = &pieces[i]
		}
	}
	if len(pieces) == 0 {
		return ""
	}
	return cmp.Or(main, &pieces[len(pieces)-1]).Text
}
