// Package setting lets a library's error give advice about a setting without
// knowing what its user calls it. The library uses plain words, and a command
// spells them as its flags. The package knows no setting and no flag.
package setting

import (
	"fmt"
	"slices"
	"strings"
)

// A Name is a setting in plain words, such as "max calls".
type Name string

func (n Name) String() string { return fmt.Sprintf("setting %q", string(n)) }

// An Error mentions settings.
type Error interface {
	error
	// Spelled returns the error's text, with each setting as spell gives it.
	Spelled(spell func(Name) string) string
}

// Errorf is fmt.Errorf for an Error: each Name among args is a setting.
func Errorf(format string, args ...any) error {
	return &formatted{fmt.Errorf(format, args...), format, args}
}

type formatted struct {
	error
	format string
	args   []any
}

func (f *formatted) Unwrap() error { return f.error }

func (f *formatted) Spelled(spell func(Name) string) string {
	args := slices.Clone(f.args)
	for i, arg := range args {
		if name, ok := arg.(Name); ok {
			args[i] = spell(name)
		}
	}
	return fmt.Errorf(f.format, args...).Error()
}

// Spell returns the text of err, with the settings of every Error in it as spell gives them.
func Spell(err error, spell func(Name) string) string { return respell(err.Error(), err, spell) }

func respell(text string, err error, spell func(Name) string) string {
	//nolint:errorlint // errors.As would stop at the first one, and this walks them all
	if mention, ok := err.(Error); ok {
		text = strings.Replace(text, mention.Error(), mention.Spelled(spell), 1)
	}
	switch wrapper := err.(type) { //nolint:errorlint // as above
	case interface{ Unwrap() error }:
		text = respell(text, wrapper.Unwrap(), spell)
	case interface{ Unwrap() []error }:
		for _, inner := range wrapper.Unwrap() {
			text = respell(text, inner, spell)
		}
	}
	return text
}
