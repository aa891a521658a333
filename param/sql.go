package param

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/sqlscan"
)

// SQL is the policy for one statement whose text is fixed. It prevents SQL
// injection: a value never becomes part of the text. Which rows a value may select is
// for the statement to say: bind the customer from the session, not from the model.
type SQL struct{ r *sqlRules }

type sqlRules struct {
	query       string
	layouts     []sqlscan.Layout // one, or else two that take different numbers of values
	identifiers []allowlist.Map[string]
}

// NewSQL returns the policy for a query, with the driver's own placeholders: ?,
// ?1, $1, @p1 or names. In a query that has $1, a ? is an operator. Quotes and
// comments may be those of Postgres, SQLite or MySQL.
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
	r, err := newSQLRules(string(query), identifiers)
	if err != nil {
		return SQL{}, fmt.Errorf("param: SQL %q: %w", query, err)
	}
	return SQL{r}, nil
}

// MustSQL is like [NewSQL] but panics on error.
func MustSQL(query constant, identifiers ...allowlist.Map[string]) SQL {
	return must.Get(NewSQL(query, identifiers...))
}

func newSQLRules(query string, identifiers []allowlist.Map[string]) (*sqlRules, error) {
	layouts, err := sqlscan.Scan(query, len(identifiers))
	if err != nil {
		return nil, err
	}
	for _, choices := range identifiers {
		if err := validateIdentifiers(choices); err != nil {
			return nil, err
		}
	}
	return &sqlRules{query, layouts, slices.Clone(identifiers)}, nil
}

func validateIdentifiers(choices allowlist.Map[string]) error {
	values := choices.Values()
	if values == nil {
		return errors.New("a slot has the zero Map")
	}
	for _, value := range values {
		if !sqlscan.IsIdentifierList(value) {
			return fmt.Errorf("%q is not an identifier", value)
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
	layout, err := s.r.layoutFor(len(args))
	if err != nil {
		return Statement{}, err
	}
	identifiers, err := s.r.chooseIdentifiers(args)
	if err != nil {
		return Statement{}, err
	}
	values, err := copySQLValues(layout, args)
	if err != nil {
		return Statement{}, err
	}
	query := layout.Expand(identifiers, values.ends)
	return Statement{s.r, query, values.flat}, nil
}

func (r *sqlRules) layoutFor(arguments int) (*sqlscan.Layout, error) {
	for i := range r.layouts {
		if r.layouts[i].Fits(arguments) {
			return &r.layouts[i], nil
		}
	}
	first := &r.layouts[0]
	return nil, wrongCount(arguments, first.Slots()+first.Values())
}

// chooseIdentifiers looks up the first arguments of Bind, each in the Map of its slot.
func (r *sqlRules) chooseIdentifiers(args []any) ([]string, error) {
	chosen := make([]string, len(r.identifiers))
	for i, choices := range r.identifiers {
		name := reflect.ValueOf(args[i])
		if name.Kind() != reflect.String {
			return nil, invalid(i, "must be one of "+refuse.List(choices.Names()))
		}
		identifier, err := choices.Accept(name.String())
		if err != nil {
			return nil, inSlot(i, err)
		}
		chosen[i] = identifier
	}
	return chosen, nil
}

// A Statement is the proof that an [SQL] bound some values. It guarantees that its text
// is the program's constant, with listed identifiers in the slots, and that each value is
// a plain scalar which the driver gets apart from that text.
//
// It does not promise that the statement is read-only, or that the rows which its values
// select are the user's own.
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
