package sqltext

// A span is the tokens from first up to end.
type span struct{ first, end int }

func (s span) length() int { return s.end - s.first }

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

// items returns what the commas separate in the brackets that open at a token.
func (t Text) items(open int) []span {
	if !t.is(open, "(") {
		return nil
	}
	var items []span
	first := open + 1
	end := t.tokens[open].partner
	for i := first; i < end; i = t.lastOf(i) + 1 {
		if t.is(i, ",") {
			items = append(items, span{first, i})
			first = i + 1
		}
	}
	return append(items, span{first, max(first, end)})
}
