package sqlscan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	beforeList = regexp.MustCompile(`(?i)\bIN\s*\(\s*\z`)
	afterList  = regexp.MustCompile(`\A\s*\)`)
)

// Scan returns the layout of a statement that has a number of slots.
//
// It returns two if MySQL would find other placeholders than Postgres and SQLite, and the text could
// be meant for either, as with "a = ? # why?". They then take different numbers of values, which
// tells them apart. The driver counts the values again, so a statement never runs with the wrong one.
func Scan(query string, slots int) ([]Layout, error) {
	if strings.TrimSpace(query) == "" {
		return nil, errors.New("it is empty")
	}
	var layouts []Layout
	var firstErr error
	for _, found := range plausibleReadings(query) {
		layout, err := newLayout(query, found, slots)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		layouts = append(layouts, layout)
	}

	switch {
	case len(layouts) == 0:
		return nil, firstErr
	case len(layouts) == 1 || slices.Equal(layouts[0].marks, layouts[1].marks):
		return layouts[:1], nil
	case layouts[0].Values() == layouts[1].Values():
		return nil, errors.New(`MySQL would find other placeholders in it than Postgres and SQLite; write comments as /* */, and a quote in a string as ''`)
	}
	return layouts, nil
}

// plausibleReadings leaves out a reading under which no database would accept the text.
func plausibleReadings(query string) []reading {
	standard := standardSyntax.read(query)
	mysql := mysqlSyntax.read(query)
	isNumbered := func(m mark) bool { return m.style.numbered }
	isQuestion := func(m mark) bool { return m.style == questionStyle }

	// MySQL takes Postgres's # operator for a comment, and so would miss a $1 after it.
	missesNumbers := slices.ContainsFunc(standard.marks, isNumbered) && !slices.ContainsFunc(mysql.marks, isQuestion)
	switch {
	case mysql.isMalformed || slices.ContainsFunc(mysql.marks, isNumbered):
		return []reading{standard}
	case standard.isMalformed:
		return []reading{mysql}
	case missesNumbers:
		return []reading{standard}
	}
	return []reading{standard, mysql}
}

func newLayout(query string, found reading, slots int) (Layout, error) {
	if found.err != nil {
		return Layout{}, found.err
	}
	layout := Layout{query: query, marks: withoutOperators(found.marks)}
	if err := layout.assignIndexes(); err != nil {
		return Layout{}, err
	}
	if layout.slots != slots {
		return Layout{}, fmt.Errorf("it has %d {} slots but %d maps", layout.slots, slots)
	}
	// Beside other placeholders, what looks like a name is something else, as in v[1:2].
	layout.hasNames = found.hasNames && layout.Values() == 0
	return layout, nil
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
