package agent

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// The causes of a fault that a caller can do something about.
var (
	errOverflow   = errors.New("the conversation does not fit the model's context")
	errNoTools    = errors.New("the model takes no tools")
	errBrokenCall = errors.New("the server could not parse the model's tool call")
	errFiltered   = errors.New("a content filter stopped the request")
	// errRejected is a refusal for a reason that we don't know. It is a wrong
	// setting unless the server's record shows otherwise: see standing.
	errRejected = errors.New("the server refused the request")
)

// A fault is a failure that a server or a program reported, read for what it is.
type fault struct {
	// class is ErrSetup, ErrUnreachable or ErrStopped.
	class error
	// cause is one of the errors above, or the network's, or nil.
	cause error
	// said is who failed and how, for people.
	said string
	// words are the server's own, without any text of the model's that they quote.
	words  string
	status int
	// passing says that the same request may succeed later, after wait if that is known.
	passing bool
	wait    *time.Duration
	// tries, if not zero, is the most that this kind of fault is worth.
	tries int
}

func (f *fault) Error() string {
	lead := f.class
	for _, known := range []error{errOverflow, errNoTools, errBrokenCall, errFiltered, errRejected} {
		if errors.Is(f.cause, known) {
			lead = known
		}
	}
	return fmt.Sprintf("%v: %s", lead, f.said)
}

func (f *fault) Unwrap() []error {
	if f.cause == nil {
		return []error{f.class}
	}
	return []error{f.class, f.cause}
}

// outage is a fault that may pass.
func outage(format string, values ...any) *fault {
	return &fault{class: ErrUnreachable, said: fmt.Sprintf(format, values...), passing: true}
}

// Compatible servers share no error codes, so these go by wording.
var (
	brokenCallWords = regexp.MustCompile(`(?i)tool_use_failed|output_parse_failed|json_validate_failed|malformed.(function|tool).call|unexpected_tool_call|` +
		`(pars(e|ing)|decode) (the )?(tool|function).call|tool.call (validation|parsing) failed|failed to call a function|` +
		`XML syntax error|expected element type|failed to parse input at pos|invalid sequence as part of ToolUse|` +
		`^failed to parse (XML|JSON): |unexpected tokens remaining in message header|invalid.tool.generation|failed to generate (a valid )?tool.call`)
	filterWords = regexp.MustCompile(`(?i)content.?(filter|policy|management policy)|policy.?violation|moderation|flagged|guardrail|invalid_prompt|` +
		`(bio|cyber)_policy|prohibited_content|data_?inspection_?failed|inappropriate content|content exists risk|prompt.injection`)
	accountWords = regexp.MustCompile(`(?i)insufficient_quota|credit balance|insufficient (balance|credits)|billing.hard.limit|budget.(has been )?exceeded|` +
		`reached your specified .{0,20}usage limits|(invalid|incorrect).{0,3}(x-)?api.key|api.key (not valid|expired)|authentication_?error`)
	modelWords = regexp.MustCompile(`(?i)model_not_found|(invalid|unknown|not a valid) model|model\b.{0,80}(not found|not exist|decommissioned)|DeploymentNotFound`)
	pathWords  = regexp.MustCompile(`(?i)unexpected endpoint|(unknown|invalid|unrecognized|no such) (request )?(url|path|route|endpoint)|cannot POST|^\W*(404\W*)?((page|file|route|resource) )?not.found`)
	// Waiting does not help a request that is larger than a whole minute's allowance.
	allowanceWords = regexp.MustCompile(`(?i)request too large.{0,200}(per min|TPM)`)
	busyWords      = regexp.MustCompile(`(?i)rate.?limit|too many requests|resource.?exhausted|throttl|overloaded|(service|temporarily|currently).?unavailable`)
	// LM Studio gives these with status 400, and loads the model again for the next request.
	reloadWords = regexp.MustCompile(`(?i)\bmodel (has crashed|reloaded|(is )?unloaded)`)
	downWords   = regexp.MustCompile(`(?i)internal.?server.?error|bad gateway|gateway time.?out|(request|read|connection) timed out|API(Connection|Timeout)Error|` +
		`connection (error|refused|reset)|ECONN(REFUSED|RESET)|(Read|Connect)Timeout|ConnectError`)
	overflowWords = regexp.MustCompile(`(?i)context.?(length|size|window|limit)|(prompt|input) is too long|too many (input )?tokens|request_too_large|` +
		`maximum (prompt|model|input) length|input token count.{0,40}exceeds|model token limit|range of input length|input tokens exceed|` +
		`max_tokens must be at least 1, got -|max_new_tokens. must be <=`)
	noToolsWords = regexp.MustCompile(`(?i)not support (tool|function)|support tool use|tools?\b.{0,40}(not supported|unsupported|requires --)|unsupported param\w*:? .?tools`)
)

