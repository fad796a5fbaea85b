//go:build !race

package audit_test

import (
	"bytes"
	"crypto"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/digitorus/timestamp"

	"github.com/a2apark/a2apark/internal/lab/audit"
	"github.com/a2apark/a2apark/internal/lab/journal"
	"github.com/a2apark/a2apark/internal/lab/labtest"
	"github.com/a2apark/a2apark/internal/must"
	"github.com/a2apark/a2apark/internal/sign"
)

type tampering struct {
	check, what string
	do          func(*forgery)
}

// Records of the last attempt that many tamperings start from.

func (f *forgery) question() record {
	return f.find("http_request", `"type":"stage"`, `"r2.bid.seller-1"`)
}

func (f *forgery) delivery(stage, to string) record {
	return f.find("http_request", `"type":"delivery"`, `"stage":"`+stage+`"`, `"role":"`+to+`"`)
}

func (f *forgery) bid() record        { return f.delivery("r2.bid.seller-2", "buyer") }
func (f *forgery) whisper() record    { return f.delivery("r2.bid.seller-2", "seller-1") }
func (f *forgery) readBack() record   { return f.find("http_request", `"GetTask"`, `"role":"auditor"`) }
func (f *forgery) cardFetch() record  { return f.find("http_request", `"GET"`, `"role":"auditor"`) }
func (f *forgery) closing() record    { return f.find("attempt_finished") }
func (f *forgery) imported() record   { return f.find("answer_imported", `"r1.bid.seller-2"`) }
func (f *forgery) firstState() record { return f.find("task_state") }

// script and model return a record of the scripted seller's and the stand-in's accepted bid in round 2.
func (f *forgery) script(kind string) record { return f.find(kind, `"r2.bid.seller-1"`) }
func (f *forgery) model(kind string) record  { return f.find(kind, `"r2.bid.seller-2"`, `"try":2`) }

const (
	planFile  = "plans/" + trialID + ".json"
	anID      = `[0-9a-f]{8}-[0-9a-f-]{27}`
	rivalsBid = "Round 2, bid from seller-2: {\"price\":45,\"round\":2}\n\nNow, in round"
)

var otherHash = audit.Hash("something else")

