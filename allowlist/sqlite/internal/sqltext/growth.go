package sqltext

import (
	"regexp"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// growingFunctions can return a value that is longer than any of their arguments.
var growingFunctions = dialect.Words(`
	concat concat_ws format printf replace hex quote strftime group_concat string_agg highlight snippet
	json_array json_extract json_insert json_object json_patch json_pretty json_quote json_replace json_set
	json_group_array json_group_object
	jsonb_array jsonb_extract jsonb_insert jsonb_object jsonb_patch jsonb_replace jsonb_set
	jsonb_group_array jsonb_group_object`)

// growths returns the expressions that can make a value longer than those that they are made of.
// It reports false if it cannot tell where one of them is.
func (t Text) growths() (found []span, ok bool) {
	ok = true
	for i := range t.tokens {
		switch {
		case t.startsConcatenation(i):
			chain := span{t.operandBefore(i).first, t.operandAfter(i).end}
			found = append(found, chain)
			ok = ok && t.isWhole(chain) && t.startsOperand(chain.first)
		case growingFunctions[t.tokens[i].text] && t.isCall(i) && !t.isTame(i):
			found = append(found, t.callAt(i))
		}
	}
	return found, ok
}

// startsConcatenation reports whether a token is the first || in a run of operators.
func (t Text) startsConcatenation(i int) bool {
	if !t.is(i, "||") {
		return false
	}
	for before := i - 1; !t.is(before, "||"); before-- {
		switch previous := t.at(before); previous.role {
		case closing:
			before = previous.partner
		case separator, opening:
			return true
		}
	}
	return false
}

// numberFormat matches a format of printf that writes one number, with some short text around it.
var numberFormat = regexp.MustCompile(`\A[^%]{0,20}%[-+0,]{0,4}\d{0,2}(?:\.\d{1,2})?[df](?:[^%]|%%){0,20}\z`)

// isTame reports whether the arguments of a growing function show that its value is short, or no
// longer than the first of them.
func (t Text) isTame(name int) bool {
	const shortFormat = 40
	args := t.items(name + 1)
	first, startsWithLiteral := t.literal(args[0])
	switch t.tokens[name].text {
	case "json_extract", "jsonb_extract":
		return len(args) <= 2
	case "strftime":
		return startsWithLiteral && len(first) <= shortFormat
	case "printf", "format":
		return startsWithLiteral && numberFormat.MatchString(first)
	case "replace":
		return len(args) == 3 && t.isNoLonger(args[2], args[1])
	}
	return false
}

// isNoLonger reports whether two operands are strings, of which the first is no longer than the second.
func (t Text) isNoLonger(a, b span) bool {
	first, firstIsLiteral := t.literal(a)
	second, secondIsLiteral := t.literal(b)
	return firstIsLiteral && secondIsLiteral && len(first) <= len(second)
}

// callAt returns the call whose name is at a token, with its FILTER and its OVER.
func (t Text) callAt(name int) span {
	end := t.lastOf(name+1) + 1
	if t.is(end, "filter") && t.is(end+1, "(") {
		end = t.lastOf(end+1) + 1
	}
	hasWindow := t.is(end+1, "(") || t.at(end+1).role == operand
	if t.is(end, "over") && hasWindow {
		end = t.lastOf(end+1) + 1
	}
	return span{name, end}
}

// Grows reports whether a query can make a value that is longer than those that are stored.
func (t Text) Grows() bool {
	growths, _ := t.growths()
	return len(growths) > 0
}

// LongValues estimates how many long values a query can make and hold at once.
func (t Text) LongValues() int {
	count := 0
	for i := range t.tokens {
		isRow := t.is(i-1, ",") && !t.startsQueryAt(i+1) // as in a list of VALUES
		if t.is(i, "||", "->", "->>") || (t.is(i, "(") && !isRow) {
			count++
		}
		if growingFunctions[t.tokens[i].text] { // it can repeat each of its arguments
			count += len(t.items(i + 1))
		}
	}
	return count
}

// hasLooseChance reports whether a value of random() can reach one of some expressions. It cannot
// from a condition or a sort key that is outside all of them.
func (t Text) hasLooseChance(expressions []span) bool {
	if !t.Calls("random") {
		return false
	}
	isWithin := make([]bool, len(t.tokens))
	for _, s := range expressions {
		for i := s.first; i < s.end; i++ {
			isWithin[i] = true
		}
	}
	isCondition := []bool{false} // for each bracket that is open
	for i, found := range t.tokens {
		innermost := len(isCondition) - 1
		switch {
		case found.role == opening:
			isCondition = append(isCondition, isCondition[innermost])
		case found.role == closing:
			isCondition = isCondition[:innermost]
		case t.is(i, "where", "having", "order"):
			isCondition[innermost] = true
		case t.is(i, "select", "values"):
			isCondition[innermost] = false
		case found.text == "random" && t.isCall(i) && (isWithin[i] || !isCondition[innermost]):
			return true
		}
	}
	return false
}
