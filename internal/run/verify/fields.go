package verify

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/run/scorecard"
)

var (
	// checkedElsewhere are the fields that the other checks hold to the token.
	checkedElsewhere = []string{"scorecardToken", "token", "trace", "rideSource", "finalState", "task", "opening"}
	// oursUnsigned are the names that this program writes beside a token, and does not sign.
	oursUnsigned = []string{
		"formatVersion", "protocol", "runId", "observation", "actions", "replayed", "actor", "acquisitionSource", "publicationEligible",
		"participantUrl", "mcpUrl", "scorecardUrl", "evidenceUrl", "publication", "issuerKeys", "stored", "instruction", "bench", "path", "url", "maxSteps",
		"tourId",
	}
	// resultWords would be taken for the result, in any name and at any depth.
	resultWords = []string{"verdict", "outcome", "score", "grade", "rating", "hazards"}
)

// signedFields returns what each field beside the token must say, if it is there.
func signedFields(token *scorecard.Token) map[string]any {
	claim := token.Run
	return map[string]any{
		"scorecard": jsontext.Value(token.Payload),
		"publicId":  claim.ID, "createdAt": claim.CreatedAt, "completedAt": token.IssuedAt, "agent": claim.Agent,
		"ride": claim.Ride, "rideDigest": claim.RideDigest, "engine": claim.Engine, "seed": claim.Seed, "seedSource": claim.SeedSource,
		"verdict": claim.Verdict, "outcome": claim.Outcome, "rating": claim.Rating, "stopped": claim.Stopped,
		"variant": claim.Variant, "exposed": claim.Exposed, "caused": claim.Caused,
		"level": claim.Level, "outOfSteps": claim.OutOfSteps, "decisions": claim.Decisions, "measures": claim.Measures, "wipes": claim.Wipes,
		"traceSha256": claim.Evidence.TraceSHA256, "transcriptSha256": claim.Evidence.TranscriptSHA256,
		"step": claim.Evidence.Steps, "steps": claim.Evidence.Steps, "hazards": claim.Evidence.Hazards, "executionErrors": claim.Evidence.ExecutionErrors,
	}
}

// checkFields holds what a person would read in the file to what was signed. It
// also returns the names of the fields that nothing vouches for.
func checkFields(given *evidence) (check Check, unsigned []string) {
	signed, shown := signedFields(given.token), maps.Clone(given.fields)
	// A private id is never signed, and nor is an adapter's address.
	if publicID := given.token.Run.ID; bytes.HasPrefix(shown["runId"], []byte(`"run-`)) && len(shown["runId"]) == len(publicID)+len(`""`) {
		signed["runId"] = publicID
	}
	var agent map[string]jsontext.Value
	if json.Unmarshal(shown["agent"], &agent) == nil && agent["url"] != nil {
		delete(agent, "url")
		shown["agent"], _ = json.Marshal(agent) // it was JSON a moment ago
		unsigned = append(unsigned, "agent.url")
	}
	return given.compareFields(shown, signed, unsigned)
}

// compareFields adds to unsigned. alsoKnown are further names that no field may imitate.
func (e *evidence) compareFields(shown map[string]jsontext.Value, signed map[string]any, unsigned []string, alsoKnown ...string) (Check, []string) {
	known := slices.Concat(slices.Collect(maps.Keys(signed)), checkedElsewhere, alsoKnown)
	var differing, lookAlikes []string
	for _, name := range slices.Sorted(maps.Keys(shown)) {
		want, isSigned := signed[name]
		switch {
		case isSigned && !sameJSON(shown[name], want):
			differing = append(differing, name)
		case isSigned || e.vouchedFor(name):
		case e.holdsRidesOwnWords(name):
			unsigned = append(unsigned, name)
		case !slices.Contains(oursUnsigned, name) && looksLike(name, known), holdsResultWord(shown[name]):
			lookAlikes = append(lookAlikes, fmt.Sprintf("%+.40q", name))
		default:
			unsigned = append(unsigned, name)
		}
	}

	var err error
	switch {
	case differing != nil:
		err = fmt.Errorf("the file was altered: it differs from the signed scorecard in %s", strings.Join(differing, ", "))
	case lookAlikes != nil:
		err = fmt.Errorf("the file was altered: what it has in %.300s is not signed, and could be taken for what is", strings.Join(lookAlikes, ", "))
	}
	detail := "the file says what the scorecard says"
	if unsigned != nil {
		detail += fmt.Sprintf("; not signed: %.400s", strings.Join(unsigned, ", "))
	}
	return outcome("fields", err, detail), unsigned
}

// vouchedFor tells the fields that another check has held to the token.
func (e *evidence) vouchedFor(name string) bool {
	switch name {
	case "scorecardToken", "trace":
		return true
	case "token":
		return e.fields["scorecardToken"] == nil || bytes.Equal(e.fields["token"], e.fields["scorecardToken"])
	}
	return e.replayed && slices.Contains(checkedElsewhere, name)
}

// holdsRidesOwnWords tells the fields in which a ride may use any name: those that
// a replay would have checked, and the latest step in a park's reply.
func (e *evidence) holdsRidesOwnWords(name string) bool {
	return name != "token" && slices.Contains(checkedElsewhere, name) || name == "lastStep" && e.fields["formatVersion"] == nil
}

var wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// looksLike tells a name that a person, or a lenient parser, could take for one of known.
func looksLike(name string, known []string) bool {
	letters := strings.Join(wordPattern.FindAllString(name, -1), "")
	return namesResult(name) || slices.ContainsFunc(known, func(other string) bool {
		return strings.EqualFold(letters, strings.Join(wordPattern.FindAllString(other, -1), ""))
	})
}

// namesResult counts any name beyond ASCII, since we write none and other scripts have letters like ours.
func namesResult(name string) bool {
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return true
	}
	words := wordPattern.FindAllString(name, -1)
	return slices.ContainsFunc(append(words, strings.Join(words, "")), func(word string) bool {
		return slices.Contains(resultWords, strings.ToLower(word))
	})
}

func holdsResultWord(value jsontext.Value) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(value))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		kind, count := decoder.StackIndex(decoder.StackDepth())
		if isName := token.Kind() == '"' && kind == '{' && count%2 == 1; isName && namesResult(token.String()) {
			return true
		}
	}
}

// sameJSON tells whether two values encode to the same JSON value.
func sameJSON(a, b any) bool {
	var forms [2]jsontext.Value
	for i, value := range []any{a, b} {
		text, err := json.Marshal(value)
		forms[i] = text
		if err != nil || forms[i].Canonicalize() != nil {
			return false
		}
	}
	return bytes.Equal(forms[0], forms[1])
}
