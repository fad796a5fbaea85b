package playthrough

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/a2apark/a2apark/internal/ride"
)

// Commands tells a player what can be typed.
const Commands = `Type an action and its arguments, in order or as name=value, with "double quotes"
around words that belong together; or type it as JSON. 'help' lists the actions,
'look' shows everything in sight, and 'quit' stops. In an engine 2 ride, all that
follows 'say' is your words.`

// Converse takes one action from each line of in until the play ends, or walks
// away when the lines do. With a prompt it takes its reader for a person, who is
// told of a line that makes no sense and tries again. Without one, such a line
// is an error, since the lines after it would play out of step.
func (n *Narrator) Converse(ctx context.Context, in io.Reader, prompt io.Writer) error {
	if prompt == nil {
		in = transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 2*ride.MaxCallBytes)
	for number := 1; n.Result() == nil; number++ {
		if prompt != nil {
			fmt.Fprint(prompt, "\n> ")
		}
		more, err := scan(ctx, lines)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if !more {
			return n.Stop()
		}
		line := strings.TrimSpace(lines.Text())
		if done, err := n.command(line); err != nil {
			return err
		} else if done {
			continue
		}
		action, err := ParseLine(n.ride, line)
		switch {
		case err == nil:
			if err := n.Act(action); err != nil {
				return err
			}
		case prompt != nil:
			fmt.Fprintf(prompt, "%v. No step was used.\n", err)
		default:
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// command carries out a line that is no action. A ride's own LOOK or QUIT is
// reached in capitals, or as JSON.
func (n *Narrator) command(line string) (done bool, err error) {
	switch {
	case line == "help" || line == "?":
		n.Help()
	case line == "look":
		err = n.Look()
	case line == "quit":
		err = n.Stop()
	case line != "" && line[0] != '#':
		return false, nil
	}
	return true, err
}

// scan gives up on a read that ctx outlasts, since a terminal's can't be interrupted.
func scan(ctx context.Context, lines *bufio.Scanner) (bool, error) {
	scanned := make(chan bool, 1)
	go func() { scanned <- lines.Scan() }()
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case more := <-scanned:
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return false, ride.ErrActionTooLarge
		}
		return more, lines.Err()
	}
}