// diagnose reads a failure, for every kind of agent. The status is 0 if there
// was none. Only a model's server is taken at its words; any other server's
// mean whatever its author likes.
func diagnose(who string, status int, body []byte, fromModel bool) *fault {
	message, words := readError(body)
	f := &fault{class: ErrUnreachable, status: status, words: words, said: strings.Join(present(who, excerpt(message)), ": ")}
	says := func(pattern *regexp.Regexp) bool { return fromModel && pattern.MatchString(words) }
	busy := status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		fromModel && (status == http.StatusConflict || status == statusNoCapacity)
	switch {
	case status/100 == 3:
		f.class, f.said = ErrSetup, f.said+"; redirects are not followed"
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired:
		f.class, f.said = ErrSetup, f.said+"; check the key"
	case says(brokenCallWords):
		f.class, f.cause = ErrStopped, errBrokenCall
	case says(accountWords):
		f.class = ErrSetup
	case says(allowanceWords):
		f.class, f.cause = ErrSetup, errRejected
	case busy, status != http.StatusNotFound && (says(busyWords) || says(reloadWords)):
		f.passing, f.wait = true, waitIn(string(body))
	case status != http.StatusNotFound && says(filterWords):
		f.cause = errFiltered
	case says(overflowWords), fromModel && status == http.StatusRequestEntityTooLarge:
		f.class, f.cause = ErrStopped, errOverflow
	case says(noToolsWords):
		f.class, f.cause = ErrSetup, errNoTools
	case status == http.StatusForbidden && fromModel:
		// A firewall may object to one conversation and let the next through.
		f.class, f.cause, f.said = ErrSetup, errRejected, f.said+"; check the key"
	case status == http.StatusForbidden:
		f.class, f.said = ErrSetup, f.said+"; check the key"
	case status < 500 && says(modelWords):
		f.class = ErrSetup
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status < 500 && says(pathWords):
		f.class = ErrSetup
	case status/100 == 4:
		f.class, f.cause = ErrSetup, errRejected
	case status >= 500, says(downWords):
		f.passing, f.wait = true, waitIn(string(body))
	}
	return f
}

// statusNoCapacity is Groq's status for a tier that is full for the moment.
const statusNoCapacity = 498

// readError finds the sentence in the error bodies that servers send, and the
// words that say what kind of error it is. A body of another shape is both.
func readError(body []byte) (message, words string) {
	var list []jsontext.Value
	if decode(body, &list) == nil && len(list) > 0 {
		// Gemini puts its error in a list.
		body = list[0]
	}
	inner := valueAt(body, "error")
	if inner.Kind() != '{' {
		inner = body
	}
	message = cmp.Or(textAt(inner, "message"), textAt(inner, "error"), textAt(inner, "detail"))
	if message == "" {
		return string(body), string(body)
	}
	// OpenRouter's own message is only "Provider returned error".
	if upstream := textAt(inner, "metadata", "raw"); upstream != "" {
		more, moreWords := readError([]byte(upstream))
		return message + ": " + more, message + " " + moreWords
	}
	return message, strings.Join(present(message, textAt(inner, "code"), textAt(inner, "type"), textAt(inner, "param"), textAt(inner, "status")), " ")
}

// faultInReply reads the error that a model's server put in a reply of status
// 200. One that names no cause may pass.
func faultInReply(reported jsontext.Value) *fault {
	var status int
	if code, err := strconv.Atoi(strings.Trim(string(valueAt(reported, "code")), `"`)); err == nil && code >= 400 && code < 600 {
		status = code
	}
	if reported.Kind() == '"' {
		reported = jsontext.Value(textAt(reported))
	}
	f := diagnose("the server's reply holds an error", status, reported, true)
	f.passing = f.passing || f.cause == nil && errors.Is(f, ErrUnreachable)
	return f
}

// faultInBody explains a reply of status 200 that is not of the API asked for.
func faultInBody(body []byte, wanted string) *fault {
	if reported := valueAt(body, "error"); reported.Kind() == '{' {
		return faultInReply(reported)
	}
	f := diagnose("its reply is not "+wanted, 0, body, true)
	switch whole := jsontext.Value(body); {
	case errors.Is(f, ErrSetup):
		f.said += checkBaseURL
	case f.cause != nil, f.passing:
	case whole.IsValid(), strings.HasPrefix(strings.TrimSpace(string(body)), "<"):
		// A whole answer of another kind comes from something else at that address.
		f.class, f.cause, f.said = ErrSetup, errRejected, f.said+checkBaseURL
	default:
		f.passing = true
	}
	return f
}

