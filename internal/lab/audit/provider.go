package audit

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/agent"
	"github.com/a2apark/a2apark/internal/lab/reading"
	"github.com/a2apark/a2apark/internal/sign"
)

const (
	setupFile = privateDir + "setup.json"
	callsDir  = privateDir + "calls/"
)

// privateFiles is what private/ says of the whole run.
type privateFiles struct {
	Salt   string            `json:"salt"`
	Agents map[string]string `json:"agents"`
	// nativeIDs gathers those of the calls that have been read.
	nativeIDs []string
}

func (a *auditor) openPrivate() {
	private := &privateFiles{}
	if !a.folder.Has(setupFile) {
		return
	}
	text, err := a.folder.Read(setupFile, maxTokenBytes)
	if err == nil {
		err = decode(text, private)
	}
	if err != nil {
		a.in(setupFile).expectNil("publication.no-private-values", err)
		return
	}
	a.private = private
}

const needsPrivate = "it needs the providers' raw output in private/, which only the experimenter has"

// checkProvider compares a call_finished with what the player or the provider gave.
func (a *attempt) checkProvider(x *exchange, who Agent, r *record) {
	for _, model := range r.ModelsReported {
		a.models[printable(model)] = true
	}
	if r.CutOff {
		a.notes["Answers that the provider cut off at a token limit"]++
	}
	if player, scripted := strings.CutPrefix(who.Label, "script:"); scripted {
		if a.study != nil && (r.Error == "" || r.Error == "study") {
			want, err := a.study.Play(player, x.view())
			r.at.expect("answer.scripted", r.Text == want && (err != nil) == (r.Error != ""), "the player %.60q answers otherwise: %s", player, difference{r.Text, want})
		}
		return
	}
	remote := who.Kind == agent.A2A && r.Error == ""
	if remote {
		a.checkRemote(x, r)
	} else if r.Remote != "" || r.Parts != nil || r.Declined {
		r.at.expect("remote.reply", false, "it has an A2A agent's exchange, parts or refusal, and is no answer of one")
	}
	program := who.Kind == agent.ClaudeCode || who.Kind == agent.Codex
	if program {
		r.at.expect("answer.no-tools", len(r.ToolUse) == 0, "%s used %.40q, and may have read what it was not told", x.role.Name, r.ToolUse)
		for _, id := range r.NativeIDs {
			r.at.expect("answer.native-ids", a.firstUse("native", id), "the native id with the fingerprint %.64q was in an earlier call", id)
		}
	}
	if a.private == nil {
		a.skip(needsPrivate, "answer.raw", "answer.provider-facts", "answer.no-hidden-calls")
		if remote {
			a.skip(needsPrivate, "remote.raw")
		}
		if program {
			a.skip(needsPrivate, "answer.no-tools", "answer.native-ids")
		}
		return
	}
	a.checkRaw(who.Kind, r)
}

func (a *attempt) checkRaw(kind agent.Kind, r *record) {
	var call struct {
		Raw       []byte   `json:"raw"`
		NativeIDs []string `json:"nativeIds"`
	}
	name := callsDir + r.Invocation + ".json"
	text, err := a.folder.Read(name, maxDocumentBytes)
	if err == nil {
		err = decode(text, &call)
	}
	if !r.at.expectNil("answer.raw", err) {
		a.skip("a provider's raw output is missing", "answer.provider-facts")
		return
	}
	a.private.nativeIDs = append(a.private.nativeIDs, call.NativeIDs...)
	r.at.expect("answer.raw", r.Raw == Hash(call.Raw) || r.Raw == "" && len(call.Raw) == 0, "%s holds other output than the log names", name)
	given, err := reading.Read(r.Reading, string(kind), call.Raw)
	if err != nil {
		a.skip(err.Error(), "answer.raw", "answer.provider-facts")
		return
	}
	if r.Error != "" {
		// A program may print a good answer and then fail, so this is for the reader to judge.
		if given.Answered && r.Error != "too_long" {
			a.notes["Failed calls whose raw output holds an answer"]++
		}
		return
	}
	if r.Remote != "" {
		a.checkRemoteRaw(r, call.Raw)
	}
	r.at.expect("answer.raw", given.Answered != r.Declined && given.Text == r.Text, "the output in %s yields another answer: %s", name, difference{r.Text, given.Text})
	fingerprints := make([]string, len(given.NativeIDs))
	for i, id := range given.NativeIDs {
		fingerprints[i] = hex.EncodeToString(sign.MAC(a.private.Salt, id))
	}
	r.at.expect("answer.provider-facts", slices.Equal(given.Models, r.ModelsReported), "the provider reported the models %.100q, and the log has %.100q", given.Models, r.ModelsReported)
	r.at.expect("answer.provider-facts", slices.Equal(given.ToolUse, r.ToolUse), "the provider reported the tools %.40q, and the log has %.40q", given.ToolUse, r.ToolUse)
	r.at.expect("answer.provider-facts", usage{given.InputTokens, given.OutputTokens} == r.Usage && given.CutOff == r.CutOff && slices.Equal(fingerprints, r.NativeIDs), "the usage, the cut-off or the native ids are not those in %s", name)
}

func (a *auditor) checkNoHiddenCalls() {
	for _, name := range a.folder.Names(callsDir) {
		if invocation, ok := strings.CutSuffix(strings.TrimPrefix(name, callsDir), ".json"); ok {
			a.in(name).expect("answer.no-hidden-calls", a.used[usedID{"invocation", invocation}], "no log has this call")
		}
	}
}
