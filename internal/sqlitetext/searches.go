package sqlitetext

import (
	"fmt"
	"strings"
)

// A Search is a kind of function whose work is the product of two arguments' sizes.
type Search int

// The kinds of Search.
const (
	Substring  Search = iota // instr and replace
	Characters               // the trims and unhex, which look each character up in a set
	Wildcards                // LIKE and GLOB
	Regexp
	Patch // json_patch, which looks each key up in an object
	Paths // the JSON functions that look up many paths

	Searches // the number of kinds
)

var searchOf = map[string]Search{
	"instr": Substring, "replace": Substring,
	"trim": Characters, "ltrim": Characters, "rtrim": Characters, "unhex": Characters,
	"like": Wildcards, "glob": Wildcards, "regexp": Regexp,
	"json_patch": Patch, "jsonb_patch": Patch,

	"json_extract": Paths, "json_insert": Paths, "json_remove": Paths, "json_replace": Paths, "json_set": Paths,
	"jsonb_extract": Paths, "jsonb_insert": Paths, "jsonb_remove": Paths, "jsonb_replace": Paths, "jsonb_set": Paths,
}

// fewArguments is how many a JSON function can take and still be about as quick as reading its document.
const fewArguments = 8

// Meter returns the edits that pass the two arguments of each search through a function, as
// function(search, isPattern, argument). It reports false if it cannot tell where one is.
func (t Text) Meter(function string) (edits []Edit, ok bool) {
	wrap := func(s span, search Search, isPattern int) {
		start, end := t.tokens[s.first].start, t.tokens[s.end-1].end
		edits = append(edits, Edit{start, start, fmt.Sprintf(" %s(%d,%d,", function, search, isPattern)}, Edit{end, end, ")"})
	}
	for i, found := range t.tokens {
		search, isSearch := searchOf[found.text]
		if !isSearch || !t.isName(i) {
			continue
		}
		var subject, pattern span
		matches := search == Wildcards || search == Regexp
		switch args := t.items(i + 1); {
		case matches && t.isKeyword(i, found.text):
			subject = t.operandBefore(i)
			pattern = t.operandAfter(i)
			if !t.startsOperand(subject.first) {
				return nil, false
			}
		case len(args) < 2 || t.namesCTE(i):
			continue
		case search == Paths: // SQLite allows only so many arguments, so it is enough to see each call
			if len(args) > fewArguments && args[0].length() > 0 {
				wrap(args[0], search, 0)
			}
			continue
		case matches:
			pattern = args[0]
			subject = args[1]
		default:
			subject = args[0]
			pattern = args[1]
		}
		if subject.length() == 0 || pattern.length() == 0 || t.at(pattern.end-1).role == operator { // as in a LIKE b || NOT c
			return nil, false
		}
		if search == Wildcards && t.isPrefixPattern(pattern) { // it is linear, and an index can serve it
			continue
		}
		wrap(subject, search, 0)
		wrap(pattern, search, 1)
	}
	return edits, true
}

// startsOperand is false after an operator of LIKE's own rank. In a IN (1) || b LIKE c, the
// left operand of LIKE starts at a.
func (t Text) startsOperand(i int) bool {
	afterPostfix := t.isKeyword(i-1, "isnull", "notnull", "null")
	return !afterPostfix && !t.isKeyword(i-1, "in")
}

// namesCTE reports whether the name and brackets at a token are those of WITH name(a, b) AS (…).
func (t Text) namesCTE(i int) bool {
	after := t.tokens[i+1].mate + 1
	next := after + 1
	for t.is(next, "not", "materialized") {
		next++
	}
	return t.is(after, "as") && t.is(next, "(")
}

// isPrefixPattern reports whether a pattern is a literal that matches any number of characters only at its end.
func (t Text) isPrefixPattern(s span) bool {
	const anyRun = "%*" // of LIKE and of GLOB
	literal := t.at(s.first)
	return s.length() == 1 && literal.kind == singleQuoted && !strings.ContainsAny(strings.TrimRight(literal.text, anyRun), anyRun)
}
