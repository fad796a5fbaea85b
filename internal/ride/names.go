package ride

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// A name goes into run ids, URLs and file names as it is.
	namePattern    = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	versionPattern = regexp.MustCompile(`^[A-Za-z0-9.-]{1,20}$`)
	codePattern    = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,39}$`)
)

func checkName(what, name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%s %q must be up to 40 lower-case letters, digits, - and _, starting with a letter", what, name)
	}
	return nil
}

func checkCode(what, code string) error {
	if !codePattern.MatchString(code) {
		return fmt.Errorf("%s %q must be up to 40 capitals, digits and _, starting with a letter", what, code)
	}
	return nil
}

// prose folds the line breaks and indentation of a triple-quoted string.
func prose(text string) string { return strings.Join(strings.Fields(text), " ") }
