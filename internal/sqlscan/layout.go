// Package sqlscan finds the slots and placeholders in a program's own SQL statement, and
// writes the statement out with its slots filled and its lists expanded.
//
// It reads only the developer's constant, never a model's text. So where a dialect quotes in
// a way that it does not know, the result is a wrong count of values and not SQL injection.
// Nothing says which database a statement is for, so it is read both as MySQL and as the others would.
//
// Start at [Scan], and then read [Layout.Expand].
package sqlscan

import (
	"regexp"
	"strconv"
	"strings"
)

// A Layout says where the slots and placeholders of a statement are.
type Layout struct {
	query     string
	marks     []mark
	slots     int
	takesList []bool // for each value
	hasNames  bool
}

// A mark is a slot or a placeholder.
type mark struct {
	start, end int
	style      style
	index      int // of the slot or the value
}

// A style is how a mark is written.
type style struct {
	prefix   string // "{}", "?", "$" or "@p"
	numbered bool
}

var (
	slotStyle     = style{prefix: "{}"}
	questionStyle = style{prefix: "?"}
	dollarStyle   = style{prefix: "$", numbered: true}
)

// Slots returns the number of {} slots.
func (l *Layout) Slots() int { return l.slots }

// Values returns the number of values that the placeholders take. It is zero if they have names.
func (l *Layout) Values() int { return len(l.takesList) }

// Fits reports whether the slots and placeholders take a number of arguments. Only the driver
// can count placeholders that have names.
func (l *Layout) Fits(arguments int) bool {
	want := l.Slots() + l.Values()
	return arguments == want || arguments > want && l.hasNames
}

// TakesList reports whether every use of the value at a position stands alone in IN (…).
func (l *Layout) TakesList(position int) bool {
	return position < len(l.takesList) && l.takesList[position]
}

// Expand fills the slots with identifiers, and gives each item of a list its own placeholder.
// For each value, ends has the number of items in it and in all the values before it.
//
// Numbers keep their order, since SQLite binds $2 and $1 as it meets them.
func (l *Layout) Expand(identifiers []string, ends []int) string {
	hasList := len(ends) > 0 && ends[len(ends)-1] > len(ends)
	if l.slots == 0 && !hasList {
		return l.query
	}
	var out strings.Builder
	copied := 0
	for _, m := range l.marks {
		out.WriteString(l.query[copied:m.start])
		copied = m.end
		switch {
		case m.style == slotStyle:
			out.WriteString(identifiers[m.index])
		case m.index == 0:
			m.style.write(&out, 0, ends[0])
		default:
			m.style.write(&out, ends[m.index-1], ends[m.index])
		}
	}
	out.WriteString(l.query[copied:])
	return out.String()
}

// write writes a placeholder for each item from first up to end.
func (s style) write(out *strings.Builder, first, end int) {
	for item := first; item < end; item++ {
		if item > first {
			out.WriteString(", ")
		}
		out.WriteString(s.prefix)
		if s.numbered {
			out.WriteString(strconv.Itoa(item + 1))
		}
	}
}

const (
	bareName       = `[\pL_][\pL\pN_$]*`
	quotedName     = `"[^"\\]+"`
	backtickedName = "`[^`]+`"
	bracketedName  = `\[[^\]'"]+\]`

	anyName = `(?:` + bareName + `|` + quotedName + `|` + backtickedName + `|` + bracketedName + `)`
	sortKey = anyName + `(?:\.` + anyName + `)*(?: (?:ASC|DESC))?(?: NULLS (?:FIRST|LAST))?`
)

var identifierList = regexp.MustCompile(`(?i)\A` + sortKey + `(?:, ?` + sortKey + `)*\z`)

// IsIdentifierList reports whether text is one identifier or several, each perhaps
// qualified, quoted or with a sort direction.
func IsIdentifierList(text string) bool { return identifierList.MatchString(text) }
