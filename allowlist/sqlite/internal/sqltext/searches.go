package sqltext

import (
	"regexp/syntax"
	"strings"
)

// A search is a kind of function whose work is the product of two arguments' sizes. SQLite cannot
// be interrupted within one.
type search int

const (
	substring   search = iota // instr and replace
	characters                // the trims and unhex, which look each character up in a set
	wildcards                 // LIKE and GLOB
	regular                   // REGEXP
	patch                     // json_patch, which looks each key up in an object
	paths                     // the JSON functions that look up many paths
	replacement               // replace again, whose value can be as long as its subject times its replacement
)

// maxSteps bounds the size of a subject times that of a pattern. At each bound, the worst
// arguments take about a second.
var maxSteps = [...]int64{
	substring:   1 << 34, // it compares many bytes at once
	characters:  1 << 26,
	wildcards:   1 << 28,
	regular:     1 << 30,
	patch:       1 << 32, // a key and its value take several bytes
	paths:       1 << 32,
	replacement: 1 << 28,
}

var searchOf = map[string]search{
	"instr": substring, "replace": substring,
	"trim": characters, "ltrim": characters, "rtrim": characters, "unhex": characters,
	"like": wildcards, "glob": wildcards, "regexp": regular,
	"json_patch": patch, "jsonb_patch": patch,

	"json_extract": paths, "json_insert": paths, "json_remove": paths, "json_replace": paths, "json_set": paths,
	"jsonb_extract": paths, "jsonb_insert": paths, "jsonb_remove": paths, "jsonb_replace": paths, "jsonb_set": paths,
}

const (
	// fewArguments is how many a JSON function can take and still be about as quick as reading its document.
	fewArguments = 8

	// MaxPatternBytes is the longest pattern of LIKE, GLOB and REGEXP, where a connection's limits can be set.
	MaxPatternBytes = 1000

	// maxStates is the size of a regular expression past which SQLite refuses it, by SQLite's own formula.
	maxStates = 75 + MaxPatternBytes/2
)

// A searchCall is one search in a query.
type searchCall struct {
	kind             search
	subject, pattern span
	weight           int64 // the size of the pattern, if the text shows it
}

// searchCalls returns the searches that can take long. It reports false if it cannot tell where an operand is.
func (t Text) searchCalls() (calls []searchCall, ok bool) {
	for i, found := range t.tokens {
		kind, isSearch := searchOf[found.text]
		if !isSearch || !t.isName(i) {
			continue
		}
		call, isCall := t.searchAt(i, kind)
		if !isCall {
			continue
		}
		if !t.isWhole(call.subject) || !t.isWhole(call.pattern) || !t.startsOperand(call.subject.first) {
			return nil, false
		}
		if !t.isPrefixSearch(call) {
			calls = append(calls, t.weighed(call))
		}
	}
	return calls, true
}

// searchAt reads the operands of a token that has the name of a search, and reports whether it is one.
func (t Text) searchAt(i int, kind search) (searchCall, bool) {
	canBeInfix := kind == wildcards || kind == regular
	if canBeInfix && t.isKeyword(i, t.tokens[i].text) {
		return searchCall{kind: kind, subject: t.operandBefore(i), pattern: t.operandAfter(i)}, true
	}
	args := t.items(i + 1)
	switch {
	case len(args) < 2 || t.namesCTE(i):
		return searchCall{}, false
	case kind == paths:
		return searchCall{kind, args[0], args[1], int64(len(args))}, len(args) > fewArguments
	case canBeInfix: // as a function, it takes the pattern first
		return searchCall{kind: kind, subject: args[1], pattern: args[0]}, true
	}
	return searchCall{kind: kind, subject: args[0], pattern: args[1]}, true
}

// weighed fills in the weight of a search whose pattern need not be measured as the query runs.
func (t Text) weighed(call searchCall) searchCall {
	pattern, isLiteral := t.literal(call.pattern)
	switch {
	case call.kind == paths:
	case call.kind == regular && isLiteral:
		states := statesOf(pattern)
		call.weight = states * states // each state is compared with the others
	case call.kind == regular:
		call.weight = maxStates * maxStates
	case isLiteral:
		call.weight = int64(max(len(pattern), 1))
	}
	return call
}

// isPrefixSearch reports whether a LIKE or a GLOB has a literal pattern that matches any number of
// characters only at its end. That is linear, and an index can serve it.
func (t Text) isPrefixSearch(call searchCall) bool {
	const anyRun = "%*" // of LIKE and of GLOB
	pattern, isLiteral := t.literal(call.pattern)
	prefix := strings.TrimRight(pattern, anyRun)
	return call.kind == wildcards && isLiteral && !strings.ContainsAny(prefix, anyRun)
}

// statesOf estimates how many states SQLite makes of a regular expression.
func statesOf(pattern string) int64 {
	if len(pattern) > MaxPatternBytes {
		return maxStates
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return maxStates
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return maxStates
	}
	// Go merges alternatives and the items of a class, which SQLite does not.
	states := max(len(program.Inst), len(pattern))
	return int64(min(states, maxStates))
}
