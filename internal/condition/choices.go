package condition

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// OneOf returns the test that is met by one of the choices.
func OneOf(path string, choices []data.Value) (Test, error) {
	var names []string
	for _, choice := range choices {
		names = append(names, choice.Text)
	}
	test, err := newTest(path, "be one of "+refuse.List(names), ScalarKinds, newChoiceSet(choices).judge)
	if err != nil {
		return Test{}, err
	}
	if len(choices) == 0 {
		return Test{}, errors.New("the set is empty")
	}
	test.Choices = choices
	return test, nil
}

// Doubting takes a test from [OneOf], and puts more texts in doubt.
func (t Test) Doubting(texts []string) Test {
	var doubtful []data.Value
	for _, text := range texts {
		for _, form := range typo.Forms(text) {
			doubtful = append(doubtful, data.Value{Kind: data.String, Text: form})
		}
	}
	asWritten := t.judge
	asMeant := newChoiceSet(slices.Concat(t.Choices, doubtful)).judge
	t.judge = func(v *data.Value) Outcomes {
		found := asWritten(v)
		if found == Unmet && asMeant(v) != Unmet {
			return InDoubt
		}
		return found
	}
	return t
}

// Equals returns the function that reports whether a value certainly is that one choice.
func Equals(choice data.Value) func(*data.Value) bool {
	set := newChoiceSet([]data.Value{choice})
	return func(v *data.Value) bool { return set.judge(v) == Met }
}

// A choiceSet holds the choices under each way in which they are compared.
type choiceSet struct {
	texts      map[string]bool
	folded     map[string]bool // by typo.Fold
	asWritten  map[data.Decimal]bool
	rounded    map[float64]bool
	hasBoolean bool
}

func newChoiceSet(choices []data.Value) *choiceSet {
	s := &choiceSet{
		texts:     map[string]bool{},
		folded:    map[string]bool{},
		asWritten: map[data.Decimal]bool{},
		rounded:   map[float64]bool{},
	}
	for _, choice := range choices {
		s.texts[choice.Text] = true
		s.folded[typo.Fold(choice.Text)] = true
		if choice.Kind == data.Bool { // YAML also has True and TRUE
			s.texts[strings.ToLower(choice.Text)] = true
		}
		if number, ok := choice.Readings(); ok {
			s.asWritten[number.AsWritten] = true
			s.rounded[number.Rounded] = true
		}
	}
	s.hasBoolean = s.texts["true"] || s.texts["false"]
	return s
}

// judge puts in doubt a value of a type that no choice has.
func (s *choiceSet) judge(v *data.Value) Outcomes {
	switch {
	case v.Kind == data.String:
		return s.judgeText(v.Text)
	case v.Kind == data.Bool && s.hasBoolean:
		return outcomeOf(s.texts[v.Text])
	case v.Kind == data.Number && len(s.asWritten) > 0:
		return s.judgeNumber(v)
	}
	return InDoubt
}

func (s *choiceSet) judgeNumber(v *data.Value) Outcomes {
	number, ok := v.Readings()
	if !ok {
		return InDoubt
	}
	return outcomeOfNumber(s.asWritten[number.AsWritten], s.rounded[number.Rounded])
}

// booleanWords are the strings that tools commonly take for true and for false.
var booleanWords = map[string]string{
	"yes": "true", "y": "true", "on": "true", "t": "true", "1": "true",
	"no": "false", "n": "false", "off": "false", "f": "false", "0": "false",
}

func (s *choiceSet) judgeText(text string) Outcomes {
	if s.texts[text] {
		return Met
	}
	folded := typo.Fold(text)
	if s.folded[folded] {
		return InDoubt
	}
	if boolean, ok := booleanWords[folded]; ok && s.texts[boolean] {
		return InDoubt
	}
	if len(s.rounded) > 0 {
		number, err := strconv.ParseFloat(folded, 64)
		if err == nil && s.rounded[number] { // "5.0" and "05" may or may not be 5
			return InDoubt
		}
	}
	return Unmet
}
