package param

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// SQL is the policy for one statement whose text is fixed. It keeps values from
// becoming SQL. Which rows a value may select is for the statement to say: bind
// the customer from the session, not from the model.
type SQL struct{ r *sqlRules }

type sqlRules struct {
	query       string
	layout      layout
	identifiers []allowlist.Map[string]
}

// NewSQL returns the policy for a query, with the driver's own placeholders: ?,
// ?1, $1, @p1 or names. In a query that has $1, a ? is an operator.
//
// A placeholder that stands alone in IN (…) also takes a slice, unless it has a
// name. Each {} outside quotes is a slot for a table or a column, which nothing
// but its own Map can fill:
//
//	sorts := allowlist.MustMap(map[string]string{"newest": "placed DESC", "price": "cents"})
//	list := param.MustSQL("SELECT id FROM orders WHERE status IN (?) ORDER BY {}", sorts)
//	stmt, err := list.Bind(args.Sort, args.Statuses)
//
// Each value of such a Map must be an identifier, perhaps qualified, quoted or
// with a sort direction, or a list of them.
func NewSQL(query constant, identifiers ...allowlist.Map[string]) (SQL, error) {
	r := &sqlRules{query: string(query), identifiers: slices.Clone(identifiers)}
	var err error
	if r.layout, err = scanSQL(r.query); err == nil {
		err = r.vetIdentifiers()
	}
	if err != nil {
		return SQL{}, fmt.Errorf("param: SQL %q: %w", query, err)
	}
	return SQL{r}, nil
}

// MustSQL is like [NewSQL] but panics on error.
func MustSQL(query constant, identifiers ...allowlist.Map[string]) SQL {
	return must.Get(NewSQL(query, identifiers...))
}

const (
	sqlName    = "(?:[\\pL_][\\pL\\pN_$]*|\"[^\"\\\\]+\"|`[^`]+`|\\[[^\\]'\"]+\\])"
	sqlSortKey = sqlName + `(?:\.` + sqlName + `)*(?: (?:ASC|DESC))?(?: NULLS (?:FIRST|LAST))?`
)

var sqlIdentifiers = regexp.MustCompile(`(?i)\A` + sqlSortKey + `(?:, ?` + sqlSortKey + `)*\z`)

func (r *sqlRules) vetIdentifiers() error {
	if len(r.identifiers) != r.layout.slots {
		return fmt.Errorf("it has %d {} slots but %d maps", r.layout.slots, len(r.identifiers))
	}
	for _, m := range r.identifiers {
		values := m.Values()
		if values == nil {
			return errors.New("a slot has the zero Map")
		}
		for _, v := range values {
			if !sqlIdentifiers.MatchString(v) {
				return fmt.Errorf("%q is not an identifier", v)
			}
		}
	}
	return nil
}

// String returns the query as it was written.
func (s SQL) String() string {
	if s.r == nil {
		return ""
	}
	return s.r.query
}

// Bind takes the model's name for each {} slot, and then a value for each
// placeholder. A value is nil, a bool, a number, a string, a []byte, a time.Time,
// a driver.Valuer, or a pointer to one, and is copied. A list has from 1 to
// 10,000 values. Together the values are limited to 16 MiB.
func (s SQL) Bind(args ...any) (Statement, error) {
	if s.r == nil {
		return Statement{}, refuse.Zero()
	}
	l := &s.r.layout
	if want := l.slots + len(l.lists); len(args) < want || len(args) > want && !l.named {
		return Statement{}, wrongCount(len(args), want)
	}

	identifiers := make([]string, l.slots)
	for i, m := range s.r.identifiers {
		name := reflect.ValueOf(args[i])
		if name.Kind() != reflect.String {
			return Statement{}, invalid(i, "must be one of "+refuse.List(m.Names()))
		}
		var err error
		if identifiers[i], err = m.Accept(name.String()); err != nil {
			return Statement{}, inSlot(i, err)
		}
	}

	values := sqlValues{flat: make([]any, 0, len(args)), ends: make([]int, 0, len(args))}
	for n, arg := range args[l.slots:] {
		if err := values.add(l.slots+n, arg, n < len(l.lists) && l.lists[n]); err != nil {
			return Statement{}, err
		}
	}
	query := s.r.query
	if l.slots > 0 || len(values.flat) > len(values.ends) {
		query = s.r.expand(identifiers, values.ends)
	}
	return Statement{s.r, query, values.flat}, nil
}

// expand fills the slots and gives each value of a list its own placeholder.
// Numbers keep their order, since SQLite binds $2 and $1 as it meets them.
func (r *sqlRules) expand(identifiers []string, ends []int) string {
	var b strings.Builder
	copied := 0
	for _, m := range r.layout.marks {
		b.WriteString(r.query[copied:m.start])
		copied = m.end
		if m.prefix == slot {
			b.WriteString(identifiers[m.index])
			continue
		}
		first := 0
		if m.index > 0 {
			first = ends[m.index-1]
		}
		for n := first; n < ends[m.index]; n++ {
			if n > first {
				b.WriteString(", ")
			}
			if b.WriteString(m.prefix); m.numbered {
				b.WriteString(strconv.Itoa(n + 1))
			}
		}
	}
	return b.String() + r.query[copied:]
}

// A Statement is the proof that an [SQL] bound some values.
type Statement struct {
	by    *sqlRules
	query string
	args  []any
}

// Policy returns the policy that made s.
func (s Statement) Policy() SQL { return SQL{s.by} }

// String returns the text to run. It holds none of the model's text.
func (s Statement) String() string { return s.query }

// Args returns a copy of the values for the placeholders.
func (s Statement) Args() []any {
	args := make([]any, len(s.args))
	for i, arg := range s.args {
		args[i] = cloneValue(arg)
	}
	return args
}
