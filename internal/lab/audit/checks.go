package audit

import "strings"

// groups names each group of checks by the prefix that its checks share.
var groups = map[string]string{
	"design":      "Frozen design",
	"signature":   "Signatures and stamps",
	"log":         "Log integrity",
	"http":        "HTTP pairs",
	"card":        "Agent Cards",
	"wire":        "Wire format",
	"task":        "Tasks and contexts",
	"answer":      "Answer provenance",
	"boundary":    "Information boundaries",
	"course":      "The course of a trial",
	"fork":        "Forks",
	"remote":      "Remote A2A agents",
	"recovery":    "Recovery",
	"publication": "Publication",
}

// catalogue is every check, and what holds when it passes. A released name keeps its meaning.
var catalogue = [][2]string{
	{"design.files", "The study, every plan and the preregistration have the hashes that the manifest froze."},
	{"design.study", "The study loads, and is the one that the manifest names."},
	{"design.trials", "The trials and their order follow from the settings, the repetitions and the seed."},
	{"design.added-trials", "The trials that an amendment adds follow from its repetitions, and ran after it."},
	{"design.plans", "Each plan, with its private briefs, is the one that the study generates."},
	{"design.in-log", "Each log names its own trial and attempt, this manifest and its trial's plan."},
	{"design.frozen-first", "A log names the design once, before any other record."},
	{"design.complete", "Every planned trial has a completed attempt."},
	{"design.no-extras", "No trial, attempt, plan, amendment or closing lies outside the design."},

	{"signature.valid", "Every checkpoint is there, and is signed by the key that the manifest names."},
	{"signature.heads", "Each checkpoint holds the hash of the file or record that it stands for."},
	{"signature.closings", "The last closing lists every attempt as it ends, and no closing lists one that is gone."},
	{"signature.signer", "That key is one that the reader supplied."},
	{"signature.stamps", "In a stamped run, every checkpoint has an RFC 3161 stamp over its bytes."},
	{"signature.stamp-authority", "Each stamp is signed by an authority under the reader's root."},
	{"signature.stamp-order", "By the stamps, the design and its amendments came before the attempts that follow them."},

	{"log.records", "Each line is a well-formed record of a known type."},
	{"log.sequence", "Records are numbered from 1 with no gap or repeat."},
	{"log.chain", "Each record holds the hash of the one before."},
	{"log.content-hashes", "Each prompt and answer has the hash recorded beside it."},
	{"log.closed", "A log ends with its closing record, unless a later attempt cites it."},

	{"http.pairs", "Requests and responses pair one to one."},
	{"http.bodies", "Each body is JSON of the expected shape, stored in one form."},
	{"http.status", "Every status is 200."},
	{"http.rpc-errors", "No response is a JSON-RPC error."},
	{"http.credentials", "Every call carries a bearer token, which the log masks."},
	{"http.totals", "Card fetches, Tasks, GetTask calls and pairs add up to what the plan and the answers call for."},

	{"card.endpoints", "Each role of the plan, and nobody else, has an endpoint of its own."},
	{"card.fetched", "Each card was fetched once, from the role's /.well-known/agent-card.json."},
	{"card.unchanged", "The fetched card is the one that the role recorded."},
	{"card.before-use", "A card had arrived before anything was posted to its role."},
	{"card.url", "Every call goes to the URL in the fetched card, at the role's own endpoint."},
	{"card.interface", "The card offers one interface: JSONRPC, version 1.0."},
	{"card.discovery", "A card says what the plan gives its role, and reaches exactly those who discover it, before the first phase."},

	{"wire.version", "Every call carries A2A-Version: 1.0."},
	{"wire.envelope", "Both sides speak JSON-RPC 2.0, and a response has its request's id."},
	{"wire.method", "The method is SendMessage or GetTask."},
	{"wire.role", "Every message has the role ROLE_USER."},
	{"wire.parts", "A message has one data part in the 1.0 form, with the documented fields and no other."},
	{"wire.message-ids", "No message id is used twice in the run."},
	{"wire.no-task-id", "No message names a Task of its own."},

	{"task.ids", "No Task id is issued twice in the run."},
	{"task.states", "Each Task is submitted, works, and then ends, between its request and its response."},
	{"task.artifacts", "A completed Task has exactly one Artifact."},
	{"task.stored", "The Task that the role kept is the one on the wire."},
	{"task.read-back", "Each completed stage is read back once with GetTask, unchanged."},
	{"task.context-owner", "No context is shared between roles, attempts or trials."},
	{"task.context-kept", "A role issues its context, and every later message continues it."},
	{"task.receipts", "A delivery gets a receipt, and calls no agent."},

	{"answer.raw", "The provider's raw output yields the recorded answer."},
	{"answer.provider-facts", "The models, usage, tool use and ids in the raw output are all in the log."},
	{"answer.no-hidden-calls", "Every raw output belongs to a call in a log."},
	{"answer.native-ids", "No two calls to a command-line agent share a native session."},
	{"answer.no-tools", "No command-line agent used a tool."},
	{"answer.artifact", "The Artifact holds the answer byte for byte, and its value."},
	{"answer.parse", "The parse rule in force yields the recorded value, or the recorded refusal."},
	{"answer.one-call", "Each try has exactly one call or import, and a rule's stage has none."},
	{"answer.retries", "A stage is asked again only after a refusal, and no more often than the rules allow."},
	{"answer.cap", "Calls in all attempts stay within the cap in force."},
	{"answer.invocation-ids", "No invocation id is used for two calls."},
	{"answer.agent", "Each call goes to the agent and model that the manifest gives the role."},
	{"answer.rules", "Each answer of a rule-driven role is what its rule gives."},
	{"answer.scripted", "Each answer labelled as scripted is what the script gives."},
	{"answer.measures", "The recorded measures are those that the study computes from the answers."},

	{"boundary.questions", "Each stage is put to its own role, with the plan's instruction and schema."},
	{"boundary.order", "Phases and deliveries come in the plan's order."},
	{"boundary.sealed", "Nothing of a phase is delivered until all its stages have answered."},
	{"boundary.prompt", "Each prompt equals the one rebuilt from the plan and the wire."},
	{"boundary.briefs", "A prompt opens with the role's own brief and facts, and no others."},
	{"boundary.history", "A prompt recalls only the role's own answers and what was delivered to it."},
	{"boundary.edges", "The deliveries are the plan's: none added, dropped or redirected."},
	{"boundary.fields", "A delivery holds exactly the planned fields of the answer, unchanged."},
	{"boundary.private-messages", "A delivery holds exactly the messages addressed to its recipient, and only where the plan allows."},
	{"boundary.dropped", "Each message that no delivery may carry is logged as dropped."},
	{"boundary.source", "A delivery names the sender, Task and Artifact that it comes from."},
	{"boundary.inbox", "What a role put in its inbox is what the wire brought."},

	{"course.stages", "The stages that were asked are exactly those that the frozen rules call for, given the answers before."},
	{"course.unusable", "An answer counts as unusable only after all its tries, and then means what the study says."},
	{"course.end", "A trial ends early only where and why the frozen rules say."},

	{"fork.past", "Up to its forced answer a fork takes every answer from its frozen past, and after that none."},
	{"fork.forced", "The forced answer is the frozen one, and fits its stage."},

	{"remote.card", "An A2A agent's own card is on record, and offers the binding and version that were used."},
	{"remote.request", "It was sent the recorded prompt and nothing more, in a new context."},
	{"remote.reply", "Its replies yield the recorded answer, and all the parts that are recorded beside it."},
	{"remote.raw", "Its exchange is the one in private/, but for addresses and ids."},

	{"recovery.attempts", "Attempts are numbered with no gap, and none follows a completed one."},
	{"recovery.cites", "An attempt cites the one before by its last hash and its torn tail."},
	{"recovery.failed-tasks", "A Task completes only with an accepted answer. Otherwise it fails, with the reason and no Artifact."},
	{"recovery.provider-apart", "A provider's failure leaves no text and is never parsed; a provider's success is."},
	{"recovery.stop", "A stopped attempt gives a reason that its records bear out."},
	{"recovery.amendments", "Every change of rules is a chained amendment, and each attempt ran under the one in force."},
	{"recovery.known-answers", "An amendment lists exactly the answers that were known when it was made."},
	{"recovery.imports", "An import is an earlier answer to the same stage, try and prompt, byte for byte."},
	{"recovery.import-source", "An import names the original's invocation and record."},
	{"recovery.paid-once", "No recorded answer is asked for again."},

	{"publication.signature", "The run's key signed the publication manifest."},
	{"publication.hashes", "Every listed file is there, with its hash."},
	{"publication.unlisted", "The package holds no file that is not listed."},
	{"publication.derived", "Evidence is listed as original, and every other file is declared as derived, in the README too."},
	{"publication.answers", "The answer files are the answers in the logs, byte for byte."},
	{"publication.audit-copy", "The published audit has the verdicts, counts and measures of this one."},
	{"publication.verifier", "verify.py is the one that this program ships."},
	{"publication.no-private-files", "The package holds nothing from private/."},
	{"publication.no-private-values", "No salt, native id, or agent's address or command is in a file for publication."},
}

// Checks returns every check, none of them made yet.
func Checks() []Check {
	checks := make([]Check, len(catalogue))
	for i, entry := range catalogue {
		prefix, _, _ := strings.Cut(entry[0], ".")
		checks[i] = Check{Name: entry[0], Group: groups[prefix], Meaning: entry[1], Status: NotApplicable}
	}
	return checks
}
