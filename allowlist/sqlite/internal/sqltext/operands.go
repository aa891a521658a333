package sqltext

// A span is the tokens from first up to end.
type span struct{ first, end int }

func (s span) length() int { return s.end - s.first }

func (s span) contains(i int) bool { return s.first <= i && i < s.end }

// operandAfter returns the right operand of the comparison at a token.
func (t Text) operandAfter(i int) span {
	s := span{i + 1, i + 1}
	for {
		switch next := t.at(s.end); next.role {
		case opening:
			s.end = next.partner + 1
		case operand, operator:
			s.end++
		default:
			return s
		}
	}
}

// operandBefore returns the left operand of the comparison at a token, which may follow a NOT.
func (t Text) operandBefore(i int) span {
	if t.is(i-1, "not") {
		i--
	}
	s := span{i, i}
	for {
		switch previous := t.at(s.first - 1); previous.role {
		case closing:
			s.first = previous.partner
		case operand, operator:
			s.first--
		default:
			return s
		}
	}
}

// startsOperand reports whether a left operand really starts at a token. It does not after
// an operator of LIKE's own precedence: in a IN (1) || b LIKE c, it starts at a.
func (t Text) startsOperand(i int) bool {
	afterPostfix := t.isKeyword(i-1, "isnull", "notnull", "null")
	return !afterPostfix && !t.isKeyword(i-1, "in")
}

// isWhole reports whether an operand is not empty, nor cut short as the right one is in a LIKE b || NOT c.
func (t Text) isWhole(s span) bool { return s.length() > 0 && t.at(s.end-1).role != operator }

// literal returns the text of an operand that is one string, and reports whether it is.
func (t Text) literal(s span) (string, bool) {
	if s.length() != 1 || t.at(s.first).kind != singleQuoted {
		return "", false
	}
	return t.unquoted(s.first), true
}

// qualified returns a name with the table and the schema that are written before it.
func (t Text) qualified(name int) span {
	first := name
	for t.is(first-1, ".") {
		first -= 2
	}
	return span{max(first, 0), name + 1}
}

// items returns what the commas separate in the brackets that open at a token.
func (t Text) items(open int) []span {
	if !t.is(open, "(") {
		return nil
	}
	return t.separated(span{open + 1, t.tokens[open].partner})
}

// separated returns what the commas separate in a list.
func (t Text) separated(list span) []span {
	var items []span
	first := list.first
	for i := first; i < list.end; i = t.lastOf(i) + 1 {
		if t.is(i, ",") {
			items = append(items, span{first, i})
			first = i + 1
		}
	}
	return append(items, span{first, max(first, list.end)})
}
