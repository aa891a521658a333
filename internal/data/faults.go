package data

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// MaxFaults is how many bad fields are found before a check stops.
const MaxFaults = 1000

// InvalidFields returns the refusal of a document that has faults.
func InvalidFields(faults []sinksafe.FieldError) *sinksafe.Rejection {
	return &sinksafe.Rejection{Code: sinksafe.CodeInvalidFields, Reason: "correct these fields", Fields: faults}
}

// UnknownField returns the reason for refusing a key that is none of an object's fields.
func UnknownField(fields []string) string {
	if len(fields) == 0 {
		return "is not a known field (there are none)"
	}
	return "is not a known field (the fields are " + refuse.List(fields) + ")"
}
