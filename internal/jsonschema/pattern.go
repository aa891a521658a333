package jsonschema

import (
	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/sinksafe/sinksafe/internal/ecma"
)

// A pattern is an ecma.Pattern as the library holds it. The evaluator matches it, under its budget.
type pattern struct{ *ecma.Pattern }

func compilePattern(source string) (library.Regexp, error) {
	compiled, err := ecma.Compile(source)
	if err != nil {
		return nil, err
	}
	return pattern{compiled}, nil
}

// MatchString is for the library's own check of a schema against its draft.
func (p pattern) MatchString(text string) bool {
	var budget ecma.Budget
	return budget.Match(p.Pattern, text) && budget.Err() == nil
}

// matches reports whether text fits a pattern. One from a draft's own schema is the library's.
func (e *evaluator) matches(re library.Regexp, text string) bool {
	if own, ok := re.(pattern); ok {
		return e.budget.Match(own.Pattern, text)
	}
	return re.MatchString(text)
}
