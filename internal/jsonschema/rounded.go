package jsonschema

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/ecma"
)

// validateRounded validates a call as it is seen by a tool that reads fractions into a float64, as most
// do: 99.999999999999999999 is then no longer less than 100.
func (s *Schema) validateRounded(call *data.Value, mode Mode, budget *ecma.Budget) []sinksafe.FieldError {
	rounded, differs := s.round(call)
	if !differs {
		return nil
	}
	faults := validate(s.root, &rounded, mode, budget)
	for i := range faults {
		faults[i].Reason += ", also when numbers are rounded to about 16 digits"
	}
	return faults
}

// round returns a copy of v with its numbers rounded, and reports whether one changed. It spares
// a number that the schema itself spells out, since the tool rounds that bound or choice alike.
func (s *Schema) round(v *data.Value) (rounded data.Value, differs bool) {
	rounded = *v
	if v.Kind == data.Number && !s.longNumbers[data.ParseDecimal(v.Text)] {
		rounded.Text, differs = data.Rounded(v.Text, 64)
	}
	for i := range v.Items {
		item, itemDiffers := s.round(&v.Items[i])
		if !itemDiffers {
			continue
		}
		if !differs {
			rounded.Items = slices.Clone(v.Items)
			differs = true
		}
		rounded.Items[i] = item
	}
	return rounded, differs
}

func (s *Schema) noteLongNumbers(v *data.Value) {
	for i := range v.Items {
		s.noteLongNumbers(&v.Items[i])
	}
	if v.Kind != data.Number {
		return
	}
	if _, differs := data.Rounded(v.Text, 64); differs {
		s.longNumbers[data.ParseDecimal(v.Text)] = true
	}
}
