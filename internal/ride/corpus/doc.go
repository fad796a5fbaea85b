// Package corpus pins what each engine of the ride language does. It has tests and
// no code, and knows only the exported API of the packages that it pins.
//
// Evidence is signed, and is checked by playing it again. So the engine's
// wording, mending, scoring and draws may never change within a version, or
// runs that people have stored would fail to verify. Every answer in
// testdata/engine1 was given by the first release, c21ea0d. Nothing regenerates
// them: when one differs, mend the engine. To add a case, take its answer from
// a build of that release. The same holds of testdata/engine2 and the first
// release that has it. Engine 2's words on schemas, prose, tables and dates are
// pinned by the tests of their own packages.
//
// A corpus file is a txtar archive of a ride, "ride.star", and a "transcript".
// In a transcript, a line that starts with "> " is a command, the indented
// lines after it are the answer, and the rest is comment. The commands are:
//
//	load ["OLD" "NEW"]...   load ride.star, with each OLD replaced by its NEW
//	loads ["OLD" "NEW"]...  the same, but answer only yes or no
//	saved-as ENCODING       load ride.star as another editor would have saved it
//	builtin ID              load a built-in ride
//	describe                what the loaded ride declares, with its actions
//	catalog NAME...         look names up in a catalog of all the rides loaded so far
//	start SEED              begin a play
//	act ACTION              take a step
//	try ACTION              the events of a step, taken in a replay that is thrown away
//	stop                    walk away
//	look                    where the play stands
//	demo RIDER SEED         the trace and result of a demo rider
//	survey RIDER SEEDS      the scores, and one hash of all traces, on the first seeds
//	next RIDER OBSERVATION  the first action of a demo rider
//	eval SEED EXPRESSION    the first state of ride.star, with EXPRESSION filled in
//	parse TEXT              read an action with ParseAction,
//	request TEXT            with ActionIn,
//	call TYPE TEXT          with NewAction,
//	recorded TEXT           or with RecordedAction
//	same ACTION ACTION      whether two actions are equal
//	json TEXT               JSON read as a script's value, and written again
//
// OLD and NEW are Go string literals. <<3*ab>> stands for "ababab", and <<xff>>
// for the byte 0xff. A very long line of an answer is given as its start, its
// length and its SHA-256.
package corpus
