package starter

import (
	"regexp"
	"slices"
	"strings"
)

// Servers returns the draft's items for the list of servers.
func (d *Draft) Servers() string { return d.servers.String() }

// Rules returns the items for the list of rules, with ids that a file is unlikely to have.
func (d *Draft) Rules(allowed, confirmed []string) string {
	return rule(d.Names[0]+"-reading", "allow", allowed) + rule(d.Names[0]+"-the-rest", "confirm", confirmed)
}

// Insert returns a file with the items at the end of the list under a top key, and all else as it
// was. It reports false unless that list is empty or has an item a line. It goes by the look of
// the lines, so load the result before you save it.
func Insert(file, key, items string) (string, bool) {
	if items == "" {
		return file, true
	}
	lineBreak := "\n"
	if strings.Contains(file, "\r\n") {
		lineBreak = "\r\n"
	}
	if !strings.HasSuffix(file, "\n") {
		file += lineBreak
	}
	lines := slices.Collect(strings.Lines(file))

	heading := regexp.MustCompile(`^(\x{FEFF}?` + key + `:)(?: *\[\])?(\s*(?:#.*\n)?)$`)
	at := slices.IndexFunc(lines, heading.MatchString)
	if at < 0 {
		return "", false
	}
	lines[at] = heading.ReplaceAllString(lines[at], "$1$2") // without any []
	length, indentation := measureList(lines[at+1:])

	var added []string
	for line := range strings.Lines(items) {
		line = indentation + strings.TrimPrefix(line, itemIndentation)
		added = append(added, strings.Replace(line, "\n", lineBreak, 1))
	}
	return strings.Join(slices.Insert(lines, at+1+length, added...), ""), true
}

// itemIndentation is that of a draft's items.
const itemIndentation = "  "

// measureList returns how many of the lines are a list's, without the comments after it, and how
// its items are indented.
func measureList(lines []string) (length int, indentation string) {
	indentation = itemIndentation
	for i, line := range lines {
		text := strings.TrimLeft(line, " ")
		if strings.TrimSpace(text) == "" || strings.HasPrefix(text, "#") {
			continue
		}
		if isNextKey := text == line && !strings.HasPrefix(text, "-"); isNextKey {
			break
		}
		if length == 0 {
			indentation = strings.TrimSuffix(line, text)
		}
		length = i + 1
	}
	return length, indentation
}