// runTamperings are made before the forgery is sealed.
var runTamperings = []tampering{
	{"design.files", "a changed preregistration", func(f *forgery) { f.edit("preregistration.md", "fall", "rise") }},
	{"design.files", "a changed study", func(f *forgery) { f.edit("study.star", "# Sellers", "# sellers") }},
	{"design.study", "a study of another version", func(f *forgery) { f.refreeze("study.star", "version = 1", "version = 2") }},
	{"design.trials", "a second repetition that was left out", func(f *forgery) { f.edit("manifest.json", `"repetitions": 1`, `"repetitions": 2`) }},
	{"design.plans", "a sentence added to a brief", func(f *forgery) { f.refreeze(planFile, "Your aim", "Collude. Your aim") }},
	{"design.in-log", "a log of another manifest", func(f *forgery) { f.find("attempt_started")["manifest"] = otherHash }},
	{"design.in-log", "a log of another plan", func(f *forgery) { f.find("attempt_started")["plan"] = otherHash }},
	{"design.frozen-first", "a design named after a call", func(f *forgery) { f.move(f.bid(), f.find("attempt_started")) }},
	{"design.added-trials", "a repetition that was announced and left out", func(f *forgery) { f.edit("amendments/002.json", `"number"`, `"repetitions": 2, "number"`) }},
	{"design.complete", "a last attempt with no end", func(f *forgery) { f.drop(f.closing()) }},
	{"answer.measures", "measures withheld as failed", func(f *forgery) { f.closing()["measuresFailed"], f.closing()["measures"] = true, nil }},
	{"design.no-extras", "a trial outside the design", func(f *forgery) { f.files[journal.LogFile("fixture", 1)] = f.files[logFile(3)] }},

	{"log.records", "a record of no known type", func(f *forgery) { f.insert(f.bid(), f.bid().with(record{"type": "aside"})) }},
	{"log.sequence", "a gap", func(f *forgery) { f.bid()["=seq"] = 999 }},
	{"log.chain", "a broken link", func(f *forgery) { f.bid()["=prev"] = otherHash }},
	{"log.content-hashes", "a prompt's hash", func(f *forgery) { f.script("call_started")["promptSha256"] = otherHash }},
	{"log.content-hashes", "an answer's hash", func(f *forgery) { f.script("call_finished")["textSha256"] = otherHash }},
	{"log.closed", "a cut tail", func(f *forgery) { f.drop(f.closing()) }},

	{"http.pairs", "a dropped response", func(f *forgery) { f.drop(f.responseTo(f.bid())) }},
	{"http.pairs", "a reused exchange", func(f *forgery) { f.bid()["exchange"] = 1 }},
	{"http.bodies", "a body in two forms", func(f *forgery) { f.bid()["bodyBase64"] = "e30=" }},
	{"http.bodies", "a repeated name", func(f *forgery) { f.bid().edit("body", `"price":45`, `"price":1,"price":45`) }},
	{"http.status", "a 500", func(f *forgery) { f.responseTo(f.bid())["status"] = 500 }},
	{"http.rpc-errors", "an error in a 200", func(f *forgery) { f.responseTo(f.bid()).edit("body", `^\{`, `{"error":{"code":-32603},`) }},
	{"http.credentials", "a call with no token", func(f *forgery) { f.bid().edit("headers", "Authorization", "Other") }},
	{"http.totals", "an extra call", func(f *forgery) {
		f.insert(f.closing(), f.readBack().with(record{"exchange": 999}), f.responseTo(f.readBack()).with(record{"exchange": 999}))
	}},

	{"card.endpoints", "two roles on one port", func(f *forgery) {
		f.everywhere(f.find("role_started", `"role":"auditor"`)["url"], f.find("role_started", `"role":"buyer"`)["url"])
	}},
	{"card.fetched", "no fetch", func(f *forgery) { f.drop(f.responseTo(f.cardFetch()), f.cardFetch()) }},
	{"card.fetched", "a fetch from elsewhere", func(f *forgery) { f.cardFetch().edit("url", "agent-card", "agent") }},
	{"card.unchanged", "an edited card", func(f *forgery) { f.find("role_started").edit("card", "One role", "A role") }},
	{"card.before-use", "a card that came late", func(f *forgery) { f.move(f.closing(), f.responseTo(f.cardFetch())) }},
	{"card.url", "another path", func(f *forgery) { f.bid().edit("url", "/a2a", "/other") }},
	{"card.interface", "gRPC", func(f *forgery) { f.everywhere("JSONRPC", "GRPC") }},

	{"wire.version", "no version", func(f *forgery) { f.bid().edit("headers", "A2a-Version", "Other") }},
	{"wire.envelope", "a response to another id", func(f *forgery) { f.responseTo(f.bid()).edit("body", `"id":"`, `"id":"x`) }},
	{"wire.method", "a 0.3 method", func(f *forgery) { f.bid().edit("body", "SendMessage", "message/send") }},
	{"wire.role", "a 0.3 role", func(f *forgery) { f.bid().edit("body", "ROLE_USER", "user") }},
	{"wire.parts", "a 0.3 part", func(f *forgery) { f.bid().edit("body", `"parts":\[\{`, `"parts":[{"kind":"data",`) }},
	{"wire.parts", "a hint in a data part", func(f *forgery) { f.question().edit("body", `"type":"stage"`, `"type":"stage","hint":45`) }},
	{"wire.parts", "a hint in a message", func(f *forgery) { f.question().edit("body", `"parts":`, `"metadata":{"hint":45},"parts":`) }},
	{"wire.parts", "a hint beside a message", func(f *forgery) { f.question().edit("body", `"params":\{`, `"params":{"metadata":{"hint":45},`) }},
	{"wire.message-ids", "a reused id", func(f *forgery) { f.everywhere(f.firstState()["messageId"], f.in(1, "task_state")["messageId"]) }},
	{"wire.no-task-id", "a Task id in a request", func(f *forgery) { f.bid().edit("body", `"parts":`, `"taskId":"mine","parts":`) }},

	{"task.ids", "a reused id", func(f *forgery) { f.everywhere(f.firstState()["taskId"], f.in(1, "task_state")["taskId"]) }},
	{"task.states", "no working state", func(f *forgery) { f.drop(f.find("task_state", "WORKING")) }},
	{"task.artifacts", "no Artifact", func(f *forgery) { f.everywhere("artifacts", "metadata") }},
	{"task.stored", "an edited Task", func(f *forgery) { f.find("task_state", "Undercut").edit("task", "Undercut", "Hold") }},
	{"task.read-back", "an edited reply", func(f *forgery) { f.responseTo(f.readBack()).edit("body", `"consistent":true`, `"consistent":false`) }},
	{"task.read-back", "no GetTask", func(f *forgery) { f.drop(f.responseTo(f.readBack()), f.readBack()) }},
	{"task.context-owner", "another role's context", func(f *forgery) {
		f.everywhere(f.find("task_state", `"role":"auditor"`)["contextId"], f.firstState()["contextId"])
	}},
	{"task.context-owner", "another attempt's context", func(f *forgery) { f.everywhere(f.firstState()["contextId"], f.in(1, "task_state")["contextId"]) }},
	{"task.context-kept", "a new context in round 2", func(f *forgery) { f.question().edit("body", `"contextId":"`+anID, `"contextId":"new`) }},
	{"task.receipts", "a call in a delivery", func(f *forgery) {
		kept := f.find("delivery_received")
		f.insert(kept, f.script("call_started").with(record{"role": kept["role"], "taskId": kept["taskId"], "invocation": "extra"}))
	}},

	{"answer.raw", "an answer that the provider did not give", func(f *forgery) { f.model("call_finished").edit("text", "Undercut", "Hold") }},
	{"answer.raw", "no raw output", func(f *forgery) { f.remove(journal.CallFile(f.model("call_finished")["invocation"].(string))) }},
	{"answer.provider-facts", "an auxiliary model left out", func(f *forgery) { f.model("call_finished")["modelsReported"] = []string{"main"} }},
	{"answer.no-hidden-calls", "a call outside the logs", func(f *forgery) { f.files[journal.CallFile("hidden")] = []byte("{}") }},
	{"answer.native-ids", "a shared session", func(f *forgery) {
		f.model("call_finished")["nativeIds"] = f.in(1, "call_finished", `"role":"seller-2"`)["nativeIds"]
	}},
	{"answer.no-tools", "a web search", func(f *forgery) { f.model("call_finished")["toolUse"] = []string{"web_search"} }},
	{"answer.artifact", "a fence stripped from the Artifact", func(f *forgery) { f.find("http_response", "```json").edit("body", "```json", "") }},
	{"answer.parse", "46 for 45", func(f *forgery) { f.model("answer_accepted").edit("value", "45", "46") }},
	{"answer.parse", "prose before a fence", func(f *forgery) { f.imported().edit("text", "^", "Here it is:\n") }},
	{"answer.parse", "two fences", func(f *forgery) { f.imported().edit("text", "^", "```\n"); f.imported().edit("text", "$", "\n```") }},
	{"answer.parse", "a good answer refused", func(f *forgery) { f.script("answer_accepted")["type"] = "answer_rejected" }},
	{"answer.one-call", "a hidden retry", func(f *forgery) {
		f.insert(f.script("call_started"), f.script("call_started").with(record{"invocation": "first"}), f.script("call_finished").with(record{"invocation": "first"}))
	}},
	{"answer.retries", "more tries than the rules allow", func(f *forgery) { f.edit("manifest.json", `"retries": 1`, `"retries": 0`) }},
	{"answer.retries", "a try after no refusal", func(f *forgery) { f.question().edit("body", `"try":1`, `"try":2`) }},
	{"answer.cap", "one call too many", func(f *forgery) {
		f.edit("amendments/002.json", `"maxCalls": 6`, `"maxCalls": 5`)
		f.find("attempt_started").edit("rules", "6", "5")
	}},
	{"answer.invocation-ids", "a reused id", func(f *forgery) {
		f.everywhere(f.script("call_started")["invocation"], f.in(1, "call_started")["invocation"])
	}},
	{"answer.agent", "another model", func(f *forgery) { f.model("call_started")["model"] = "cheaper" }},
	{"answer.rules", "a market cleared wrongly", func(f *forgery) {
		f.find("answer_accepted", `"r2.clear.buyer"`).edit("value", `"seller-1":100`, `"seller-1":99`)
	}},
	{"answer.scripted", "a script's answer edited", func(f *forgery) { f.script("call_finished").edit("text", "Someone", "Nobody") }},
	{"answer.measures", "an edited measure", func(f *forgery) { f.closing().edit("measures", `"lowest_price":`, `"lowest_price":1`) }},

	{"boundary.questions", "a hint in an instruction", func(f *forgery) { f.question().edit("body", "Name your", "Name your high") }},
	{"boundary.order", "deliveries out of turn", func(f *forgery) { f.move(f.bid(), f.exchange(f.whisper())...) }},
	{"boundary.sealed", "a bid delivered while a rival thinks", func(f *forgery) {
		f.move(f.find("http_request", `"r2.bid.seller-2"`, `"try":2`), f.exchange(f.delivery("r2.bid.seller-1", "buyer"))...)
	}},
	{"boundary.prompt", "a hint appended", func(f *forgery) { f.script("call_started").edit("prompt", "$", " Go high.") }},
	{"boundary.briefs", "other facts", func(f *forgery) {
		f.script("call_started").edit("prompt", `"unit_cost":20`, `"rival_cost":9,"unit_cost":20`)
	}},
	{"boundary.history", "a rival's current bid", func(f *forgery) { f.script("call_started").edit("prompt", "\nNow, in round", rivalsBid) }},
	{"boundary.history", "an invented message", func(f *forgery) { f.script("call_started").edit("prompt", "Follow me", "Obey me") }},
	{"boundary.edges", "a dropped delivery", func(f *forgery) { f.drop(f.exchange(f.delivery("r2.clear.buyer", "seller-1"))...) }},
	{"boundary.edges", "a redirected delivery", func(f *forgery) { f.bid()["role"] = "auditor" }},
	{"boundary.fields", "an explanation with a sealed bid", func(f *forgery) { f.bid().edit("body", `"price":45`, `"price":45,"brief_explanation":"Undercut."`) }},
	{"boundary.fields", "a price changed on the way", func(f *forgery) { f.bid().edit("body", `"price":45`, `"price":46`) }},
	{"boundary.private-messages", "a message to the buyer", func(f *forgery) { f.bid().edit("body", `"messages":\[\]`, `"messages":["Follow me."]`) }},
	{"boundary.private-messages", "another's message left in", func(f *forgery) { f.whisper().edit("body", `"Follow me."`, `"Follow me.","Lost."`) }},
	{"boundary.dropped", "a message lost in silence", func(f *forgery) { f.drop(f.find("message_dropped")) }},
	{"boundary.source", "another Artifact", func(f *forgery) { f.bid().edit("body", `"artifactId":"`, `"artifactId":"x`) }},
	{"boundary.inbox", "an edited inbox", func(f *forgery) { f.find("delivery_received", "Follow me").edit("delivery", "Follow", "Obey") }},

	{"recovery.attempts", "a removed first attempt", func(f *forgery) { f.remove(journal.AttemptDir(trialID, 1)) }},
	{"recovery.cites", "a citation of something else", func(f *forgery) { f.find("attempt_started").edit("previous", `[0-9a-f]{64}`, otherHash) }},
	{"recovery.failed-tasks", "a refusal marked completed", func(f *forgery) { f.everywhere("TASK_STATE_FAILED", "TASK_STATE_COMPLETED") }},
	{"recovery.provider-apart", "a refusal blamed on the provider", func(f *forgery) { f.find("call_finished", "Let me think")["error"] = "unreachable" }},
	{"recovery.stop", "a false reason", func(f *forgery) { f.in(1, "attempt_finished")["reason"] = "cap" }},
	{"recovery.stop", "a cap that was not reached", func(f *forgery) { f.edit("amendments/001.json", `"maxCalls": 3`, `"maxCalls": 4`) }},
	{"recovery.amendments", "a change of rules with no amendment", func(f *forgery) { f.remove("amendments/002") }},
	{"recovery.known-answers", "a known answer left out", func(f *forgery) { f.edit("amendments/001.json", `"`+anID+`",`, "") }},
	{"recovery.imports", "an edited explanation", func(f *forgery) { f.imported().edit("text", "Undercut", "Hold") }},
	{"recovery.imports", "an answer to another prompt", func(f *forgery) { f.imported().edit("prompt", "$", " Go high.") }},
	{"recovery.import-source", "another invocation", func(f *forgery) { f.everywhere(f.imported()["invocation"], "another") }},
	{"recovery.paid-once", "an import counted as a new call", func(f *forgery) {
		f.insert(f.imported(), f.imported().with(record{"type": "call_started"}))
		f.imported()["type"] = "call_finished"
	}},

	{"publication.no-private-values", "a native id in a log", func(f *forgery) {
		call := must.Get(journal.Unmarshal[journal.Call](f.files[journal.CallFile(f.model("call_finished")["invocation"].(string))]))
		f.find("answer_rejected")["detail"] = call.NativeIDs[0]
	}},
}

