package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// CheckTest returns nil for a test that a call of one of the tools could meet.
//
// shared says that the rule may also be for the tools of other gates, which may have any field.
// Only a likely typo is then an error.
func CheckTest(test condition.Test, tools []Tool, shared bool) error {
	if test.Reads.Steps == nil {
		return nil
	}
	var likelyTypo, impossible error
	isPossible := shared
	for _, tool := range tools {
		found := fitOf(test, tool)
		switch {
		case found.err == nil && found.isDeclared:
			return nil
		case found.err == nil:
			isPossible = true
		case found.isTypo:
			likelyTypo = cmp.Or(likelyTypo, found.err)
		default:
			impossible = cmp.Or(impossible, found.err)
		}
	}
	if isPossible {
		return likelyTypo
	}
	return cmp.Or(likelyTypo, impossible)
}

// A fit says whether a call of one tool could meet a test.
type fit struct {
	err        error // why none could
	isTypo     bool  // the schema has something very like what the test has
	isDeclared bool  // the schema names each key of the path, and does not just leave room for it
}

func fitOf(test condition.Test, tool Tool) fit {
	f := rootField(tool.Schema)
	isDeclared := true
	for _, step := range test.Reads.Steps {
		if step == data.EveryElement {
			f = f.elements()
			continue
		}
		keys := f.declaredKeys()
		if slices.Contains(keys, step) {
			f = f.member(step, true)
			continue
		}
		similar := slices.IndexFunc(keys, func(key string) bool { return typo.IsFor(step, key) })
		if similar >= 0 {
			err := fmt.Errorf("the arguments of %s have no %s, but there is %s", tool.Name, test.Reads, keys[similar])
			return fit{err: err, isTypo: true}
		}
		f = f.member(step, tool.RefusesUnknownKeys())
		isDeclared = false
	}
	if len(f.schemas) == 0 {
		return fit{err: fmt.Errorf("the arguments of %s have no %s", tool.Name, test.Reads)}
	}

	found := fitOfValues(test, f)
	if found.err != nil {
		found.err = fmt.Errorf("%s of %s %w", test.Reads, tool.Name, found.err)
	}
	found.isDeclared = isDeclared
	return found
}

// fitOfValues compares a test with the values that a field admits. It words an error to follow
// the field's name.
func fitOfValues(test condition.Test, f field) fit {
	if !f.mayBe(test.Kinds...) {
		if f.mayBe(data.Array) {
			return fit{err: fmt.Errorf("is a list; for its elements, write %s[]", test.Reads), isTypo: true}
		}
		return fit{err: fmt.Errorf("is never a %s", typeNames[test.Kinds[0]])}
	}

	for _, choice := range test.Choices {
		if f.mayHold(kindsThatCanEqual(choice), condition.Equals(choice)) {
			continue
		}
		isTypo := f.mayHold(nil, func(v *data.Value) bool { return typo.IsFor(choice.Text, v.Text) })
		return fit{err: fmt.Errorf("is never %q", choice.Text), isTypo: isTypo}
	}

	if test.IsPattern && !test.Negated {
		matches := func(v *data.Value) bool { return test.Judge(v) == condition.Met }
		if !f.mayHold(condition.TextKinds, matches) {
			return fit{err: errors.New("has no value that the pattern matches")}
		}
	}
	return fit{}
}

func kindsThatCanEqual(choice data.Value) []data.Kind {
	if _, isNumber := choice.Readings(); isNumber {
		return condition.NumberKinds
	}
	if choice.Kind == data.Bool || choice.Text == "true" || choice.Text == "false" {
		return []data.Kind{data.Bool, data.String}
	}
	return condition.TextKinds
}
