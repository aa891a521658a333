package sqltext

import "slices"

// GeneratedColumns returns, for each generated column of a CREATE TABLE, the names in its
// expression. All are folded.
func (t Text) GeneratedColumns() map[string][]string {
	generated := map[string][]string{}
	for _, definition := range t.items(t.columnList()) {
		column := t.at(definition.first).text
		for i := definition.first; i < definition.end; i++ {
			if t.is(i, "as") && t.is(i+1, "(") {
				generated[column] = append(generated[column], t.namesWithin(i+1)...)
			}
		}
	}
	return generated
}

// columnList returns the bracket that opens the columns of a CREATE TABLE.
func (t Text) columnList() int {
	return slices.IndexFunc(t.tokens, func(found token) bool { return found.role == opening })
}

// namesWithin returns the names in the brackets that open at a token.
func (t Text) namesWithin(open int) []string {
	var names []string
	for i := open + 1; i < t.tokens[open].partner; i++ {
		if t.isName(i) {
			names = append(names, t.tokens[i].text)
		}
	}
	return names
}

// SelectedNames returns the folded names in one item of a view's select list, in each part of a
// compound. It reports false unless those are all that the item can read: with a subquery, a
// function in FROM, a star, a rowid or a named window, it can read a column that it does not name.
func (t Text) SelectedNames(position int) (names []string, ok bool) {
	if t.NamesRowID() || t.Has("with", "values", "window") {
		return nil, false
	}
	clause := ""
	item := 0
	for i := 0; i < len(t.tokens); i = t.lastOf(i) + 1 {
		part := Text{tokens: t.tokens[i : t.lastOf(i)+1]} // one token, or all of a pair of brackets
		isStar := t.is(i, "*") && t.isKeyword(i+1, ",", "from")
		isJoinCondition := t.isKeyword(i-1, "on", "using", "and")
		isBracketInFrom := clause == "from" && t.is(i, "(") && !isJoinCondition
		switch {
		case t.startsClause(i):
			clause = t.tokens[i].text
			item = 0
		case isStar, isBracketInFrom, part.Has("select"):
			return nil, false
		case clause == "select" && t.is(i, ","):
			item++
		case clause == "select" && item == position:
			for _, found := range part.tokens {
				names = append(names, found.text)
			}
		}
	}
	return names, true
}

func (t Text) startsClause(i int) bool {
	if t.is(i, "from") {
		return !t.is(i-1, "distinct") // as in IS DISTINCT FROM
	}
	return t.is(i, "select", "where", "group", "order")
}

// A Module is what a virtual table is made with. All of it is folded.
type Module struct {
	Name    string
	Args    []string          // the first token of each argument that is no option
	Options map[string]string // as in content='notes'

	Unindexed []string // the Args that have that word after them
}

// Module reads a CREATE VIRTUAL TABLE. For any other statement the Name is empty.
func (t Text) Module() Module {
	if !t.is(1, "virtual") {
		return Module{}
	}
	using := slices.IndexFunc(t.tokens, func(found token) bool {
		return found.kind == word && found.text == "using"
	})
	module := Module{Name: t.at(using + 1).text, Options: map[string]string{}}
	for _, arg := range t.items(using + 2) {
		name := t.at(arg.first).text
		if t.is(arg.first+1, "=") {
			module.Options[name] = t.at(arg.first + 2).text
		} else {
			module.Args = append(module.Args, name)
		}
		if arg.length() == 2 && t.at(arg.first+1).text == "unindexed" {
			module.Unindexed = append(module.Unindexed, name)
		}
	}
	return module
}
