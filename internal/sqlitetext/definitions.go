package sqlitetext

import "slices"

// Has reports whether the text has one of some keywords.
func (t Text) Has(keywords ...string) bool {
	for i := range t.tokens {
		if t.is(i, keywords...) {
			return true
		}
	}
	return false
}

// Mentions reports whether the text has a folded name as a whole token, in any quotes or none.
func (t Text) Mentions(name string) bool {
	return slices.ContainsFunc(t.tokens, func(found token) bool { return found.text == name })
}

// firstItems returns the items in the first brackets: a table's columns, or a module's arguments.
func (t Text) firstItems() []span {
	return t.items(slices.IndexFunc(t.tokens, func(found token) bool { return found.role == opening }))
}

// GeneratedColumns returns, for each generated column of a CREATE TABLE, the names in its
// expression. All are folded.
func (t Text) GeneratedColumns() map[string][]string {
	generated := map[string][]string{}
	for _, definition := range t.firstItems() {
		column := t.at(definition.first).text
		for i := definition.first; i < definition.end; i++ {
			if !t.is(i, "as") || !t.is(i+1, "(") {
				continue
			}
			for j := i + 1; j < t.tokens[i+1].mate; j++ {
				if t.isName(j) {
					generated[column] = append(generated[column], t.tokens[j].text)
				}
			}
		}
	}
	return generated
}

// SelectedNames returns the folded names in one item of a view's select list, in each part of a
// compound. It reports false unless those are all that the item can read: with a subquery, a
// function in FROM, a star or a named window, it can read a column that it does not name.
func (t Text) SelectedNames(position int) (names []string, ok bool) {
	namesRowid := slices.ContainsFunc(t.tokens, func(found token) bool { return slices.Contains([]string{"rowid", "oid", "_rowid_"}, found.text) })
	if namesRowid || t.Has("with", "values", "window") {
		return nil, false
	}
	clause, item := "", 0
	for i := 0; i < len(t.tokens); i++ {
		last := i
		if t.tokens[i].role == opening {
			last = t.tokens[i].mate
		}
		inside := Text{tokens: t.tokens[i : last+1]}
		isStar := t.is(i, "*") && t.isKeyword(i+1, ",", "from")
		switch {
		case t.is(i, "select", "where", "group", "order"), t.is(i, "from") && !t.is(i-1, "distinct"):
			clause = t.tokens[i].text
			item = 0
		case isStar, inside.Has("select"), clause == "from" && t.is(i, "(") && !t.isKeyword(i-1, "on", "using", "and"):
			return nil, false
		case clause == "select" && t.is(i, ","):
			item++
		case clause == "select" && item == position:
			for _, found := range inside.tokens {
				names = append(names, found.text)
			}
		}
		i = last
	}
	return names, true
}

// A Module is what a virtual table is made with. All of it is folded.
type Module struct {
	Name    string
	Args    []string          // the first token of each argument that is no option
	Options map[string]string // as in content='notes'
}

// Module reads a CREATE VIRTUAL TABLE. For any other statement the Name is empty.
func (t Text) Module() Module {
	if !t.is(1, "virtual") {
		return Module{}
	}
	using := slices.IndexFunc(t.tokens, func(found token) bool { return found.kind == word && found.text == "using" })
	m := Module{Name: t.at(using + 1).text, Options: map[string]string{}}
	for _, arg := range t.items(using + 2) {
		if t.is(arg.first+1, "=") {
			m.Options[t.at(arg.first).text] = t.at(arg.first + 2).text
		} else {
			m.Args = append(m.Args, t.at(arg.first).text)
		}
	}
	return m
}

// CallsOutsideBarrier reports whether a view calls a function anywhere but within a SELECT that
// ends in OFFSET 0, which keeps SQLite from mixing a query's conditions with the view's own.
func (t Text) CallsOutsideBarrier(function string) bool {
	function = Fold(function)
	for i := 0; i < len(t.tokens); i++ {
		found := t.tokens[i]
		switch {
		case t.is(i, "(") && t.endsInOffset(found.mate):
			i = found.mate
		case t.isName(i) && found.text == function && t.is(i+1, "("):
			return !t.endsInOffset(len(t.tokens))
		}
	}
	return false
}

func (t Text) endsInOffset(end int) bool {
	last := t.at(end - 1)
	return t.is(end-2, "offset") && t.sql[last.start:last.end] == "0"
}
