package gate

import (
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A choiceSet holds the values of a [OneOf], under each way in which they are compared.
type choiceSet struct {
	texts, folded map[string]bool
	exact         map[string]bool // the numbers, as fractions
	rounded       map[float64]bool
	hasFlag       bool // true or false is a choice
}

func newChoiceSet(choices []data.Value) *choiceSet {
	s := &choiceSet{texts: map[string]bool{}, folded: map[string]bool{}, exact: map[string]bool{}, rounded: map[float64]bool{}}
	for _, choice := range choices {
		s.texts[choice.Text] = true
		s.folded[typo.Fold(choice.Text)] = true
		if choice.Kind == data.Bool {
			s.texts[strings.ToLower(choice.Text)] = true
		}
		if n, ok := numberOf(&choice); ok {
			s.exact[n.exact.RatString()] = true
			s.rounded[n.rounded] = true
		}
	}
	s.hasFlag = s.texts["true"] || s.texts["false"]
	return s
}

func (s *choiceSet) judge(v *data.Value) outcomes {
	switch {
	case v.Kind == data.String:
		return s.judgeText(v.Text)
	case v.Kind == data.Bool && s.hasFlag:
		return outcomeOf(s.texts[v.Text])
	case v.Kind == data.Number && len(s.exact) > 0:
		if n, ok := numberOf(v); ok {
			return outcomeOfNumber(s.exact[n.exact.RatString()], s.rounded[n.rounded])
		}
	}
	return inDoubt
}

// flagWords are the strings that tools commonly take for true and for false.
var flagWords = map[string]string{
	"yes": "true", "y": "true", "on": "true", "t": "true", "1": "true",
	"no": "false", "n": "false", "off": "false", "f": "false", "0": "false",
}

func (s *choiceSet) judgeText(text string) outcomes {
	if s.texts[text] {
		return met
	}
	folded := typo.Fold(text)
	if s.folded[folded] {
		return inDoubt
	}
	if flag, ok := flagWords[folded]; ok && s.texts[flag] {
		return inDoubt
	}
	if len(s.rounded) > 0 {
		n, err := strconv.ParseFloat(folded, 64)
		if err == nil && s.rounded[n] { // "5.0" and "05" may or may not be 5
			return inDoubt
		}
	}
	return unmet
}
