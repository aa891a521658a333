package sqltext

import (
	"maps"
	"slices"
	"strconv"
)

// FullTextFunctions take a full-text table as their first argument.
var FullTextFunctions = []string{"bm25", "highlight", "snippet"}

// RankColumn is the column by which a full-text table sorts its matches.
const RankColumn = "rank"

// A Literal is a string or a number in a query, which an edit can replace.
type Literal struct {
	Value string
	place Edit
}

// Replace returns the edit that writes other SQL in the place of l.
func (l Literal) Replace(sql string) Edit {
	l.place.with = " " + sql + " "
	return l.place
}

// FullTextUses is how a valid query uses the column that has the name of a full-text table. Through
// that one, SQLite searches and shows all the others.
type FullTextUses struct {
	Searches []Literal   // in t MATCH 'words', t = 'words' and FROM t('words')
	Shown    []Literal   // the column's number in each snippet and highlight
	Weights  [][]Literal // for each bm25, the empty place before each of its weights

	HasOpenArgument bool // a search or a number is no literal, or FROM t(…) has a second argument
	HasOtherUse     bool // the name also stands where it is none of these, nor the table's
}

// FullTextUses accounts for every token that has a table's folded name.
func (t Text) FullTextUses(table string) FullTextUses {
	var uses FullTextUses
	isLabel := map[int]bool{}
	for _, selection := range t.selections() {
		for _, from := range selection.sources {
			isLabel[from.name] = true
			isLabel[from.alias] = true
			if t.at(from.name).text == table && from.arguments != none {
				args := t.items(from.arguments)
				uses.addSearch(t, args[0])
				uses.HasOpenArgument = uses.HasOpenArgument || len(args) > 1
			}
		}
	}
	for _, i := range t.namesOf(table) {
		isQualifier := t.is(i+1, ".")
		if !isLabel[i] && !isQualifier {
			uses.addColumn(t, t.qualified(i))
		}
	}
	return uses
}

// addColumn takes one reference to the column.
func (u *FullTextUses) addColumn(t Text, column span) {
	function := column.first - 2
	isFirstArgument := t.isFullTextCall(function) && t.is(column.end, ",", ")")
	switch {
	case t.isKeyword(column.end, "match", "=", "=="):
		u.addSearch(t, t.operandAfter(column.end))
	case !isFirstArgument:
		u.HasOtherUse = true
	case t.at(function).text == "bm25":
		u.addWeights(t, t.items(function + 1)[1:])
	default:
		u.addShown(t, t.items(function+1))
	}
}

func (u *FullTextUses) addSearch(t Text, operand span) {
	words, isLiteral := t.literal(operand)
	if !isLiteral {
		u.HasOpenArgument = true
		return
	}
	u.Searches = append(u.Searches, Literal{words, t.replace(operand, "")})
}

// addShown takes the arguments of snippet or highlight.
func (u *FullTextUses) addShown(t Text, args []span) {
	if len(args) < 2 || args[1].length() == 0 {
		u.HasOpenArgument = true
		return
	}
	number := t.writtenSpan(args[1])
	if _, err := strconv.Atoi(number); err != nil {
		u.HasOpenArgument = true
		return
	}
	u.Shown = append(u.Shown, Literal{number, t.replace(args[1], "")})
}

func (u *FullTextUses) addWeights(t Text, weights []span) {
	var places []Literal
	for _, weight := range weights {
		places = append(places, Literal{place: insertAt(t.at(weight.first).start, "")})
	}
	u.Weights = append(u.Weights, places)
}

func (t Text) isFullTextCall(i int) bool {
	return slices.Contains(FullTextFunctions, t.at(i).text) && t.isCall(i)
}

// FullTextArguments returns the folded names that the [FullTextFunctions] take first. An empty
// one stands for any argument that is no name.
func (t Text) FullTextArguments() []string {
	isTaken := map[string]bool{}
	for i := range t.tokens {
		if !t.isFullTextCall(i) {
			continue
		}
		name := ""
		if first := t.items(i + 1)[0]; t.isReference(first) {
			name = t.at(first.end - 1).text
		}
		isTaken[name] = true
	}
	return slices.Sorted(maps.Keys(isTaken))
}

// MatchedTexts returns each string that follows MATCH, by the folded name before it. It reports
// false if something else follows one.
func (t Text) MatchedTexts() (texts map[string][]string, areAll bool) {
	texts = map[string][]string{}
	for i, found := range t.tokens {
		if found.text != "match" || !t.isName(i) {
			continue
		}
		if found.role != separator && !t.is(i+1, "(") { // it is a column
			continue
		}
		words, isLiteral := t.literal(t.operandAfter(i))
		if !isLiteral {
			return nil, false
		}
		column := t.at(i - 1).text
		texts[column] = append(texts[column], words)
	}
	return texts, true
}

// InertRanks returns the edits that put a plus before each rank. SQLite passes no condition on such an
// operand to the table, where it would choose the function that ranks: rank MATCH 'highlight(1, …)'.
func (t Text) InertRanks() []Edit {
	isItem := map[span]bool{}
	for _, selection := range t.selections() {
		for _, item := range selection.items {
			isItem[item] = true
		}
	}
	var edits []Edit
	for _, i := range t.namesOf(RankColumn) {
		isAlias := t.is(i-1, "as") || t.tokens[i].role == separator
		if isAlias || t.is(i+1, "(", ".") {
			continue
		}
		column := t.qualified(i)
		inert := " +" + t.writtenSpan(column)
		if isItem[column] {
			inert += " AS " + RankColumn
		}
		edits = append(edits, t.replace(column, inert+" "))
	}
	return edits
}

// namesOf returns the tokens that are a folded name. Text in single quotes is one beside a dot,
// before a bracket, after AS and in USING.
func (t Text) namesOf(name string) []int {
	var found []int
	var using span
	for i, current := range t.tokens {
		if t.is(i, "using") && t.is(i+1, "(") {
			using = span{i, t.lastOf(i + 1)}
		}
		if current.text != name {
			continue
		}
		mustBeName := t.is(i-1, ".", "as") || t.is(i+1, ".", "(") || using.contains(i) || current.role == separator
		if t.isName(i) || mustBeName {
			found = append(found, i)
		}
	}
	return found
}
