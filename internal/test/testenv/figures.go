package testenv

import (
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// These record a row of a table in docs/figures.md. The command in internal/test/bench gathers
// the rows from the tests that have Corpus in their names.

var english = message.NewPrinter(language.English)

// Rate records how much of some ordinary input a guard refused, with a remark.
func Rate(t testing.TB, guard, input string, refused, of int, format string, args ...any) {
	percent := 100 * float64(refused) / float64(of)
	remark := english.Sprintf(format, args...)
	row := english.Sprintf("| `%s` | %s | %d of %d | %.2f%% | %s |", guard, input, refused, of, percent, remark)
	t.Attr("rate", row)
}

// Figure records the result of any other trial.
func Figure(t testing.TB, guard, trial, format string, args ...any) {
	result := english.Sprintf(format, args...)
	row := english.Sprintf("| `%s` | %s | %s |", guard, trial, result)
	t.Attr("figure", row)
}
