package condition

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/pattern"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

const (
	// lenientFlags make an expression ignore letter case, and let its dot match a line break.
	lenientFlags = "(?is)"
	// maxShownPattern is the most bytes of an expression that a demand quotes.
	maxShownPattern = 200
)

// Matches returns the test that is met by a string that a regular expression matches as a whole.
func Matches(path, expression string) (Test, error) {
	matcher, patternErr := newPatternMatcher(expression)
	test, err := Text(path, "match "+refuse.Clip(expression, maxShownPattern), matcher.match)
	if err != nil {
		return Test{}, err
	}
	test.IsPattern = true
	return test, patternErr
}

// A patternMatcher puts in doubt a text that its expression only just misses.
type patternMatcher struct {
	strict *pattern.Pattern
	// lenient is compiled at the first miss, which most rules never see.
	lenient func() *pattern.Pattern
	// readings are the other expressions that the author may have meant, as main by /main/.
	readings []*pattern.Pattern
	// paddings are the spaces that the expression may demand only by mistake, as a | b does.
	paddings []typo.Padding
}

func newPatternMatcher(expression string) (*patternMatcher, error) {
	strict, err := pattern.Compile(expression)
	if err != nil {
		return nil, err
	}
	m := &patternMatcher{strict: strict, paddings: typo.PatternPaddings(expression)}
	m.lenient = sync.OnceValue(func() *pattern.Pattern {
		lenient, _ := pattern.Compile(lenientFlags + expression) // valid, since the expression is
		return lenient
	})
	for _, reading := range typo.PatternReadings(expression) {
		compiled, err := pattern.Compile(lenientFlags + reading)
		if err == nil { // what is invalid was not meant
			m.readings = append(m.readings, compiled)
		}
	}
	return m, nil
}

func (m *patternMatcher) match(text string) match.Result {
	if m.strict.Match(text) {
		return match.Yes
	}
	if slices.ContainsFunc(spellings(text), m.nearlyMatches) {
		return match.InDoubt
	}
	return match.No
}

func (m *patternMatcher) nearlyMatches(text string) bool {
	lenient := m.lenient()
	if lenient.Match(text) {
		return true
	}
	for _, reading := range m.readings {
		if reading.Match(text) {
			return true
		}
	}
	for _, padding := range m.paddings {
		if lenient.Match(padding.Before + text + padding.After) {
			return true
		}
	}
	return false
}

// spellings returns a text and what a tool could make of it, other than by letter case.
func spellings(text string) []string {
	trimmed := strings.TrimSpace(text)
	all := []string{text, trimmed, norm.NFC.String(trimmed), typo.Plain(text), norm.NFD.String(trimmed)}
	return slices.Compact(all)
}
