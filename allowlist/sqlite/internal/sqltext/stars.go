package sqltext

import (
	"slices"
	"strings"
)

// A Partial is a table that has hidden columns. Its visible ones are spelt as a query would write them.
type Partial struct {
	Visible    []string
	IsFullText bool
}

// A splicer gathers the edits that keep a valid query from the hidden columns of some tables.
type splicer struct {
	Text
	partials map[string]Partial // by folded name
	ctes     map[string][]span
	isSorted bool // the query has an ORDER BY
	edits    []Edit
	added    int // bytes
}

// WithStarsWrittenOut returns a valid query with a list of the visible columns for each star of a partial
// table. It leaves the stars that SQLite's rules for USING, NATURAL or nameless sources apply to.
// It reports false if the text would be too long.
func (t Text) WithStarsWrittenOut(partials map[string]Partial) (Text, bool) {
	s := splicer{Text: t, partials: partials, ctes: t.cteScopes(), isSorted: t.Has("order")}
	selections := t.selections()
	for _, selection := range selections {
		s.writeOutStars(selection)
	}
	return s.finish(selections)
}

// WithVisibleSubqueries returns a valid query with a subquery of its visible columns in the place of each
// partial table, so that every name and star resolves as if there were no others. A full-text table
// stays, since a subquery cannot be searched. It reports false if the text would be too long.
func (t Text) WithVisibleSubqueries(partials map[string]Partial) (Text, bool) {
	s := splicer{Text: t, partials: partials, ctes: t.cteScopes()}
	selections := t.selections()
	for _, selection := range selections {
		if t.repeatsLabel(selection) { // SQLite tells two such sources apart by their schemas, which a subquery lacks
			continue
		}
		for _, source := range selection.sources {
			s.replaceSource(source)
		}
	}
	for i := range t.tokens {
		switch {
		case t.isKeyword(i, "in") && t.canName(i+1):
			s.replaceOperand(t.sourceAt(i+1, i+1))
		case t.isMainSchema(i) && t.is(i+3, "."): // a subquery is in no schema
			s.add(t.replace(span{i, i + 2}, " "))
		}
	}
	return s.finish(selections)
}

// isMainSchema reports whether a token is the main in main.table.
func (t Text) isMainSchema(i int) bool { return t.at(i).text == MainSchema && t.is(i+1, ".") }

func (s *splicer) add(edit Edit) {
	s.edits = append(s.edits, edit)
	s.added += len(edit.with)
}

func (s *splicer) isFull() bool { return s.added > MaxEditedBytes }

// finish makes the edits. SQLite names an item after its text, so each one that changes gets its old name.
func (s *splicer) finish(selections []selection) (Text, bool) {
	changed := make([]int, len(s.edits))
	for i, edit := range s.edits {
		changed[i] = edit.start
	}
	slices.Sort(changed)
	for _, selection := range selections {
		for _, item := range selection.items {
			s.keepName(item, changed)
		}
	}
	if s.isFull() {
		return Text{}, false
	}
	return s.Apply(s.edits), true
}

// keepName gives an expression with no alias its own text as one, if it has one of the changed offsets.
func (s *splicer) keepName(item span, changed []int) {
	if s.isFull() || s.isStar(item) || s.isReference(item) || s.hasAlias(item) {
		return
	}
	start := s.at(item.first).start
	end := s.at(item.end - 1).end
	next, _ := slices.BinarySearch(changed, start)
	if next < len(changed) && changed[next] < end {
		s.add(insertAt(end, " AS "+QuoteName(s.writtenSpan(item))+" "))
	}
}

// partialOf returns the partial table that a source names, and reports whether it names one.
func (s *splicer) partialOf(from source) (Partial, bool) {
	name := s.at(from.name).text
	partial, isPartial := s.partials[name]
	if !isPartial || s.isFull() {
		return Partial{}, false
	}
	hasSchema := from.name > from.first
	isInScope := func(scope span) bool { return scope.contains(from.name) }
	return partial, hasSchema || !slices.ContainsFunc(s.ctes[name], isInScope)
}

