package jsonschema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"unicode/utf8"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxQuotedBytes is how much of a schema a refusal quotes.
const maxQuotedBytes = 200

// An assertion is one keyword. It returns the demand that v does not meet, or "".
type assertion func(e *evaluator, v *data.Value) (demand string)

// assert adds a keyword that concerns one kind of value.
func (n *node) assert(kind data.Kind, demand string, holds func(e *evaluator, v *data.Value) bool) {
	n.assertions = append(n.assertions, func(e *evaluator, v *data.Value) string {
		if v.Kind != kind || holds(e, v) {
			return ""
		}
		return demand
	})
}

// assertChoices adds enum or const.
func (n *node) assertChoices(choices []any) error {
	encoded, err := json.Marshal(choices)
	if err != nil {
		return err
	}
	options := data.Options{MaxDepth: data.Deepest}
	list, err := options.ParseJSON(encoded)
	if err != nil {
		return err
	}
	var set valueSet
	var written []string
	for i := range list.Items {
		set.add(new(evaluator), &list.Items[i])
		written = append(written, string(list.Items[i].JSON()))
	}
	demand := "must be one of " + refuse.List(written)
	if len(choices) == 1 {
		demand = "must be " + refuse.List(written)
		n.isTag = true
	}
	n.assertions = append(n.assertions, func(e *evaluator, v *data.Value) string {
		if set.index(e, v) < 0 {
			return demand
		}
		return ""
	})
	return nil
}

func (n *node) assertNumbers(s *library.Schema) {
	n.assertNumber(s.Minimum, "at least", func(x, limit data.Decimal) bool { return x.Compare(limit) >= 0 })
	n.assertNumber(s.Maximum, "at most", func(x, limit data.Decimal) bool { return x.Compare(limit) <= 0 })
	n.assertNumber(s.ExclusiveMinimum, "more than", func(x, limit data.Decimal) bool { return x.Compare(limit) > 0 })
	n.assertNumber(s.ExclusiveMaximum, "less than", func(x, limit data.Decimal) bool { return x.Compare(limit) < 0 })
	n.assertNumber(s.MultipleOf, "a multiple of", data.Decimal.IsMultipleOf)
}

func (n *node) assertNumber(limit *big.Rat, relation string, holds func(x, limit data.Decimal) bool) {
	if limit == nil {
		return
	}
	decimals, _ := limit.FloatPrec()
	written := limit.FloatString(decimals)
	exact := data.ParseDecimal(written)
	n.assert(data.Number, "must be "+relation+" "+written, func(_ *evaluator, v *data.Value) bool {
		return holds(data.ParseDecimal(v.Text), exact)
	})
}

// A measure is something of a value that can be counted.
type measure struct {
	kind         data.Kind
	one, several string
	count        func(e *evaluator, v *data.Value) int
}

func countItems(_ *evaluator, v *data.Value) int { return len(v.Items) }

func countCharacters(_ *evaluator, v *data.Value) int { return utf8.RuneCountInString(v.Text) }

func (m measure) words(count int) string {
	if count == 1 {
		return "1 " + m.one
	}
	return fmt.Sprintf("%d %s", count, m.several)
}

func (n *node) assertCount(m measure, least, most *int) {
	if least != nil {
		n.assert(m.kind, "must have at least "+m.words(*least), func(e *evaluator, v *data.Value) bool {
			return m.count(e, v) >= *least
		})
	}
	if most != nil {
		n.assert(m.kind, "must have at most "+m.words(*most), func(e *evaluator, v *data.Value) bool {
			return m.count(e, v) <= *most
		})
	}
}

func (n *node) assertSizes(s *library.Schema) {
	n.assertCount(measure{data.String, "character", "characters", countCharacters}, s.MinLength, s.MaxLength)
	n.assertCount(measure{data.Array, "item", "items", countItems}, s.MinItems, s.MaxItems)
	n.assertCount(measure{data.Object, "field", "fields", countItems}, s.MinProperties, s.MaxProperties)
}

func (n *node) assertText(s *library.Schema) {
	if pattern := s.Pattern; pattern != nil {
		demand := "must match " + refuse.Clip(pattern.String(), maxQuotedBytes)
		n.assert(data.String, demand, func(e *evaluator, v *data.Value) bool {
			return e.matches(pattern, v.Text)
		})
	}
	if format := s.Format; format != nil { // set only for the drafts in which a format is binding
		demand := "must be in the format " + format.Name
		n.assert(data.String, demand, func(_ *evaluator, v *data.Value) bool {
			return format.Validate(v.Text) == nil
		})
	}
}

func uniqueItems(e *evaluator, v *data.Value) string {
	if v.Kind != data.Array {
		return ""
	}
	var seen valueSet
	for i := range v.Items {
		if first := seen.index(e, &v.Items[i]); first >= 0 {
			return fmt.Sprintf("must not repeat an item, as items %d and %d do", first, i)
		}
		seen.add(e, &v.Items[i])
	}
	return ""
}

// assertContains is given the subschema also as it is quoted in a refusal.
func (n *node) assertContains(wanted *node, quoted string, least, most *int) {
	matches := func(e *evaluator, v *data.Value) int {
		count := 0
		for i := range v.Items {
			if e.passes(wanted, &v.Items[i]) {
				count++
			}
		}
		return count
	}
	if least == nil {
		least = new(1)
	}
	matching := measure{kind: data.Array, one: "item matching " + quoted, several: "items matching " + quoted, count: matches}
	n.assertCount(matching, least, most)
}

func (n *node) assertNot(quoted string) {
	demand := "must not match " + quoted
	n.assertions = append(n.assertions, func(e *evaluator, v *data.Value) string {
		if e.passes(n.not, v) {
			return demand
		}
		return ""
	})
}
