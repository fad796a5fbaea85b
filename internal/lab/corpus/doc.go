// Package corpus pins what engine 1 of the study language does. It has tests and
// no code, and knows only the exported API of the packages that it pins.
//
// A stored run is audited and resumed by deriving it again. So the engine's
// plans, draws, prompts, routing, mending, measures and complaints may never
// change within a version. The controller and the auditor have code of their
// own for much of that, and each catches a change in the other; only this corpus
// catches a change in both. Every answer in testdata/engine1 was given by the
// first release, c21ea0d. Nothing regenerates them: when one differs, mend the
// engine. To add a case, take its answer from a build of that release.
//
// A corpus file is a txtar archive of a study, "study.star", and a "transcript".
// In a transcript, a line that starts with "> " is a command, the indented
// lines after it are the answer, and the rest is comment. The commands are:
//
//	load ["OLD" "NEW"]...  load study.star, with each OLD replaced by its NEW
//	try ["OLD" "NEW"]...   the same, then plan and rehearse its default trials
//	builtin ID             load a built-in study
//	describe               what the loaded study declares
//	eval SEED EXPRESSION   the first role's facts, with EXPRESSION filled in
//	trials REPS SET...     the trials that the settings make
//	player NAME            whether there is such a scripted player
//	forged WHAT            a "rule", "trial" or "settings" that only a forged folder could ask for
//	answer ROLE "TEXT"     queue what an agent says when that role is next asked
//	run DETAIL REQUEST     play a trial.Request, and audit it. DETAIL is how much is shown:
//	                       "all", "answers", or a "digest" of all
//
// Quoted texts are Go string literals. An agent "queue" is one that gives the
// queued answers. Words that are a library's, or a command's, are shown as "…".
package corpus
