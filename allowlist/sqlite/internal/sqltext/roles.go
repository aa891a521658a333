package sqltext

import "github.com/sinksafe/sinksafe/allowlist/internal/dialect"

// A role is what a token does in an expression.
type role uint8

const (
	separator role = iota // a keyword, an alias, a comma, or an operator that binds no tighter than LIKE
	operand               // a name or a literal
	operator              // one that binds tighter than LIKE
	opening               // a bracket, or CASE
	closing               // a bracket, or END
)

var (
	// reserved words are never names. Other keywords, such as END and LIKE, are names wherever an operand is due.
	reserved = dialect.Words(`select distinct all from where group having order limit union intersect except values
		and or not is in between when then else on using join as escape isnull notnull`)

	// These operators bind tighter than LIKE.
	tightSymbols = dialect.Words(`. || -> ->> * / % + - & | << >> ~ < <= > >=`)
	tightWords   = dialect.Words(`collate filter over`)
)

// assignRoles tells keywords from names by whether an operand has just ended, and pairs the brackets.
func (t Text) assignRoles() {
	var open []int // the openings that are not yet closed
	afterOperand := false
	for i := range t.tokens {
		current := &t.tokens[i]
		current.role = t.roleOf(i, afterOperand, open)
		switch current.role {
		case opening:
			current.partner = len(t.tokens) - 1
			open = append(open, i)
		case closing:
			innermost := open[len(open)-1]
			open = open[:len(open)-1]
			current.partner = innermost
			t.tokens[innermost].partner = i
		}
		if !t.is(i, "not") { // in a NOT LIKE b, the LIKE still follows an operand
			afterOperand = t.endsOperand(i)
		}
	}
}

func (t Text) roleOf(i int, afterOperand bool, open []int) role {
	current := t.tokens[i]
	isSymbol := current.kind == symbol
	isWord := current.kind == word
	anyOpen := len(open) > 0
	inCase := anyOpen && t.is(open[len(open)-1], "case")
	switch {
	case t.is(i, "(", "case"):
		return opening
	case anyOpen && t.is(i, ")"):
		return closing
	case inCase && afterOperand && t.is(i, "end"):
		return closing
	case isSymbol && tightSymbols[current.text]:
		return operator
	case isWord && afterOperand && tightWords[current.text]:
		return operator
	case isSymbol, afterOperand:
		return separator
	case isWord && reserved[current.text]:
		return separator
	case t.is(i, "by") && t.is(i-1, "order", "group", "partition"):
		return separator
	}
	return operand
}

// endsOperand reports whether an operand is complete after a token, whose role is known.
func (t Text) endsOperand(i int) bool {
	found := t.tokens[i].role
	return found == operand || found == closing || t.is(i, "isnull", "notnull", "null")
}
