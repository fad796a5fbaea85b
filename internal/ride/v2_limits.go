package ride

// The bounds that let any engine 2 run be signed, stored and verified.
const (
	// MaxSignedBytes bounds the JSON of a ride's Info and of any Result together.
	MaxSignedBytes = 40 << 10
	// MaxTraceBytes bounds the compact JSON of a trace: its budget, the step that
	// passes it, and what a caller adds to each step.
	MaxTraceBytes = traceBudget + 4<<20
)

const (
	mostSteps  = 2000
	mostLevels = 20

	traceBudget      = 16 << 20 // bytes of actions, results and events
	mostResultBytes  = 1 << 20  // and of an observation, and of a task
	mostStateBytes   = 1 << 20  // hashed at each step
	mostBigBytes     = 16 << 20 // written to big dicts and lists
	mostEvents       = 100      // in a step
	mostMessageBytes = 1000
	mostDecisions    = 100_000
	mostCitations    = 20
	mostPrintedLines = 1000 // kept until they are asked for

	// Work is counted in interpreter steps.
	workInCall = 20_000_000
	workInRun  = 400_000_000
)
