package syntax

// checkDots refuses a dot unless it joins a name to another, or to a star.
//
// The parser takes any word beside a dot for a name. The servers do so only where the dot
// touches an unquoted word, and otherwise still see a keyword.
func checkDots(tokens Tokens) error {
	for i, dot := range tokens {
		if dot.Kind != Symbol || dot.Text != "." {
			continue
		}
		left := tokens.At(i - 1)
		right := tokens.At(i + 1)
		rightIsBound := right.Kind == Word && dot.Touches(right)
		leftIsBound := left.Kind == Word && left.Touches(dot) && rightIsBound

		leftIsName := leftIsBound || isNameAnywhere(left)
		rightIsName := rightIsBound || isNameAnywhere(right) || right.Is("*")
		couldBeFraction := rightIsBound && isDigit(right.Text[0]) && !leftIsBound
		if !leftIsName || !rightIsName || couldBeFraction {
			return ambiguous(left.Text + "." + right.Text)
		}
	}
	return nil
}

// isNameAnywhere reports whether a token is a name without the help of a dot.
func isNameAnywhere(token Token) bool {
	return token.Kind == QuotedName || token.Kind == Word && !IsReserved(token.Text)
}
