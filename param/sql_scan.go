package param

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A layout says where the slots and placeholders of a query are.
type layout struct {
	marks []mark
	slots int
	lists []bool // for each value, whether every use of it is alone in IN (…)
	named bool   // the placeholders have names, so only the driver can count them
}

type mark struct {
	start, end int
	prefix     string // "{}", "?", "$" or "@p"
	numbered   bool
	index      int // of the slot or the value
}

var (
	sqlToken = regexp.MustCompile(`(?s)` + strings.Join([]string{
		`\{\}`,
		`(\?|\$|@p)([0-9]+)\b|\?`,
		`(\$(?:[\pL_]\w*)?\$)`, // opens a dollar-quoted string
		`::|@@\w*`,
		`([:@$]\w+)`,
		// What follows is skipped, since it can hold any of the above.
		`--[^\n]*|/\*.*?\*/`,
		`[Ee]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|` + "`[^`]*`",
		`[\pL_][\pL\pN_$]*`,
	}, "|"))
	beforeList = regexp.MustCompile(`(?i)\bIN\s*\(\s*\z`)
	afterList  = regexp.MustCompile(`\A\s*\)`)
)

// scanSQL reads only the developer's text, so where a dialect quotes in a way
// that it does not know, the result is a wrong count and not an injection.
func scanSQL(query string) (l layout, err error) {
	if strings.TrimSpace(query) == "" {
		return l, errors.New("it is empty")
	}
	for pos := 0; ; {
		at := sqlToken.FindStringIndex(query[pos:])
		if at == nil {
			break
		}
		m := mark{start: pos + at[0], end: pos + at[1]}
		groups := sqlToken.FindStringSubmatch(query[pos:])
		token, prefix, number, dollarQuote, name := groups[0], groups[1], groups[2], groups[3], groups[4]
		pos = m.end
		switch {
		case token == slot || token == "?":
			m.prefix = token
			l.marks = append(l.marks, m)
		case number != "":
			n, err := strconv.ParseUint(number, 10, 16)
			if err != nil || n == 0 {
				return l, errors.New("placeholders are numbered from 1 to 65535")
			}
			m.prefix, m.numbered, m.index = prefix, true, int(n)-1
			l.marks = append(l.marks, m)
		case dollarQuote != "":
			body, _, closed := strings.Cut(query[pos:], dollarQuote)
			if !closed {
				return l, errors.New("a dollar-quoted string is not closed")
			}
			pos += len(body) + len(dollarQuote)
		case name != "":
			l.named = true
		}
	}
	return l, l.number(query)
}

// number gives each mark its index, and finds the values that may be lists.
func (l *layout) number(query string) error {
	if slices.ContainsFunc(l.marks, func(m mark) bool { return m.prefix == "$" }) {
		l.marks = slices.DeleteFunc(l.marks, func(m mark) bool { return m.prefix == "?" })
	}
	var first *mark
	for i := range l.marks {
		m := &l.marks[i]
		if m.prefix == slot {
			m.index = l.slots
			l.slots++
			continue
		}
		if first = cmp.Or(first, m); m.prefix != first.prefix || m.numbered != first.numbered {
			return errors.New("it mixes styles of placeholder")
		}
		if !m.numbered {
			m.index = len(l.lists)
		}
		for len(l.lists) <= m.index {
			l.lists = append(l.lists, true)
		}
		l.lists[m.index] = l.lists[m.index] && beforeList.MatchString(query[:m.start]) && afterList.MatchString(query[m.end:])
	}
	l.named = l.named && first == nil
	return nil
}
