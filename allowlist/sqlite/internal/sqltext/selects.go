package sqltext

// A selection is one SELECT, without those that it is compounded with.
type selection struct {
	items   []span
	sources []source
	merges  bool // USING or NATURAL may make one column of two, or brackets make one source of several
}

// A source is a table, a function or a subquery in FROM.
type source struct {
	span           // without its alias
	name      int  // none for a subquery
	alias     int  // or none
	arguments int  // the bracket that opens them, or none
	indexHint span // INDEXED BY i, or NOT INDEXED
}

// none stands for a token that is not there.
const none = -1

// label returns the token by which a query refers to a source, or none.
func (s source) label() int {
	if s.alias != none {
		return s.alias
	}
	return s.name
}

// selections returns every SELECT of a valid query, at any depth.
func (t Text) selections() []selection {
	var all []selection
	for i := range t.tokens {
		if t.is(i, "select") {
			all = append(all, t.selectionAt(i))
		}
	}
	return all
}

func (t Text) selectionAt(keyword int) selection {
	first := keyword + 1
	if t.is(first, "distinct", "all") {
		first++
	}
	listEnd := t.clauseEnd(first)
	s := selection{items: t.separated(span{first, listEnd})}
	if t.is(listEnd, "from") {
		s.sources, s.merges = t.sourcesIn(span{listEnd + 1, t.clauseEnd(listEnd + 1)})
	}
	return s
}

// clauseEnd returns the token after the select list or the FROM clause that goes on at a token.
func (t Text) clauseEnd(i int) int {
	for i < len(t.tokens) && !t.endsClause(i) {
		i = t.lastOf(i) + 1
	}
	return i
}

func (t Text) endsClause(i int) bool {
	startsWindows := t.is(i, "window") && t.is(i+2, "as")
	return t.startsClause(i) || startsWindows || t.is(i, ")", ";", "having", "limit", "union", "intersect", "except")
}

// sourcesIn reads a list of joins.
func (t Text) sourcesIn(joins span) (sources []source, merges bool) {
	startsSource := true
	for i := joins.first; i < joins.end; i = t.lastOf(i) + 1 {
		isNestedJoin := t.is(i, "(") && !t.startsQueryAt(i+1)
		switch {
		case startsSource && isNestedJoin:
			nested, _ := t.sourcesIn(span{i + 1, t.lastOf(i)})
			sources = append(sources, nested...)
			merges = true
		case startsSource:
			sources = append(sources, t.sourceAt(i, joins.end))
		case t.is(i, "using", "natural"):
			merges = true
		}
		startsSource = t.is(i, ",", "join")
	}
	return sources, merges
}

// sourceAt reads the source that starts at a token, in a list of joins that stops at end.
func (t Text) sourceAt(first, end int) source {
	s := source{name: none, alias: none, arguments: none}
	last := t.lastOf(first)
	if !t.is(first, "(") {
		if t.is(last+1, ".") {
			last += 2
		}
		s.name = last
		if t.is(last+1, "(") {
			s.arguments = last + 1
			last = t.lastOf(s.arguments)
		}
	}
	s.span = span{first, last + 1}

	next := s.end
	switch {
	case t.is(next, "as"):
		s.alias = next + 1
	case next < end && t.canName(next) && !t.continuesJoin(next):
		s.alias = next
	}
	next = max(next, s.alias+1)
	switch {
	case t.is(next, "indexed"):
		s.indexHint = span{next, next + 3}
	case t.is(next, "not"):
		s.indexHint = span{next, next + 2}
	}
	return s
}

// continuesJoin reports whether a word after a source is a keyword, and so no alias.
func (t Text) continuesJoin(i int) bool {
	return t.is(i, "natural", "left", "right", "full", "inner", "cross", "outer", "join", "on", "using", "indexed", "not")
}

// cteScopes returns, for each folded name of a CTE, the parts of a valid query in which that name means one.
func (t Text) cteScopes() map[string][]span {
	scopes := map[string][]span{}
	for i := range t.tokens {
		opensQuery := i == 0 || t.is(i-1, "(")
		if !opensQuery || !t.is(i, "with") {
			continue
		}
		scope := t.whole()
		if i > 0 {
			scope = span{i, t.lastOf(i - 1)}
		}
		for _, name := range t.cteNames(scope) {
			scopes[name] = append(scopes[name], scope)
		}
	}
	return scopes
}

// cteNames returns the names that the WITH at the start of a query defines.
func (t Text) cteNames(query span) []string {
	list := span{query.first + 1, query.first + 1}
	if t.is(list.first, "recursive") {
		list.first++
	}
	for list.end < query.end && !t.is(list.end, "select", "values") {
		list.end = t.lastOf(list.end) + 1
	}
	var names []string
	for _, definition := range t.separated(list) {
		names = append(names, t.at(definition.first).text)
	}
	return names
}

// hasAlias reports whether an item of a select list ends in its name.
func (t Text) hasAlias(item span) bool {
	last := item.end - 1
	return t.is(last-1, "as") || (t.at(last).role == separator && !t.endsOperand(last))
}
