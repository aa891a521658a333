package data

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// MaxFaults is how many bad fields are found before a check stops.
const MaxFaults = 1000

// InvalidFields returns the refusal of a document that has faults.
func InvalidFields(faults []sinksafe.FieldError) *sinksafe.Rejection {
	reason := "correct this field"
	isOfAnother := func(fault sinksafe.FieldError) bool { return fault.Path != faults[0].Path }
	if slices.ContainsFunc(faults, isOfAnother) {
		reason = "correct these fields"
	}
	return &sinksafe.Rejection{Code: sinksafe.CodeInvalidFields, Reason: reason, Fields: faults}
}

// UnknownField returns the reason for refusing a key that is none of an object's fields.
func UnknownField(fields []string) string {
	if len(fields) == 0 {
		return "is not a known field (there are none)"
	}
	return "is not a known field (the fields are " + refuse.List(fields) + ")"
}
