package sqltext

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

	NumSearches // the number of kinds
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

// MeterFunction is what [Text.Meter] puts around an argument, as MeterFunction(search, isPattern, argument).
const MeterFunction = "sinksafe_meter"

// The values of its isPattern.
const (
	asSubject = 0
	asPattern = 1
)

// Meter returns the edits that pass the subject and the pattern of each search through the
// [MeterFunction]. It reports false if it cannot tell where one of them is.
func (t Text) Meter() (edits []Edit, ok bool) {
	for i, found := range t.tokens {
		search, isSearch := searchOf[found.text]
		if !isSearch || !t.isName(i) {
			continue
		}
		more, ok := t.meterSearch(i, search)
		if !ok {
			return nil, false
		}
		edits = append(edits, more...)
	}
	return edits, true
}

// meterSearch is Meter for one token that has the name of a search.
func (t Text) meterSearch(i int, search Search) (edits []Edit, ok bool) {
	canBeInfix := search == Wildcards || search == Regexp
	if canBeInfix && t.isKeyword(i, t.tokens[i].text) {
		subject := t.operandBefore(i)
		if !t.startsOperand(subject.first) {
			return nil, false
		}
		return t.meterOperands(search, subject, t.operandAfter(i))
	}

	args := t.items(i + 1)
	switch {
	case len(args) < 2 || t.namesCTE(i):
		return nil, true
	case search == Paths: // SQLite allows only so many arguments, so it is enough to see each call
		if len(args) <= fewArguments || args[0].length() == 0 {
			return nil, true
		}
		return t.wrap(args[0], search, asSubject), true
	case canBeInfix: // as a function, it takes the pattern first
		return t.meterOperands(search, args[1], args[0])
	}
	return t.meterOperands(search, args[0], args[1])
}

func (t Text) meterOperands(search Search, subject, pattern span) (edits []Edit, ok bool) {
	isCutShort := t.at(pattern.end-1).role == operator // as in a LIKE b || NOT c
	if subject.length() == 0 || pattern.length() == 0 || isCutShort {
		return nil, false
	}
	if search == Wildcards && t.isPrefixPattern(pattern) { // it is linear, and an index can serve it
		return nil, true
	}
	subjectEdits := t.wrap(subject, search, asSubject)
	patternEdits := t.wrap(pattern, search, asPattern)
	return append(subjectEdits, patternEdits...), true
}

// wrap returns the edits that put the MeterFunction around an operand.
func (t Text) wrap(s span, search Search, isPattern int) []Edit {
	call := fmt.Sprintf(" %s(%d,%d,", MeterFunction, search, isPattern)
	return []Edit{
		insertAt(t.tokens[s.first].start, call),
		insertAt(t.tokens[s.end-1].end, ")"),
	}
}

// startsOperand reports whether LIKE's left operand really starts at a token. It does not after
// an operator of LIKE's own precedence: in a IN (1) || b LIKE c, it starts at a.
func (t Text) startsOperand(i int) bool {
	afterPostfix := t.isKeyword(i-1, "isnull", "notnull", "null")
	return !afterPostfix && !t.isKeyword(i-1, "in")
}

// namesCTE reports whether the name and brackets at a token are those of WITH name(a, b) AS (…).
func (t Text) namesCTE(i int) bool {
	after := t.tokens[i+1].partner + 1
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
	if s.length() != 1 || literal.kind != singleQuoted {
		return false
	}
	prefix := strings.TrimRight(literal.text, anyRun)
	return !strings.ContainsAny(prefix, anyRun)
}
