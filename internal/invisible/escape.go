package invisible

import (
	"fmt"
	"strings"
	"unicode"
)

// Escape writes each character that a person could not see, or that a terminal would act on, as an escape.
func Escape(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || isLegible(r) {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, `\u{%X}`, r)
		}
	}
	return shown.String()
}

func isLegible(r rune) bool {
	const brailleBlank = '\u2800' // Unicode counts it as a symbol
	if r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
		return false
	}
	return unicode.IsPrint(r)
}