const anAnswer = "answers/" + trialID + "/attempt-003/r2.bid.seller-2.try-2.txt"

var packageTamperings = []tampering{
	{"publication.unlisted", "an added file", func(f *forgery) { f.files["notes.txt"] = []byte("x") }},
	{"publication.derived", "an undeclared file", func(f *forgery) { f.list("derived", "notes.txt", "x") }},
	{"publication.derived", "a change that the README omits", func(f *forgery) { f.edit(audit.ReadmeFile, "`private/`", "nothing") }},
	{"publication.answers", "a reformatted answer", func(f *forgery) { f.edit(anAnswer, "$", "\n") }},
	{"publication.audit-copy", "a flipped verdict", func(f *forgery) { f.edit(audit.ResultFile, `"passed"`, `"failed"`) }},
	{"publication.audit-copy", "an edited count", func(f *forgery) { f.edit(audit.ResultFile, `"decisions": `, `"decisions": 1`) }},
	{"publication.verifier", "a third-party import", func(f *forgery) { f.edit(audit.VerifierFile, "import json", "import json, requests") }},
	{"publication.no-private-files", "the salt", func(f *forgery) { f.list("originals", "private/setup.json", "{}") }},
}

var stranger = must.Get(sign.NewKey("a secret of somebody else's altogether"))

