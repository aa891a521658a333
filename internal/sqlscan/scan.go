package sqlscan

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var token = regexp.MustCompile(`(?s)` + strings.Join([]string{
	`\{\}`,
	`(?P<prefix>\?|\$|@p)(?P<number>[0-9]+)\b`,
	`\?`,
	`(?P<dollarQuote>\$(?:[\pL_]\w*)?\$)`,
	`::|@@\w*`, // a cast and a system variable, which are not names of placeholders
	`(?P<name>[:@$]\w+)`,

	// What follows is skipped, since it can hold any of the above.
	`--[^\n]*|/\*.*?\*/`,
	`[Ee]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|` + "`[^`]*`",
	bareName,
}, "|"))

var (
	beforeList = regexp.MustCompile(`(?i)\bIN\s*\(\s*\z`)
	afterList  = regexp.MustCompile(`\A\s*\)`)
)

// Scan returns the layout of a statement.
func Scan(query string) (Layout, error) {
	if strings.TrimSpace(query) == "" {
		return Layout{}, errors.New("it is empty")
	}
	marks, hasNames, err := findMarks(query)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{query: query, marks: withoutOperators(marks)}
	if err := layout.assignIndexes(); err != nil {
		return Layout{}, err
	}
	// Beside other placeholders, what looks like a name is something else, as in v[1:2].
	layout.hasNames = hasNames && layout.Values() == 0
	return layout, nil
}

// findMarks returns the marks outside quotes and comments. Only numbered ones have their index.
func findMarks(query string) (marks []mark, hasNames bool, err error) {
	offset := 0
	for {
		rest := query[offset:]
		bounds := token.FindStringIndex(rest)
		if bounds == nil {
			return marks, hasNames, nil
		}
		groups := token.FindStringSubmatch(rest)
		group := func(name string) string { return groups[token.SubexpIndex(name)] }
		found := mark{start: offset + bounds[0], end: offset + bounds[1]}
		offset = found.end

		switch text := groups[0]; {
		case text == slotStyle.prefix, text == questionStyle.prefix:
			found.style = style{prefix: text}
			marks = append(marks, found)
		case group("number") != "":
			number, err := strconv.ParseUint(group("number"), 10, 16)
			if err != nil || number == 0 {
				return nil, false, errors.New("placeholders are numbered from 1 to 65535")
			}
			found.style = style{prefix: group("prefix"), numbered: true}
			found.index = int(number) - 1
			marks = append(marks, found)
		case group("dollarQuote") != "":
			body, _, isClosed := strings.Cut(query[offset:], text)
			if !isClosed {
				return nil, false, errors.New("a dollar-quoted string is not closed")
			}
			offset += len(body) + len(text)
		case group("name") != "":
			hasNames = true
		}
	}
}

// withoutOperators drops each ? from a statement that has $1, where it is an operator of Postgres.
func withoutOperators(marks []mark) []mark {
	isDollar := func(m mark) bool { return m.style == dollarStyle }
	isQuestion := func(m mark) bool { return m.style.prefix == questionStyle.prefix }
	if !slices.ContainsFunc(marks, isDollar) {
		return marks
	}
	return slices.DeleteFunc(marks, isQuestion)
}

// assignIndexes gives each mark its index, and finds the values that may be lists.
func (l *Layout) assignIndexes() error {
	var firstStyle style
	for i := range l.marks {
		m := &l.marks[i]
		if m.style == slotStyle {
			m.index = l.slots
			l.slots++
			continue
		}

		if l.Values() == 0 {
			firstStyle = m.style
		}
		if m.style != firstStyle {
			return errors.New("it mixes styles of placeholder")
		}
		if !m.style.numbered {
			m.index = l.Values()
		}
		for l.Values() <= m.index {
			l.takesList = append(l.takesList, true)
		}
		if !l.standsAloneInList(*m) {
			l.takesList[m.index] = false
		}
	}
	return nil
}

func (l *Layout) standsAloneInList(m mark) bool {
	return beforeList.MatchString(l.query[:m.start]) && afterList.MatchString(l.query[m.end:])
}