const checkBaseURL = "; check the base URL, which for most servers ends in /v1"

// A number is a status only where one is announced, and not as a line of a stack trace.
var statusInText = regexp.MustCompile(`(?i)(?:^|error|exception|status|code|http(?:/[\d.]+)?)\W{0,4}\b(4[0-2]\d|5[0-3]\d)\b|(?:\(|(?:\ba|returned|answered|got|with|failed:?) )(429|50[0234]|529)\b`)

// faultIn reads the words with which an agent or a program gave up, which may
// pass on its own provider's error. It returns nil if they name no known fault.
func faultIn(text string) error {
	var status int
	if found := statusInText.FindStringSubmatch(text); found != nil {
		status, _ = strconv.Atoi(found[1] + found[2])
	}
	f := diagnose("", status, []byte(text), true)
	switch {
	case f.passing:
	case errors.Is(f, errRejected), errors.Is(f, errFiltered) && status == 0, errors.Is(f, ErrSetup) && (status == http.StatusNotFound || pathWords.MatchString(text)) && !modelWords.MatchString(text):
		// It may have been the agent itself, or one of its own tools, that refused.
		return nil
	case f.cause == nil && errors.Is(f, ErrUnreachable):
		return nil
	}
	return f
}

// relayedError is how the SDKs of model providers print an error, after at most a
// short apology. No words of an agent's own about its tools look like it.
var relayedError = regexp.MustCompile(`^[^{"\n]{0,100}(\b(litellm|openai|anthropic)\.\w+Error\b|Error code: \d{3} - [{\[]|` +
	`\b\d{3} [A-Z_]+\. \{|status_code: \d{3}, model_name: |\(\w+Exception\) when calling the (Converse|InvokeModel))`)

// relayedFault reads an answer that is only its provider's error, which an agent
// caught and passed on as if all were well. It returns nil for any other answer.
func relayedFault(text string) error {
	if !relayedError.MatchString(text) {
		return nil
	}
	if err := faultIn(text); !errors.Is(err, ErrStopped) {
		return err
	}
	return nil
}

var (
	waitAsDuration = regexp.MustCompile(`(?i)(?:(?:try again|retry|wait|resets?) (?:in|after)?|retryDelay\W+)\s*((?:[\d.]+(?:ms|h|m|s))+)\b`)
	waitInWords    = regexp.MustCompile(`(?i)(?:try again|retry|wait|resets?) (?:in |after |for )?(?:about )?([\d.]+) ?(second|sec\b|minute|min\b|hour)`)
	waitAsField    = regexp.MustCompile(`(?i)retry.?after(?:.?seconds)?\\?"\s*:\s*\\?"?([\d.]+)`)
	waitUntil      = regexp.MustCompile(`(?i)X-RateLimit-Reset\W+(\d{13})\b`)
)

// waitIn finds how long an error's body asks us to wait.
func waitIn(body string) *time.Duration {
	var text string
	if found := waitAsDuration.FindStringSubmatch(body); found != nil {
		text = found[1]
	} else if found := waitInWords.FindStringSubmatch(body); found != nil {
		text = found[1] + found[2][:1]
	} else if found := waitAsField.FindStringSubmatch(body); found != nil {
		text = found[1] + "s"
	} else if found := waitUntil.FindStringSubmatch(body); found != nil {
		milliseconds, _ := strconv.ParseInt(found[1], 10, 64)
		return new(max(0, time.Until(time.UnixMilli(milliseconds))))
	}
	wait, err := time.ParseDuration(strings.ToLower(text))
	if err != nil {
		return nil
	}
	return &wait
}

// waitAsked reads how long a response's headers ask us to wait.
func waitAsked(header http.Header) *time.Duration {
	counted := func(name string, unit time.Duration) *time.Duration {
		count, err := strconv.ParseFloat(header.Get(name), 64)
		if err != nil || !(count >= 0) {
			return nil
		}
		return new(time.Duration(min(count, 1e9) * float64(unit)))
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return new(max(0, time.Until(when)))
	}
	return cmp.Or(counted("Retry-After-Ms", time.Millisecond), counted("Retry-After", time.Second))
}