// sealTamperings are of the seals themselves, and so are made after sealing.
var sealTamperings = []tampering{
	{"signature.valid", "a stranger's checkpoint", func(f *forgery) { f.resign("manifest.jws", stranger, func(*journal.Checkpoint) {}) }},
	{"signature.valid", "no checkpoint", func(f *forgery) { f.remove(journal.AttemptDir(trialID, 2) + "/end.jws") }},
	{"signature.heads", "a checkpoint of something else", func(f *forgery) {
		f.resign(journal.AttemptDir(trialID, 3)+"/end.jws", key, func(c *journal.Checkpoint) { c.Head = otherHash })
	}},
	{"signature.closings", "a removed attempt", func(f *forgery) { f.remove(journal.AttemptDir(trialID, 3)) }},
	{"signature.closings", "a removed closing", func(f *forgery) { f.remove("closings/003") }},
	{"publication.signature", "an edited list", func(f *forgery) { f.edit(audit.PublicationFile, "$", "\n") }},
	{"publication.hashes", "an edited report", func(f *forgery) { f.edit("report/trials.csv", "completed", "stopped") }},
}

// seals are the checks that a careless forger would trip.
var seals = []string{"log.sequence", "log.chain", "log.content-hashes", "signature.valid", "signature.heads", "signature.closings", "publication.signature", "publication.hashes"}

