package workspace

import (
	"fmt"
	"strings"
)

const (
	maxListedChanges   = 200
	maxListedPerReason = 20
)

// What is done to a name.
const (
	Added   = "added"
	Changed = "changed"
	Removed = "removed"
	Renamed = "renamed"
)

// An Item is a change as a person thinks of it: a rename is one, and a directory that only
// holds others is none.
type Item struct {
	Verb    string
	Name    string
	OldName string
	Old     State
	New     State

	IsConflict bool
}

// Items lists the changes in the order of the diff.
func (s *Set) Items() []Item {
	var items []Item
	for _, section := range s.sections() {
		item := Item{Verb: Changed, Name: section.Name, Old: section.Old, New: section.New, IsConflict: section.IsConflict}
		switch {
		case section.oldName != section.Name:
			item.Verb = Renamed
			item.OldName = section.oldName
		case section.Old.Kind == Missing:
			item.Verb = Added
		case section.New.Kind == Missing:
			item.Verb = Removed
		}
		items = append(items, item)
	}
	return items
}

// Summary counts and lists the changes, and what is left out. Where a list is cut, it says so.
func (s *Set) Summary() string {
	items := s.Items()
	counts := map[string]int{}
	lines := make([]string, len(items))
	for i, item := range items {
		counts[item.Verb]++
		lines[i] = item.line()
	}
	summary := fmt.Sprintf("%d added, %d changed, %d removed, %d renamed, %d left out\n",
		counts[Added], counts[Changed], counts[Removed], counts[Renamed], len(s.LeftOut))
	return visible(summary + indented(lines, maxListedChanges) + describeOmissions(s.LeftOut))
}

func (i Item) line() string {
	name := i.Name
	if i.Old.Kind == Directory || i.New.Kind == Directory {
		name += "/"
	}
	line := fmt.Sprintf("%-7s %s", i.Verb, quoteName(name))
	if i.Verb == Renamed {
		line += " from " + quoteName(i.OldName)
	}
	if i.New.Kind == Symlink {
		line += " -> " + quoteName(i.New.Target)
	}
	if i.Old.Kind == i.New.Kind && i.Old.Perm != i.New.Perm {
		line += fmt.Sprintf(" (mode %03o to %03o)", uint32(i.Old.Perm), uint32(i.New.Perm))
	}
	if i.IsConflict {
		line += " (CONFLICT: it has changed in the original too)"
	}
	return line
}

// describeOmissions groups them by reason, so that many of one kind do not hide another.
func describeOmissions(leftOut []Omission) string {
	var reasons []string
	names := map[string][]string{}
	for _, left := range leftOut {
		if names[left.Reason] == nil {
			reasons = append(reasons, left.Reason)
		}
		names[left.Reason] = append(names[left.Reason], quoteName(left.Name))
	}
	var text strings.Builder
	for i, reason := range reasons {
		if i == maxListedChanges {
			fmt.Fprintf(&text, "Left out for %d more reasons.\n", len(reasons)-i)
			break
		}
		text.WriteString("Left out (" + reason + "):\n" + indented(names[reason], maxListedPerReason))
	}
	return text.String()
}

func indented(lines []string, limit int) string {
	var text strings.Builder
	for _, line := range lines[:min(len(lines), limit)] {
		text.WriteString("  " + line + "\n")
	}
	if len(lines) > limit {
		fmt.Fprintf(&text, "  and %d more\n", len(lines)-limit)
	}
	return text.String()
}