// subquery returns a query of the visible columns of a source, and reports whether it needs one.
func (s *splicer) subquery(from source) (string, bool) {
	partial, isPartial := s.partialOf(from)
	if !isPartial || partial.IsFullText {
		return "", false
	}
	table := s.writtenSpan(from.span)
	if from.indexHint.length() > 0 {
		table += " " + s.writtenSpan(from.indexHint)
	}
	return "(SELECT " + strings.Join(partial.Visible, ", ") + " FROM " + table + ")", true
}

func (s *splicer) replaceSource(from source) {
	subquery, isNeeded := s.subquery(from)
	if !isNeeded {
		return
	}
	if from.alias == none {
		subquery += " AS " + s.written(from.name)
	}
	s.add(s.replace(from.span, s.apart(from.span, subquery)))
	if from.indexHint.length() > 0 {
		s.add(s.replace(from.indexHint, ""))
	}
}

// replaceOperand takes the table in x IN table, which stands for all of its columns.
func (s *splicer) replaceOperand(table source) {
	table.indexHint = span{}
	if subquery, isNeeded := s.subquery(table); isNeeded {
		s.add(s.replace(table.span, subquery))
	}
}

func (t Text) isStar(item span) bool { return t.is(item.end-1, "*") }

func (s *splicer) writeOutStars(in selection) {
	if !s.hasPlainStars(in) {
		return
	}
	for _, item := range in.items {
		if !s.isStar(item) {
			continue
		}
		if list, isNeeded := s.columnsOf(item, in); isNeeded {
			s.add(s.replace(item, s.apart(item, list)))
		}
	}
}

// hasPlainStars reports whether a bare star means all the columns of each source in turn, and each has a name of its own.
func (s *splicer) hasPlainStars(in selection) bool {
	isNameless := func(from source) bool { return from.label() == none }
	return !in.merges && !slices.ContainsFunc(in.sources, isNameless) && !s.repeatsLabel(in)
}

func (t Text) repeatsLabel(in selection) bool {
	seen := map[string]bool{}
	for _, from := range in.sources {
		label := t.at(from.label()).text
		if from.label() != none && seen[label] {
			return true
		}
		seen[label] = true
	}
	return false
}

// columnsOf returns the list that a star stands for, and reports whether any of its sources is partial.
func (s *splicer) columnsOf(star span, in selection) (list string, isNeeded bool) {
	isAlone := len(in.items) == 1 && len(in.sources) == 1
	isBare := star.length() == 1
	var columns []string
	for _, from := range in.sources {
		if !isBare && s.at(from.label()).text != s.at(star.first).text {
			continue
		}
		label := s.written(from.label())
		partial, isPartial := s.partialOf(from)
		switch {
		case !isPartial:
			columns = append(columns, label+".*")
		case isAlone:
			columns = append(columns, partial.Visible...)
		default:
			columns = append(columns, s.qualifiedColumns(label, partial)...)
		}
		isNeeded = isNeeded || isPartial
	}
	return strings.Join(columns, ", "), isNeeded
}

// qualifiedColumns returns a table's visible columns after its label. To ORDER BY, a star's columns
// are aliases, so they get theirs in a query that has one.
func (s *splicer) qualifiedColumns(label string, table Partial) []string {
	columns := make([]string, len(table.Visible))
	for i, name := range table.Visible {
		columns[i] = label + "." + name
		if s.isSorted {
			columns[i] += " AS " + name
		}
	}
	return columns
}

// apart adds a space on each side on which text would touch a neighbour of the tokens that it replaces.
func (t Text) apart(replaced span, text string) string {
	if t.at(replaced.first-1).end == t.at(replaced.first).start {
		text = " " + text
	}
	touchesNext := t.at(replaced.end).start == t.at(replaced.end-1).end
	if touchesNext && t.at(replaced.end).kind != symbol {
		text += " "
	}
	return text
}
