package a2a

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// A skill is what a command asks for.
type skill string

const (
	skillHelp  skill = "help"
	skillList  skill = "list_rides"
	skillStart skill = "start_ride"
	skillAct   skill = "act"
	skillTour  skill = "start_tour"
	skillNext  skill = "next_ride"
	// skillGarbled is help for text that was meant to be JSON. No caller names it.
	skillGarbled skill = "garbled"
)

// A command is a skill with its arguments.
type command struct {
	skill skill
	start park.Start
	act   park.Act
	tour  string
	next  park.Next
}

// parseCommand reads a JSON object such as {"skill":"list_rides"}.
func parseCommand(object []byte) (c command, err error) {
	var fields struct {
		Skill string `json:"skill"`
	}
	if err := park.Decode(object, &fields); err != nil {
		return c, err
	}
	const skills = "list_rides, start_ride, act, start_tour, next_ride and help"
	c.skill = skill(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(fields.Skill)), "-", "_"))
	switch c.skill {
	case skillHelp, skillList:
	case skillStart:
		c.start, err = park.ParseStart(object)
	case skillAct, "act_in_ride":
		c.skill = skillAct
		c.act, err = park.ParseAct(object)
	case skillTour:
		c.tour, err = park.ParseTourName(object)
	case skillNext:
		c.next, err = park.ParseNext(object)
	case "":
		err = park.Errorf(park.CodeBadRequest, `the command has no "skill"; the skills are %s`, skills)
	default:
		err = park.Errorf(park.CodeBadRequest, "there is no skill %.64q; the skills are %s", fields.Skill, skills)
	}
	return c, err
}

var phrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(?:list|show)[\s_-]+(?:the\s+)?(?:rides|tracks)|start\s+([\w-]+)(?:\s+(?:at\s+)?level\s+(\d+))?(?:\s+as\s+.+)?)[.!]?$`)
})

var tourPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:start|take)[\s_-]+(?:(?:the|a)\s+)?(?:(short|grand)\s+)?tour[.!]?$`)
})

// maxPhrase spares the pattern a megabyte of prose.
const maxPhrase = 500

// parseText reads a command in JSON, which a model may have put in a code fence,
// or a phrase. Any other text asks for help.
func parseText(text string) (command, error) {
	if fenced, ok := strings.CutPrefix(text, "```"); ok {
		text = strings.TrimSpace(strings.TrimPrefix(strings.TrimSuffix(fenced, "```"), "json"))
	}
	if object := jsontext.Value(text); bytes.HasPrefix(object, []byte("{")) {
		if !object.IsValid(door.Lenient) {
			return command{skill: skillGarbled}, nil
		}
		return parseCommand(object)
	}
	var words []string
	if len(text) <= maxPhrase {
		if route := tourPhrase().FindStringSubmatch(text); route != nil {
			return command{skill: skillTour, tour: route[1]}, nil
		}
		words = phrase().FindStringSubmatch(text)
	}
	switch {
	case words == nil:
		return command{skill: skillHelp}, nil
	case words[1] == "":
		return command{skill: skillList}, nil
	}
	c := command{skill: skillStart, start: park.Start{RideID: words[1]}}
	var err error
	if words[2] != "" {
		c.start.Level, err = park.ParseLevel(words[2])
	}
	return c, err
}
