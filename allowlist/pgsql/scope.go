package pgsql

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A scope is one level of names, as Postgres's parser keeps them.
type scope struct {
	outer     *scope
	relations []relation
	ctes      map[string]*cte
}

// A relation is something in FROM.
type relation struct {
	name    // with a schema only for a table that has no alias
	columns []column
	isTable bool // so it has system columns too
	joined  bool // a join now stands for its columns, unless they are qualified
}

type column struct {
	name   string
	hidden bool
	// A guessed column may not exist: that depends on types, or on the order of a
	// table's columns. Postgres would then read its name as something further out,
	// or as a function, so those readings must be safe too.
	guessed bool
	size    int // of the expression that the planner puts in place of each use
}

// unknownColumns stands for any number of columns with any names.
var unknownColumns = column{guessed: true}

var systemColumns = dialect.Words("ctid xmin xmax cmin cmax tableoid")

func isHidden(c column) bool  { return c.hidden }
func isGuessed(c column) bool { return c.guessed }
func isUnknown(c column) bool { return c.guessed && c.name == "" }

// A finding is what a name matches. Of several, the greatest counts.
type finding uint8

const (
	nothing finding = iota
	guessed
	visible
	hidden
)

func (c *checker) find(name string, columns []column) (found finding) {
	if !c.spend(1 + len(columns)) {
		return nothing
	}
	for _, col := range columns {
		switch {
		case col.name != name:
		case col.hidden:
			return hidden
		case col.guessed:
			found = max(found, guessed)
		default:
			found = visible
		}
	}
	return found
}

// findAt looks for an unqualified column at one level.
func (c *checker) findAt(name string, s *scope) (found finding) {
	for i := range s.relations {
		if r := &s.relations[i]; c.spend(1) && !r.joined {
			here := c.find(name, r.columns)
			if here == nothing && r.isTable && systemColumns[name] {
				return hidden
			}
			found = max(found, here)
		}
	}
	return found
}

func (c *checker) relation(n name, s *scope) *relation {
	for ; s != nil && c.spend(1+len(s.relations)); s = s.outer {
		for i := range s.relations {
			if r := &s.relations[i]; r.name.name == n.name && (n.schema == "" || n.schema == r.schema) {
				return r
			}
		}
	}
	return nil
}

// reference checks a name in an expression. For a star it returns the columns.
func (c *checker) reference(parts []string, s *scope) []column {
	prefix, last := parts[:len(parts)-1], parts[len(parts)-1]
	switch {
	case len(prefix) == 0 && last == "":
		return c.whole(c.flatten(s.relations))
	case len(prefix) == 0:
		c.unqualified(last, s, nothing)
		return nil
	}

	r := c.relation(qualified(prefix), s)
	switch {
	case r == nil:
		c.refuse(refuse.New(sinksafe.CodeNotListed, "%s is not a table or an alias in FROM here", refuse.Quote(strings.Join(prefix, "."))))
	case last == "":
		return c.whole(r.columns)
	default:
		c.member(last, r.columns)
	}
	return nil
}

// member checks x.name, which Postgres reads as name(x) if x has no such column.
func (c *checker) member(name string, columns []column) {
	c.grow(sizeOf(name, columns), 1)
	switch found := c.find(name, columns); {
	case found == visible:
	case found == guessed && (functions[name] || name == "ordinality"):
		c.whole(columns)
	default:
		c.noColumn(name, columns)
	}
}

// unqualified checks a bare name: the nearest column that has it, or else a whole row.
func (c *checker) unqualified(bare string, s *scope, found finding) {
	c.grow(c.sizeIn(bare, s), 1)
	for level := s; level != nil && found < visible && c.spend(1); level = level.outer {
		found = max(found, c.findAt(bare, level))
	}
	if found == visible || c.refusal != nil {
		return
	}
	switch r := c.relation(name{name: bare}, s); {
	case found != hidden && r != nil:
		c.whole(r.columns)
	case found != guessed:
		var inScope []column
		for ; s != nil; s = s.outer {
			inScope = append(inScope, c.flatten(s.relations)...)
		}
		c.noColumn(bare, inScope)
	}
}

// flatten returns the columns that * means.
func (c *checker) flatten(relations []relation) (columns []column) {
	for _, r := range relations {
		if c.spend(1) && !r.joined {
			columns = c.extend(columns, r.columns...)
		}
	}
	return columns
}

// whole checks a use of all the columns.
func (c *checker) whole(columns []column) []column {
	c.noneHidden(columns)
	for _, col := range columns {
		c.grow(1+col.size, 1)
	}
	return columns
}

func (c *checker) noneHidden(columns []column) {
	if c.spend(len(columns)) && slices.ContainsFunc(columns, isHidden) {
		c.refuse(dialect.NoWholeRow(choices(columns)))
	}
}

func (c *checker) noColumn(name string, inScope []column) {
	switch {
	case c.refusal != nil:
	case anyVisible(name, inScope):
		c.refuse(refuse.New(sinksafe.CodeNotListed, "write the column %s with its table", refuse.Quote(name)))
	case slices.ContainsFunc(inScope, isGuessed):
		c.refuse(refuse.New(sinksafe.CodeNotListed, "%v. Name all the columns of a function in FROM, as in AS t(a, b)", dialect.NoColumn(name, choices(inScope))))
	default:
		c.refuse(dialect.NoColumn(name, choices(inScope)))
	}
}

func anyVisible(name string, columns []column) bool {
	return slices.ContainsFunc(columns, func(col column) bool { return col.name == name && !col.hidden && !col.guessed })
}

func choices(columns []column) (names []string) {
	const enough = 200 // to fill a message
	for _, col := range columns {
		if len(names) < enough && !col.hidden && !col.guessed && !slices.Contains(names, col.name) {
			names = append(names, col.name)
		}
	}
	return dialect.Each(names, spell)
}
