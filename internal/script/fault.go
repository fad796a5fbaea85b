package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A Fault is a mistake in a script, with its place. It is the author's to
// mend, and never the doing of an agent.
type Fault struct {
	File    string
	Line    int // 0 when the fault is the whole file's
	Message string
}

func (f *Fault) Error() string {
	if f.Line == 0 {
		return f.File + ": " + f.Message
	}
	return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)
}

// Blame returns a Fault placed at the definition of fn, for a function that
// ran to its end but gave something unusable.
func Blame(fn starlark.Callable, format string, args ...any) *Fault {
	file, line := place(fn)
	return &Fault{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

func place(fn starlark.Callable) (file string, line int) {
	if defined, ok := fn.(*starlark.Function); ok {
		return defined.Position().Filename(), int(defined.Position().Line)
	}
	return fn.Name(), 0
}

func locate(err error, file string, line int) *Fault {
	at := func(position syntax.Position, message string) *Fault {
		return &Fault{File: position.Filename(), Line: int(position.Line), Message: message}
	}
	if failed, ok := errors.AsType[*starlark.EvalError](err); ok {
		message := strings.TrimPrefix(failed.Msg, "Starlark computation cancelled: ")
		// A fault inside the library is most often in what the author gave it.
		var inLibrary *Fault
		for _, frame := range slices.Backward(failed.CallStack) {
			switch {
			case frame.Pos.Line == 0:
			case strings.HasPrefix(frame.Pos.Filename(), LibraryPrefix):
				inLibrary = cmp.Or(inLibrary, at(frame.Pos, message))
			case inLibrary != nil:
				return at(frame.Pos, fmt.Sprintf("%s (in %s:%d)", message, inLibrary.File, inLibrary.Line))
			default:
				return at(frame.Pos, message)
			}
		}
		if inLibrary != nil {
			return inLibrary
		}
	}
	if malformed, ok := errors.AsType[syntax.Error](err); ok {
		return at(malformed.Pos, malformed.Msg)
	}
	if unresolved, ok := errors.AsType[resolve.ErrorList](err); ok {
		return at(unresolved[0].Pos, unresolved[0].Msg)
	}
	return &Fault{File: file, Line: line, Message: err.Error()}
}