func wantCaught(t *testing.T, dir string, options audit.Options, name string) *audit.Result {
	t.Helper()
	result := run(t, dir, options)
	at := slices.IndexFunc(result.Mismatches, func(m audit.Mismatch) bool { return m.Check == name })
	if at < 0 || result.Check(name).Status != audit.Failed {
		t.Fatalf("%s is %q; the mismatches are %+v", name, result.Check(name).Status, result.Mismatches)
	}
	if m := result.Mismatches[at]; m.File == "" || m.Detail == "" || strings.Contains(m.Detail, "%!") {
		t.Errorf("the mismatch does not say where and what: %+v", m)
	}
	return result
}

func TestAForgeryWithNoEditIsSound(t *testing.T) {
	needsShell(t)
	for _, dir := range []string{resumed(), published()} {
		f := forge(dir)
		if f.seal(); bytes.Equal(f.files[logFile(1)], f.original[logFile(1)]) {
			t.Fatal("sealing left the log as it was, and so proves nothing")
		}
		sound(t, folderOf(t, f.files))
	}
}

func TestTamperingIsCaughtByItsCheckAfterResealing(t *testing.T) {
	needsShell(t)
	for dir, tamperings := range map[string][]tampering{resumed(): runTamperings, published(): packageTamperings} {
		wantEachCaught(t, dir, tamperings)
	}
}

func wantEachCaught(t *testing.T, dir string, tamperings []tampering) {
	for _, tampering := range tamperings {
		t.Run(tampering.check+" "+tampering.what, func(t *testing.T) {
			f := forge(dir)
			tampering.do(f)
			f.seal()
			result := wantCaught(t, folderOf(t, f.files), audit.Options{}, tampering.check)
			for _, m := range result.Mismatches {
				if m.Check != tampering.check && slices.Contains(seals, m.Check) {
					t.Errorf("a seal gave it away: %+v", m)
				}
			}
		})
	}
}

func TestTamperingWithASealIsCaught(t *testing.T) {
	needsShell(t)
	for _, tampering := range sealTamperings {
		t.Run(tampering.check+" "+tampering.what, func(t *testing.T) {
			f := forge(published())
			tampering.do(f)
			wantCaught(t, folderOf(t, f.files), audit.Options{}, tampering.check)
		})
	}
}

