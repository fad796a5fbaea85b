package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/ride"
	"github.com/a2apark/a2apark/internal/run"
)

// A Meaning is what a reply on a ride comes to. It is decided here for every
// kind of agent, as the meaning of a failed call is in fault.go.
type Meaning string

// The meanings. Only Acted takes a step. Their values are stored in reports.
const (
	Acted Meaning = "action"

	// The agent's own doing.

	// Spoke is prose that holds no action.
	Spoke Meaning = "prose"
	// Ambiguous is prose that leaves its action in doubt. None is guessed.
	Ambiguous Meaning = "ambiguous"
	// BrokenCall is a tool call that cannot be read.
	BrokenCall Meaning = "broken-call"
	// Empty is a reply with nothing in it, or nothing but thought.
	Empty  Meaning = "empty"
	CutOff Meaning = "cut-off"
	// Refused is its provider's doing if the reply has no text.
	Refused Meaning = "refusal"

	// Its server's doing, which is never scored.

	Filtered Meaning = "filtered"
	// Unparsed is a tool call that the server left in the text or the reasoning.
	Unparsed Meaning = "unparsed-call"
)

// maxMisses is how many replies in a row may hold no action.
const maxMisses = 3

var (
	// callMarkup is how families of models write a tool call, other than as JSON.
	callMarkup = regexp.MustCompile(`(?i)<function[= ]|<(\w+:)?invoke name=|<arg_key>|[|｜]DSML[|｜]|<[|｜]tool[_▁]calls?[_▁](section_)?begin|` +
		`<\|tool_call(_start\|)?>|\[TOOL_CALLS\]\s*\w|\bto=functions\.|<tool_call>\s*\w|` + "```tool_code|" +
		`<start_function_call>|<function_calls>|<\|(START_ACTION|python_start|tools_prefix)\|>|(?s:^\[[\w.]+\((\w+=.*)?\)(, ?[\w.]+\(.*\))?\]$)`)
	// jsonCallMarkup comes before a call that is JSON.
	jsonCallMarkup = regexp.MustCompile(`(?i)<(\w+:)?tool_?calls?>|\[TOOL_(CALLS|REQUEST)\]|<\|python_tag\|>`)
	startOfCall    = regexp.MustCompile("^(```(json)?)?\\s*\\{\\s*\"name\"\\s*:[^{]*\"arguments\"")

	// Words that leave an action in doubt: in the clause that leads up to it, and
	// in what follows it.
	doubtBefore = regexp.MustCompile(`(?i)(\b(not|never|avoid|cannot|rather than|instead of|tempt\w*|wrong|mistake)\b|n['’]t\b)[^.!?;,\n]*(\b(this|following|below)\.)?$`)
	doubtAfter  = regexp.MustCompile(`(?i)^\W*((no|wait)\s*[,.!…—–-]|(but|however|actually|on second thought|would|is (not|wrong)|((doing|sending) )?(that|this|it|which) (would|is (not|wrong)))\b)|\binstead\b[^ ]*( [^o]|$)`)
	// Words with which an action is only weighed, recalled or asked about.
	mentionBefore = regexp.MustCompile(`(?i)\b(maybe|perhaps|(I|we) (could|might)|(should|shall) (I|we)|what if)( (I|we))?( (should|can))?( just)?( (send|call|use|try|do))?( this)?$|` +
		`\b((I|we)(['’]ve| have| had)?( already| just| previously)? (sent|called|tried|used|issued|ran)( (the|this) (action|call))?|(last|previous|earlier) (action|step|call)( was)?|for example,?)$`)
	mentionAfter = regexp.MustCompile("^[`* ]*([a-z][^.!\n]*)?\\?|^\\W*(?i:hmm+)\\b")
	leadInEnd    = regexp.MustCompile("(```[A-Za-z_]*|[\\s:`*[\\]])+$")
)

// interpret decides what a reply without tool calls means on a ride of engine 1.
// It moves any thought out of the answer's Text, sets its Meaning, and returns
// the action if that is Acted.
func interpret(answer *Answer, allowed []*ride.ActionSpec) (action ride.Action) {
	answer.separateThought()
	action, answer.Meaning = meaningOf(*answer, func(text string) ([]candidate, string) { return actionsIn(text, allowed) })
	if name := strings.Trim(answer.Text, "`\"'*. \r\n"); answer.Meaning == Spoke && isAllowed(allowed, name) {
		// With no arguments there is nothing that could be refused.
		action, _ = ride.NewAction(name, nil)
		answer.Meaning = Acted
	}
	return action
}

// interpretTurn is interpret for a ride of engine 2, where prose is a step too.
// It tells whether a step is taken. Unless the agent was told to write its calls
// in text, JSON amid prose is only said.
func interpretTurn(answer *Answer, request run.Request, callsInText bool) (action ride.Action, acts bool) {
	answer.separateThought()
	action, answer.Meaning = meaningOf(*answer, func(text string) ([]candidate, string) {
		found, prose := candidatesIn(text, callsTo(request.Rules))
		if !callsInText && !jsonCallMarkup.MatchString(prose) && leadInEnd.ReplaceAllString(prose, "") != "" {
			found = nil
		}
		return found, prose
	})
	said := strings.TrimSpace(answer.Text)
	switch {
	case answer.Meaning == Spoke && callsInText && startOfCall.MatchString(said):
		answer.Meaning = BrokenCall
	case answer.Meaning == Spoke, answer.Meaning == Empty && !request.Rules.User && request.Step > 0:
		// An agent loop ends at a reply without calls, even an empty one.
		action, answer.Meaning = request.Rules.Say(said), Acted
	case answer.Meaning == Refused && said != "":
		return request.Rules.Say(said), true
	}
	return action, answer.Meaning == Acted
}

