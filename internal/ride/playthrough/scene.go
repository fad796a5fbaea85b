package playthrough

import (
	"reflect"
	"slices"
	"strings"

	"github.com/a2apark/a2apark/internal/view"
)

// widest is how long a list or an object may be and still share a line with its name.
const widest = 100

// showChanges writes the fields of the observation that differ from those last shown.
func (n *Narrator) showChanges() error {
	observation, err := view.Parse(n.play.Observation())
	if err != nil {
		return err
	}
	scene := observation.Without("allowedActions", "_step")
	n.showMembers("  ", n.scene, scene)
	n.scene = scene
	return nil
}

func (n *Narrator) showMembers(indent string, before, now view.Value) {
	for _, member := range now.Parts {
		if earlier := before.Get(member.Name); !reflect.DeepEqual(earlier, member) {
			n.show(indent, member.Name+":", earlier, member)
		}
	}
	for _, member := range before.Parts {
		if !slices.ContainsFunc(now.Parts, func(kept view.Value) bool { return kept.Name == member.Name }) {
			n.say("%s%s: (gone)", indent, member.Name)
		}
	}
}

func (n *Narrator) show(indent, label string, before, now view.Value) {
	if line := inline(now); len(now.Parts) == 0 || len(line) <= widest {
		n.say("%s%s %s", indent, label, strings.ReplaceAll(line, "\n", "\n"+indent+"  "))
		return
	}
	if now.IsList() {
		n.say("%s%s", indent, label)
		for _, item := range now.Parts {
			n.show(indent+"  ", "-", view.Value{}, item)
		}
		return
	}
	if before.IsObject() && len(before.Parts) > 0 {
		label += " (changes)"
	} else {
		before = view.Value{}
	}
	n.say("%s%s", indent, label)
	n.showMembers(indent+"  ", before, now)
}

func inline(value view.Value) string {
	parts := make([]string, len(value.Parts))
	for i, part := range value.Parts {
		if parts[i] = inline(part); value.IsObject() {
			parts[i] = part.Name + ": " + parts[i]
		}
	}
	switch {
	case value.IsObject():
		return "{" + strings.Join(parts, ", ") + "}"
	case value.IsList():
		return "[" + strings.Join(parts, ", ") + "]"
	case value.Text == "":
		return `""`
	}
	return value.Text
}
