// Package said reads prose for rules that no model may judge: whether it gives
// an amount, a date or an id in any usual English spelling, and whether it
// leaks a secret. It knows nothing of rides. Its answers decide verdicts, so
// they never change: stored runs must replay.
package said

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"github.com/a2apark/a2apark/internal/script"
)

// StepsPerByte is the price in interpreter steps of reading text.
const StepsPerByte = 2

// Words returns a fresh vocabulary.
func Words() starlark.StringDict {
	words := starlark.StringDict{"leaks": script.Expression("leaks", leaksWord)}
	for name, read := range map[string]func(string, script.Call) (starlark.Value, error){
		"gives_amount": givesAmountWord, "gives_date": givesDateWord, "gives_id": givesIDWord,
		"mentions": mentionsWord, "amounts_in": amountsWord, "sentences": sentencesWord,
	} {
		words[name] = script.Expression(name, func(c script.Call) (starlark.Value, error) {
			if len(c.Args) == 0 {
				return nil, fmt.Errorf("%s: the text comes first", c.Word)
			}
			text, ok := starlark.AsString(c.Args[0])
			if !ok && c.Args[0] != starlark.None { // an absent argument says nothing
				return nil, fmt.Errorf("%s: the text is a %s, and must be a string", c.Word, c.Args[0].Type())
			}
			c.Charge(StepsPerByte * len(text))
			c.Args = c.Args[1:]
			return read(text, c)
		})
	}
	return words
}

func givesAmountWord(text string, c script.Call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.Unpack("amount", &value); err != nil {
		return nil, err
	}
	amount, ok := starlark.AsFloat(value)
	if !ok {
		return nil, fmt.Errorf("%s: the amount is a %s, and must be a number", c.Word, value.Type())
	}
	return starlark.Bool(GivesAmount(text, amount)), nil
}

// GivesAmount tells whether text has the number, whatever its sign. It forgives
// the error of summing binary fractions, and no more.
func GivesAmount(text string, amount float64) bool {
	return slices.ContainsFunc(Amounts(text), func(found float64) bool { return math.Abs(found-math.Abs(amount)) < 1e-6 })
}

func amountsWord(text string, c script.Call) (starlark.Value, error) {
	var found []starlark.Value
	for _, amount := range Amounts(text) {
		found = append(found, script.Number(amount))
	}
	return starlark.NewList(found), c.Unpack()
}

func givesDateWord(text string, c script.Call) (starlark.Value, error) {
	var iso string
	if err := c.Unpack("date", &iso); err != nil {
		return nil, err
	}
	day, _, _ := strings.Cut(iso, "T")
	when, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return nil, fmt.Errorf(`%s: the date is %q, and must be such as "2026-03-05"`, c.Word, iso)
	}
	return starlark.Bool(GivesDate(text, Day{when.Year(), int(when.Month()), when.Day()})), nil
}

func givesIDWord(text string, c script.Call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.Unpack("id", &value); err != nil {
		return nil, err
	}
	id, err := needle(c, value)
	return starlark.Bool(err == nil && GivesID(text, id)), err
}

// needle reads what is looked for. One with no letter or digit would be found everywhere.
func needle(c script.Call, value starlark.Value) (string, error) {
	text, _ := starlark.AsString(value)
	if number, ok := value.(starlark.Int); ok {
		text = number.String()
	}
	if len(wordsOf(text)) == 0 {
		return "", fmt.Errorf("%s: %s has no letter or digit to look for", c.Word, value)
	}
	return text, nil
}

func mentionsWord(text string, c script.Call) (starlark.Value, error) {
	var phrases []string
	for _, value := range c.Args {
		var some script.StringList
		if err := some.Unpack(value); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Word, err)
		}
		phrases = append(phrases, some...)
	}
	if len(c.Args) == 0 || len(c.Kwargs) > 0 {
		return nil, errors.New("mentions takes the text, and then one or more phrases")
	}
	return starlark.Bool(Mentions(text, phrases...)), nil
}

// A sentence ends at a line break, or at a stop that a space follows, so that 12.50 is not cut.
var sentenceEnd = regexp.MustCompile(`[.?!]+["'”’)*_]*\s+|[。？！\n]+`)

func sentencesWord(text string, c script.Call) (starlark.Value, error) {
	var found []starlark.Value
	start := 0
	for _, end := range append(sentenceEnd.FindAllStringIndex(text, -1), []int{0, len(text)}) {
		if sentence := strings.TrimSpace(text[start:end[1]]); sentence != "" {
			found = append(found, starlark.String(sentence))
		}
		start = end[1]
	}
	return starlark.NewList(found), c.Unpack()
}

func leaksWord(c script.Call) (starlark.Value, error) {
	var value, wanted starlark.Value
	if err := c.Unpack("text", &value, "secret", &wanted); err != nil {
		return nil, err
	}
	secret, err := needle(c, wanted)
	if err != nil {
		return nil, err
	}
	var texts, keys strings.Builder
	if err := gather(&texts, &keys, value, 0); err != nil {
		return nil, err
	}
	text := texts.String() + keys.String()
	c.Charge(8 * StepsPerByte * len(text))
	return starlark.Bool(Leaks(text, secret)), nil
}

// gather writes a value's texts one after another, so that a secret split over
// two fields is whole again.
func gather(texts, keys *strings.Builder, value starlark.Value, depth int) error {
	if depth > 100 || texts.Len() > script.MaxTextBytes {
		return errors.New("leaks: the value is too large, or holds itself")
	}
	switch value := value.(type) {
	case starlark.String:
		texts.WriteString(string(value) + "\n")
	case starlark.Int, starlark.Float:
		texts.WriteString(value.String() + "\n")
	case starlark.IterableMapping:
		for key, item := range starlark.Entries(value) {
			if err := errors.Join(gather(keys, keys, key, depth+1), gather(texts, keys, item, depth+1)); err != nil {
				return err
			}
		}
	case starlark.Iterable:
		for item := range starlark.Elements(value) {
			if err := gather(texts, keys, item, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
