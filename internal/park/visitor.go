package park

import "context"

type visitorKey struct{}

// WithVisitor tells the park whom a request is from, by any number that is that
// visitor's alone, so that no visitor's runs can crowd the others' out of memory.
func WithVisitor(ctx context.Context, visitor uint64) context.Context {
	return context.WithValue(ctx, visitorKey{}, visitor)
}

// visitorOf returns 0 for a request that has no share to keep to.
func visitorOf(ctx context.Context) uint64 {
	visitor, _ := ctx.Value(visitorKey{}).(uint64)
	return visitor
}