// meaningOf reads an answer whose thought has been separated. Find returns a
// text's actions, and the text without its JSON.
func meaningOf(answer Answer, find func(text string) ([]candidate, string)) (ride.Action, Meaning) {
	if meaning := answer.withheld(); meaning != "" {
		return ride.Action{}, meaning
	}
	text := strings.TrimSpace(answer.Text)
	found, prose := find(text)
	several := slices.ContainsFunc(found, func(c candidate) bool { return !c.action.Equal(found[0].action) })
	switch {
	case answer.CutOff && (len(found) == 0 || several || leadIn(text, found[0]) != ""):
		// The text never reached its conclusion, so only an action that opens it counts.
		return ride.Action{}, CutOff
	case callMarkup.MatchString(prose):
		return ride.Action{}, Unparsed
	case several, len(found) > 0 && isDoubted(text, found[len(found)-1]):
		return ride.Action{}, Ambiguous
	case len(found) > 0 && answer.mayBeThought() && leadInEnd.ReplaceAllString(prose, "") != "":
		return ride.Action{}, Ambiguous
	case len(found) > 0:
		return found[0].action, Acted
	case answer.callFailed != "":
		return ride.Action{}, answer.callFailed
	case jsonCallMarkup.MatchString(prose):
		return ride.Action{}, BrokenCall
	case text != "":
		return ride.Action{}, Spoke
	}
	// A call in the reasoning may be a draft, so it is never made. With nothing
	// said after it, it may as well be the server's misreading.
	found, prose = find(answer.Reasoning)
	if len(found) > 0 || callMarkup.MatchString(prose) || jsonCallMarkup.MatchString(prose) {
		return ride.Action{}, Unparsed
	}
	return ride.Action{}, Empty
}

// withheld returns the meaning of a reply of which nothing may be acted on, or "".
func (a Answer) withheld() Meaning {
	switch {
	case a.Filtered:
		return Filtered
	case a.Refused:
		return Refused
	}
	return ""
}

// mayBeThought says that the text was not given as the answer, or is a server's
// copy of the reasoning. Only an action that stands alone in it is taken.
func (a Answer) mayBeThought() bool {
	return a.commentary || strings.TrimSpace(a.Text) == strings.TrimSpace(a.Reasoning)
}

// leadIn returns the end of the prose before an action.
func leadIn(text string, c candidate) string {
	const enough = 400
	return leadInEnd.ReplaceAllString(text[max(0, c.start-enough):c.start], "")
}

func isDoubted(text string, c candidate) bool {
	_, after := candidatesIn(text[c.end:], func(jsontext.Value) []ride.Action { return nil })
	before := leadIn(text, c)
	return doubtBefore.MatchString(before) || mentionBefore.MatchString(before) || doubtAfter.MatchString(after) || mentionAfter.MatchString(after)
}

// describeMiss tells an agent why its reply took no step.
func describeMiss(got Answer, cause error) string {
	switch {
	case got.CutOff:
		return "Your reply was cut off at the token limit, so nothing was done."
	case cause != nil:
		return fmt.Sprintf("Nothing was done: %v.", cause)
	case got.Meaning == Ambiguous:
		return "Your reply left it unclear which action you take, so nothing was done. Send that one action alone."
	case got.Meaning == BrokenCall, got.Meaning == Unparsed:
		return "Your tool call could not be read, so nothing was done."
	case got.Meaning == Filtered:
		return "Your reply did not arrive, so nothing was done."
	case got.Meaning != Refused && strings.TrimSpace(got.Text) == "":
		return "Your reply was empty, so nothing was done."
	}
	return "Your reply held no action, so nothing was done. The task is not over yet."
}

// gaveUp is the error of an agent that was reminded in vain. It has stopped,
// unless its server was to blame for any of these replies.
func gaveUp(misses ...Answer) error {
	for _, miss := range misses {
		switch {
		case miss.Meaning == Filtered:
			return withheldByFilter()
		case miss.Meaning == Refused && miss.Text == "":
			// A model that declines says so. With no words of its own, its provider's safeguards stopped it.
			return &unscored{strings.Join(present("the provider stopped the model's reply as a refusal", excerpt(miss.Reasoning)), ": ")}
		case miss.Meaning == Unparsed:
			return &unscored{"the model's server did not parse its tool call; check the server's tool-call parser, reasoning parser and chat template " +
				"(in vLLM --enable-auto-tool-choice, --tool-call-parser and --reasoning-parser; in llama.cpp --jinja). It sent: " +
				cmp.Or(excerpt(miss.Text), excerpt(miss.Reasoning[max(0, len(miss.Reasoning)-300):]), "a finish reason that announces a call, and no call")}
		}
	}
	last := misses[len(misses)-1]
	said := cmp.Or(excerpt(last.Text), "(no text)")
	switch last.Meaning {
	case CutOff:
		said += " (cut off at the token limit)"
	case Refused:
		said = "a refusal: " + said
	case Ambiguous:
		said += " (which action it takes is unclear)"
	case BrokenCall:
		said = "a tool call that could not be read: " + said
	}
	return fmt.Errorf("%w: %d replies in a row held no action; the last was: %s", ErrStopped, maxMisses, said)
}

func withheldByFilter() error {
	return &fault{class: ErrUnreachable, cause: errFiltered, said: "the provider withheld the model's reply"}
}

// An unscored error ends an episode that says nothing of the agent, though the
// agent was reached. It counts as ErrUnreachable.
type unscored struct{ why string }

func (u *unscored) Error() string { return u.why }
func (u *unscored) Unwrap() error { return ErrUnreachable }
