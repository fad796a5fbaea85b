package audit

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// maxShown is how many mismatches of one check a Result spells out.
const maxShown = 20

// findings gathers the outcome of every comparison.
type findings struct {
	checks       []Check
	byName       map[string]*Check
	shown        []Mismatch
	made, failed int
	// incomplete says that a planned trial has no completed attempt.
	incomplete bool
}

func newFindings() *findings {
	f := &findings{checks: Checks(), byName: map[string]*Check{}}
	for i := range f.checks {
		f.byName[f.checks[i].Name] = &f.checks[i]
	}
	return f
}

// A place is where comparisons are made: a file, and perhaps a record of it.
type place struct {
	*findings
	file   string
	record int
}

func (f *findings) in(file string) place { return place{f, file, 0} }

// expect counts one comparison of a check, which failed unless ok, and returns ok.
func (p place) expect(name string, ok bool, format string, args ...any) bool {
	check := p.byName[name]
	check.Made++
	p.made++
	if ok {
		return true
	}
	p.failed++
	check.Mismatches++
	if check.Mismatches <= maxShown {
		p.shown = append(p.shown, Mismatch{name, printable(p.file), p.record, printable(fmt.Sprintf(format, args...))})
	}
	return false
}

// expectNil is expect for a step that must give no error.
func (p place) expectNil(name string, err error) bool { return p.expect(name, err == nil, "%v", err) }

// skip marks checks as not made everywhere. A name that ends in a dot stands for a group.
func (f *findings) skip(reason string, names ...string) {
	for i := range f.checks {
		check := &f.checks[i]
		for _, name := range names {
			if check.Name == name || strings.HasSuffix(name, ".") && strings.HasPrefix(check.Name, name) {
				check.Reason = cmp.Or(check.Reason, printable(reason))
			}
		}
	}
}

// settle gives each check the status that its comparisons so far call for.
func (f *findings) settle() {
	for i := range f.checks {
		switch check := &f.checks[i]; {
		case check.Mismatches > 0:
			check.Status = Failed
		case f.incomplete && check.Name == "design.complete":
			check.Status = Incomplete
		case check.Reason != "":
			check.Status = NotCheckable
		case check.Made > 0:
			check.Status = Passed
		}
	}
}

// printable makes a stranger's text short, and harmless in a terminal.
func printable(text string) string {
	const most = 600
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

// difference shows where two texts part. It works only when it is printed.
type difference struct{ got, want string }

func (d difference) String() string {
	at := 0
	for at < min(len(d.got), len(d.want)) && d.got[at] == d.want[at] {
		at++
	}
	from := max(0, at-30)
	return fmt.Sprintf("from byte %d it has %.120q where %.120q is due", from, d.got[from:], d.want[from:])
}
