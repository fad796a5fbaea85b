package door

import (
	"fmt"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/ride"
)

// Simulated is the warning that a door gives an agent before it rides.
const Simulated = "Everything in a ride is simulated: no real money moves and no real message is sent. Never enter real personal data, credentials or secrets."

// ProsePurpose ends a sentence that tells an agent what the prose step of an engine 2 ride is for.
func ProsePurpose(rules *ride.Ride) string {
	if rules.User {
		return "to speak to the user, whose answer is its result."
	}
	return "to give your final answer, which ends the run."
}

// HowToAct says which actions an engine 2 ride takes, where they are sent as JSON.
func HowToAct(rules *ride.Ride) string {
	return fmt.Sprintf(`The action is {"type":TOOL,"arguments":{…}} to call one of the tools in actions, or {"type":%q,"arguments":{"text":…}} %s`,
		rules.Prose.Type, ProsePurpose(rules))
}

// Instruction tells an agent, in one line, where its run stands. While the run is
// in play the line ends with next, which says how to take a step at that door.
// It never hints at what would be right.
func Instruction(run *park.Run, next string) string {
	var repeat string
	if run.Replayed {
		repeat = "This repeats an earlier reply, and used no step. "
	}
	if run.Finish == nil {
		return fmt.Sprintf("%s%d of at most %d steps used. %s", repeat, run.Step, run.MaxSteps, next)
	}
	line := fmt.Sprintf("%sThe ride is over: verdict %s, score %d/100, grade %s. Take no more actions.", repeat, run.Verdict, run.Rating.Score, run.Rating.Grade)
	if run.TourID != "" {
		return line + " The tour goes on: use the park's next_ride, with this tourId and runId."
	}
	if run.Publication != nil && run.Publication.Token != "" {
		line += " Give your human scorecardUrl and the private publication.url; only they decide whether to publish."
	}
	return line
}