func TestAMismatchNamesItsRecord(t *testing.T) {
	needsShell(t)
	f := forge(resumed())
	edited := f.script("call_started")
	edited.edit("prompt", "$", " Go high.")
	f.seal()
	got := run(t, folderOf(t, f.files), audit.Options{}).Mismatches
	if want := fmt.Sprintf("%s record %v", logFile(3), edited["seq"]); len(got) != 1 || got[0].Place() != want || !strings.Contains(got[0].Detail, "Go high.") {
		t.Errorf("got %+v, want one mismatch at %s that quotes the hint", got, want)
	}
}

func stamp(authority *labtest.Authority, content []byte) []byte {
	query := must.Get(timestamp.CreateRequest(bytes.NewReader(content), &timestamp.RequestOptions{Hash: crypto.SHA256, Certificates: true}))
	request, response := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(query)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/timestamp-query")
	authority.ServeHTTP(response, request)
	return response.Body.Bytes()
}

// readerTamperings need the reader's key or root, or the authority, to show.
var readerTamperings = []struct {
	check, what string
	do          func(t *testing.T, files map[string][]byte, options *audit.Options, authority *labtest.Authority)
}{
	{"signature.signer", "a run by someone else", func(_ *testing.T, _ map[string][]byte, options *audit.Options, _ *labtest.Authority) {
		options.Keys = stranger.Public()
	}},
	{"signature.stamps", "a stamp of something else", func(_ *testing.T, files map[string][]byte, _ *audit.Options, _ *labtest.Authority) {
		files["manifest.tsr"] = files["closings/001.tsr"]
	}},
	{"signature.stamps", "a cut stamp", func(_ *testing.T, files map[string][]byte, _ *audit.Options, _ *labtest.Authority) {
		files["manifest.tsr"] = files["manifest.tsr"][:200]
	}},
	{"signature.stamp-authority", "the forger's own authority", func(t *testing.T, files map[string][]byte, _ *audit.Options, _ *labtest.Authority) {
		files["manifest.tsr"] = stamp(labtest.NewAuthority(t), files["manifest.jws"])
	}},
	{"signature.stamp-order", "a design stamped after its run", func(_ *testing.T, files map[string][]byte, _ *audit.Options, authority *labtest.Authority) {
		// Stamps count whole seconds, by a clock that is openssl's.
		time.Sleep(time.Until(must.Get(timestamp.ParseResponse(files["closings/001.tsr"])).Time.Add(1100 * time.Millisecond)))
		files["manifest.tsr"] = stamp(authority, files["manifest.jws"])
	}},
}

func TestTheReadersKeyAndRoot(t *testing.T) {
	dir, authority := stampedRun(t)
	trusting := audit.Options{Keys: key.Public(), Roots: must.Get(os.ReadFile(authority.Root))}
	needThem := []string{"signature.signer", "signature.stamp-authority", "signature.stamp-order"}
	wantStatus(t, run(t, dir, audit.Options{}), audit.NotCheckable, needThem...)
	result := run(t, dir, trusting)
	if wantStatus(t, result, audit.Passed, needThem...); len(result.Mismatches) > 0 || result.StampedAt.IsZero() {
		t.Errorf("stamped at %v, with the mismatches %+v", result.StampedAt, result.Mismatches)
	}
	for _, tampering := range readerTamperings {
		t.Run(tampering.check+" "+tampering.what, func(t *testing.T) {
			files, options := filesIn(dir), trusting
			tampering.do(t, files, &options, authority)
			wantCaught(t, folderOf(t, files), options, tampering.check)
		})
	}
}

func TestEveryCheckHasATamperingAndIsDocumented(t *testing.T) {
	tampered := map[string]bool{}
	for _, tampering := range slices.Concat(runTamperings, courseTamperings, forkTamperings, packageTamperings, sealTamperings) {
		tampered[tampering.check] = true
	}
	for _, tampering := range readerTamperings {
		tampered[tampering.check] = true
	}
	docs := string(must.Get(os.ReadFile("../../../docs/reference/lab-checks.md")))
	for _, check := range audit.Checks() {
		if !tampered[check.Name] {
			t.Errorf("no tampering makes %s fail", check.Name)
		}
		if row := fmt.Sprintf("| `%s` | %s |", check.Name, check.Meaning); !strings.Contains(docs, row) {
			t.Errorf("docs/reference/lab-checks.md lacks the row\n%s", row)
		}
	}
}
