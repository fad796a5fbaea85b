package script

import (
	"fmt"
	"math"

	"go.starlark.net/syntax"

	"github.com/a2apark/a2apark/internal/files"
)

// EngineOf reads which engine a script is written for, from the engine = N in
// its call of word, such as "ride". It runs and resolves nothing, so the words
// of an engine that this program lacks do no harm. An engine after newest is a
// Fault that says to upgrade.
//
// A script that does not say so with a plain number counts as engine 1, which
// has always allowed that, and which reports whatever else is wrong.
func EngineOf(name string, source []byte, word string, newest int) (int, error) {
	source = files.CleanText(source)
	if len(source) > savedBytesPerByte*MaxSourceBytes {
		return 1, nil
	}
	file, err := dialect().Parse(name, source, 0)
	if err != nil {
		return 1, nil
	}
	number := declaredEngine(file, word)
	if number == nil {
		return 1, nil
	}
	engine, ok := number.Value.(int64)
	if !ok {
		engine = math.MaxInt64
	}
	if engine > int64(newest) {
		return 0, &Fault{File: name, Line: int(number.TokenPos.Line), Message: fmt.Sprintf(
			"the %s is written for engine %s, and this program has engines up to %d; upgrade a2apark", word, number.Raw, newest)}
	}
	return max(1, int(engine)), nil
}

// Calls tells whether a script has a call of word anywhere. It runs nothing.
func Calls(source []byte, word string) (found bool) {
	if file, err := dialect().Parse("", files.CleanText(source), 0); err == nil {
		syntax.Walk(file, func(node syntax.Node) bool {
			found = found || isCallOf(node, word)
			return !found
		})
	}
	return found
}

// declaredEngine prefers a call that is a top-level statement, since that one is sure to run.
func declaredEngine(file *syntax.File, word string) *syntax.Literal {
	for _, statement := range file.Stmts {
		if expression, ok := statement.(*syntax.ExprStmt); ok && isCallOf(expression.X, word) {
			return engineArgument(expression.X)
		}
	}
	var found []*syntax.Literal
	syntax.Walk(file, func(node syntax.Node) bool {
		if isCallOf(node, word) {
			found = append(found, engineArgument(node))
		}
		return true
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func isCallOf(node syntax.Node, word string) bool {
	call, ok := node.(*syntax.CallExpr)
	return ok && isName(call.Fn, word)
}

func isName(node syntax.Node, name string) bool {
	ident, ok := node.(*syntax.Ident)
	return ok && ident.Name == name
}

func engineArgument(node syntax.Node) *syntax.Literal {
	call, _ := node.(*syntax.CallExpr)
	for _, argument := range call.Args {
		if pair, ok := argument.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ && isName(pair.X, "engine") {
			if number, ok := pair.Y.(*syntax.Literal); ok && number.Token == syntax.INT {
				return number
			}
		}
	}
	return nil
}
