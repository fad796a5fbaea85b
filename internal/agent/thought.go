package agent

import (
	"regexp"
	"strings"
)

// The marks that models put round their reasoning, which a server with no
// parser for them leaves in the text.
const (
	thoughtNames = `(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis)`
	thoughtOpens = `<` + thoughtNames + `(?:\s[^<>]*)?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING|inner_prefix)\|>|<\|channel>thought|<\|channel\|>analysis`
	thoughtEnds  = `</` + thoughtNames + `>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING|inner_suffix)\|>|<channel\|>|` +
		`(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|assistantfinal`
)

var (
	thoughtMark = regexp.MustCompile(`(?i)(` + thoughtOpens + `)|` + thoughtEnds)
	thoughtEnd  = regexp.MustCompile(`(?i)` + thoughtEnds)
)

// openingThoughts have marks that are also ordinary words or markup, and so count
// only as a pair that opens the text: Granite's, Open WebUI's, and a fence.
var openingThoughts = []*regexp.Regexp{
	regexp.MustCompile(`(?s)^\s*Here is my thought process:(.*?)Here is my response:`),
	regexp.MustCompile(`(?s)^\s*<details type="reasoning"[^<>]*>(.*?)</details>`),
	// A fence within it names its language, which the closing one does not.
	regexp.MustCompile("(?s)^\\s*```" + thoughtNames + "\n((?:```\\w.*?```|.)*?)```(?:\\s|$)"),
}

const mostMarks = 100

// separateThought moves what was only thought from Text to Reasoning. A thought
// that never ends runs to the end of the text, and one with no beginning from
// its start, since some chat templates write the opening mark themselves. A
// mark inside a JSON object is the agent's data.
func (a *Answer) separateThought() {
	for _, pair := range openingThoughts {
		if found := pair.FindStringSubmatch(a.Text); found != nil {
			a.Text = strings.TrimSpace(a.Text[len(found[0]):])
			a.Reasoning = strings.Join(present(a.Reasoning, strings.TrimSpace(found[1])), "\n")
		}
	}
	text := a.Text
	if !strings.ContainsAny(text, "<[◁") && !strings.Contains(text, "assistantfinal") {
		return
	}
	var said, thought []string
	for at, searched, marks := 0, 0, 0; ; marks++ {
		if marks == mostMarks {
			// Each can take a pass over the text, and so many are no answer.
			said, thought = nil, []string{text}
			break
		}
		mark := thoughtMark.FindStringSubmatchIndex(text[searched:])
		if mark == nil {
			said = append(said, text[at:])
			break
		}
		start, end, opens := searched+mark[0], searched+mark[1], mark[2] >= 0
		if past := pastObjectAround(text, searched, start); past > start {
			searched = past
			continue
		}
		if opens {
			inside, length := text[end:], len(text)-end
			if ending := thoughtEndIn(text[start:end], inside); ending != nil {
				inside, length = inside[:ending[0]], ending[1]
			}
			said, thought, end = append(said, text[at:start]), append(thought, inside), end+length
		} else {
			said, thought = nil, append(append(thought, said...), text[at:start])
		}
		at, searched = end, end
	}
	if thought != nil {
		a.Text = strings.TrimSpace(strings.Join(said, ""))
		a.Reasoning = strings.TrimSpace(strings.Join(present(append([]string{a.Reasoning}, thought...)...), "\n"))
	}
}

var tagName = regexp.MustCompile(`^<([\w:]+)`)

// thoughtEndIn finds the end of a thought. A tag is ended by its own name, since
// a thought may hold a reflection.
func thoughtEndIn(opening, text string) []int {
	if name := tagName.FindStringSubmatch(opening); name != nil {
		if at := strings.Index(text, "</"+name[1]+">"); at >= 0 {
			return []int{at, at + len(name[1]) + len("</>")}
		}
	}
	return thoughtEnd.FindStringIndex(text)
}

// pastObjectAround returns the end of the JSON object that holds the given
// place, looking from an earlier place on, or 0 if none does.
func pastObjectAround(text string, from, place int) int {
	for object := range objectsIn(text[from:]) {
		if from+object.start > place {
			break
		}
		if from+object.end > place {
			return from + object.end
		}
	}
	return 0
}
