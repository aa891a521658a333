package pgsql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxWork bounds the columns that one check looks at, since each * can double them.
const maxWork = 20_000_000

// A checker walks one query. It keeps the first refusal, after which what its
// methods return means nothing.
type checker struct {
	*engine
	refusal  error
	work     int
	planSize int              // see maxPlanSize
	branches int              // of set operations so far, beyond the first of each
	scalars  map[*node]column // the column that each subquery in an expression gives
}

func (e *engine) Check(query string) error {
	t := trees.Get().(*tree)
	defer t.release()
	statement, err := t.parse(query)
	if err != nil {
		return err
	}
	c := checker{engine: e}
	c.subquery(statement, nil)
	return c.refusal
}

func (c *checker) refuse(err error) { c.refusal = cmp.Or(c.refusal, err) }

func (c *checker) unsupported(what string) {
	c.refuse(refuse.New(sinksafe.CodeUnsupported, "%s is not available; write the query another way", what))
}

// spend reports whether the check may go on.
func (c *checker) spend(work int) bool {
	if c.work += work; c.work > maxWork && c.refusal == nil {
		c.refuse(dialect.TooComplex())
	}
	return c.refusal == nil
}

// extend is append, at a cost that bounds memory.
func (c *checker) extend(columns []column, more ...column) []column {
	if !c.spend(100 * len(more)) {
		return nil
	}
	return append(columns, more...)
}

// subquery checks a wrapped statement, and returns its columns.
func (c *checker) subquery(wrapper *node, outer *scope) []column {
	return c.query(c.selectIn(wrapper), outer, nil)
}

func (c *checker) selectIn(wrapper *node) *node {
	if unwrap(wrapper).Key != "SelectStmt" {
		c.refuse(dialect.NotOneQuery())
	}
	return unwrap(wrapper)
}

// clauses are the fields of a SELECT that query checks. INTO and FOR UPDATE are not.
var clauses = dialect.Words(`withClause op all larg rarg valuesLists distinctClause targetList fromClause whereClause
	groupClause groupDistinct havingClause windowClause sortClause limitOffset limitCount limitOption`)

// query checks a SELECT, and returns its columns. If it is the body of a recursive
// CTE, that is self.
func (c *checker) query(n *node, outer *scope, self *cte) (output []column) {
	if slices.ContainsFunc(n.Items, func(clause node) bool { return !clauses[clause.Key] }) {
		c.refuse(dialect.NotOneQuery())
	}
	if c.refusal != nil {
		return nil
	}
	if has(n, "withClause") {
		outer = c.with(field(n, "withClause"), outer)
	}

	c.grow(selectSize, 1)
	s := &scope{outer: outer}
	switch {
	case has(n, "larg"):
		output = c.query(field(n, "larg"), outer, nil)
		if self != nil {
			c.define(self, output)
		}
		output = united(output, c.query(field(n, "rarg"), outer, nil))
		c.addBranches(1)
	case has(n, "valuesLists"):
		rows := list(n, "valuesLists")
		output = valuesColumns(len(list(unwrap(&rows[0]), "items")))
		size := c.measure(func() { c.expr(field(n, "valuesLists"), s) })
		if len(rows) == 1 { // more rows are scanned, not copied
			output = resized(output, size)
		}
	}
	branches := c.fromClause(n, s)
	size := c.measure(func() { output = c.otherClauses(n, s, output) })
	c.grow(size, branches)
	if has(n, "limitCount") || has(n, "limitOffset") { // it is planned apart from its uses
		return resized(output, 0)
	}
	return output
}

// fromClause checks the FROM of a SELECT, and returns how many branches it adds.
func (c *checker) fromClause(n *node, s *scope) int {
	before := c.branches
	size := c.measure(func() {
		items := list(n, "fromClause")
		for i := range items {
			c.from(&items[i], s)
		}
	})
	branches := c.branches - before
	if branches > 0 {
		c.grow(size, extremesOf(n))
	}
	return branches
}

// otherClauses checks the select list and what follows FROM, and adds the columns to output.
func (c *checker) otherClauses(n *node, s *scope, output []column) []column {
	targets := list(n, "targetList")
	for i := range targets {
		output = c.target(output, unwrap(&targets[i]), s)
	}
	for i := range n.Items {
		switch clause := &n.Items[i]; clause.Key {
		case "whereClause", "havingClause", "windowClause", "limitOffset", "limitCount":
			c.expr(clause, s)
		case "groupClause":
			c.groupKeys(clause.Items, s, output)
		case "distinctClause", "sortClause":
			c.sortKeys(clause.Items, s, output)
		}
	}
	return output
}

// target checks one item of a select list, and adds its columns to output.
func (c *checker) target(output []column, n *node, s *scope) []column {
	value := unwrap(field(n, "val"))
	if value.Key == "ColumnRef" && lastWord(list(value, "fields")) == "" {
		return c.extend(output, c.reference(words(list(value, "fields")), s)...)
	}
	size := c.measure(func() { c.expr(field(n, "val"), s) })
	var added column
	switch {
	case expandsFields(value):
		added = unknownColumns
	case has(n, "name"):
		added.name = text(n, "name")
	default:
		added, _ = c.columnOf(value)
	}
	added.size = size
	return c.extend(output, added)
}

// sortKeys checks ORDER BY or DISTINCT ON, where a bare name means an output
// column before it means anything else.
func (c *checker) sortKeys(keys []node, s *scope, output []column) {
	for i := range keys {
		key := &keys[i]
		if sort := unwrap(key); sort.Key == "SortBy" {
			c.expr(&node{Items: []node{*field(sort, "useOp")}}, s)
			key = field(sort, "node")
		}
		if name := bareName(key); name == "" {
			c.expr(key, s)
		} else if found := c.find(name, output); found != visible {
			c.unqualified(name, s, found)
		}
	}
}

// groupKeys checks GROUP BY, where a bare name means an input column first, and
// an output column next.
func (c *checker) groupKeys(keys []node, s *scope, output []column) {
	for i := range keys {
		switch key, name := unwrap(&keys[i]), bareName(&keys[i]); {
		case key.Key == "GroupingSet":
			c.groupKeys(list(key, "content"), s, output)
		case key.Key == "RowExpr" && strings.Contains(text(key, "row_format"), "IMPLICIT"):
			c.groupKeys(list(key, "args"), s, output)
		case name != "" && c.findAt(name, s) != hidden:
			c.sortKeys(keys[i:i+1], s, output)
		default:
			c.expr(&keys[i], s)
		}
	}
}

func bareName(wrapper *node) string {
	if n := unwrap(wrapper); n.Key == "ColumnRef" && len(list(n, "fields")) == 1 {
		return lastWord(list(n, "fields"))
	}
	return ""
}
