package pgsql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/dialect"
)

// from checks one item of FROM, and adds its relations to s. While it runs, s
// holds what LATERAL can see.
func (c *checker) from(wrapper *node, s *scope) {
	if c.refusal != nil {
		return
	}
	var r relation
	n := unwrap(wrapper)
	switch n.Key {
	case "RangeVar":
		r = c.table(n, s)
	case "RangeSubselect":
		sees := s.outer
		if has(n, "lateral") {
			sees = s
		}
		r.columns = c.subquery(field(n, "subquery"), sees)
	case "RangeFunction":
		size := c.measure(func() { r = c.tableFunction(n, s) })
		r.columns = resized(r.columns, size) // a call on constants is replaced by its value
	case "RangeTableSample":
		c.listed("sampling method", samplingMethods, list(n, "method"))
		c.expr(field(n, "args"), &scope{outer: s.outer})
		c.expr(field(n, "repeatable"), &scope{outer: s.outer})
		c.from(field(n, "relation"), s)
		return
	case "JoinExpr":
		start := len(s.relations)
		if c.join(n, s); !has(n, "alias") {
			return
		}
		r.columns, s.relations = c.flatten(s.relations[start:]), s.relations[:start]
	default:
		c.unsupported(n.Key)
	}
	if alias := field(n, "alias"); alias != absent {
		r.name, r.columns = name{name: text(alias, "aliasname")}, c.rename(r.columns, words(list(alias, "colnames")))
	}
	s.relations = append(s.relations, r)
}

func (c *checker) table(n *node, s *scope) relation {
	written := name{text(n, "schemaname"), text(n, "relname")}
	for ; s != nil && written.schema == "" && c.spend(1); s = s.outer {
		if found := s.ctes[written.name]; found != nil {
			columns := c.columnsOf(found)
			c.grow(found.inlinedSize, 1)
			c.addBranches(found.branches)
			return relation{name: written, columns: columns}
		}
	}
	c.grow(tableSize, 1)
	full := name{cmp.Or(written.schema, c.schemaOf(written.name)), written.name}
	if c.columns[full] == nil || has(n, "catalogname") {
		var tables []string
		for _, t := range c.shown {
			tables = append(tables, t.Name)
		}
		c.refuse(dialect.NoTable(strings.TrimLeft(text(n, "catalogname")+"."+written.schema+"."+written.name, "."), tables))
	}
	return relation{name: full, columns: c.columns[full], isTable: true}
}

// rename applies a list of column aliases. They go by position, which a policy
// does not know, so after a partial list any of the old names may remain.
func (c *checker) rename(columns []column, aliases []string) []column {
	if len(aliases) == 0 {
		return columns
	}
	c.noneHidden(columns)
	renamed := resized(named(aliases), largest(columns))
	if len(aliases) < len(columns) || slices.ContainsFunc(columns, isGuessed) {
		for _, old := range columns {
			renamed = c.extend(renamed, column{name: old.name, guessed: true, size: old.size})
		}
	}
	return renamed
}

func (c *checker) join(n *node, s *scope) {
	start := len(s.relations)
	c.from(field(n, "larg"), s)
	middle := len(s.relations)
	c.from(field(n, "rarg"), s)
	sides := s.relations[start:]
	c.expr(field(n, "quals"), &scope{outer: s.outer, relations: sides})
	if !has(n, "isNatural") && !has(n, "usingClause") {
		return
	}

	left, right := c.flatten(s.relations[start:middle]), c.flatten(s.relations[middle:])
	shared := named(words(list(n, "usingClause")))
	for _, key := range shared {
		for _, side := range [][]column{left, right} {
			if found := c.find(key.name, side); found == hidden || found == nothing {
				c.noColumn(key.name, side)
			}
		}
	}
	if has(n, "isNatural") {
		shared = c.natural(left, right)
	}

	for i, key := range shared { // the join compares both sides, and a FULL one shows both
		shared[i].size = sizeOf(key.name, left) + sizeOf(key.name, right)
		c.grow(shared[i].size, 1)
		if text(n, "jointype") != "JOIN_FULL" {
			shared[i].size = max(sizeOf(key.name, left), sizeOf(key.name, right))
		}
	}

	columns := slices.Clone(shared)
	for _, col := range append(left, right...) {
		if c.find(col.name, shared) != visible {
			columns = append(columns, col)
		}
	}
	for i := range sides {
		sides[i].joined = true
	}
	s.relations = append(s.relations, relation{columns: columns})
	if alias := field(n, "join_using_alias"); alias != absent {
		s.relations = append(s.relations, relation{name: name{name: text(alias, "aliasname")}, columns: shared, joined: true})
	}
}

// natural returns the columns that a NATURAL join certainly compares, and refuses
// if it might compare a hidden one.
func (c *checker) natural(left, right []column) (shared []column) {
	unsafe := slices.ContainsFunc(left, isUnknown) && slices.ContainsFunc(right, isHidden) ||
		slices.ContainsFunc(right, isUnknown) && slices.ContainsFunc(left, isHidden)
	for _, col := range left {
		found := c.find(col.name, right)
		unsafe = unsafe || found == hidden || found != nothing && col.hidden
		if found == visible && !col.guessed {
			shared = append(shared, col)
		}
	}
	if unsafe {
		c.noneHidden(slices.Concat(left, right))
	}
	return shared
}

// tableFunction checks one function in FROM, or several in ROWS FROM.
func (c *checker) tableFunction(n *node, s *scope) (r relation) {
	c.expr(field(n, "functions"), s)
	c.expr(field(n, "coldeflist"), s)
	calls := list(n, "functions")
	for i := range calls {
		pair := list(unwrap(&calls[i]), "items") // the call, and its own column definitions
		call := unwrap(&pair[0])
		if call.Key != "FuncCall" && !has(n, "alias") { // its name is not always known, and could mask an outer one
			c.unsupported("an expression in FROM without an alias")
		}
		scalar, _ := c.columnOf(call)
		r.name.name = cmp.Or(r.name.name, scalar.name)
		if len(calls) == 1 && has(n, "alias") {
			scalar.name = text(field(n, "alias"), "aliasname")
		}

		definitions := slices.Concat(list(n, "coldeflist"), list(unwrap(&pair[1]), "items"))
		for j := range definitions {
			r.columns = c.extend(r.columns, column{name: text(unwrap(&definitions[j]), "colname")})
		}
		switch outputs, known := c.outputsOf(call); {
		case len(definitions) > 0:
		case !known:
			r.columns = c.extend(r.columns, column{name: scalar.name, guessed: true}, unknownColumns)
		case outputs == nil:
			r.columns = c.extend(r.columns, scalar)
		default:
			r.columns = c.extend(r.columns, named(outputs)...)
		}
	}
	if has(n, "ordinality") {
		r.columns = c.extend(r.columns, column{name: "ordinality"})
	}
	return r
}
