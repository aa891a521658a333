package shape

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/errtext"
)

// A Policy makes the values of one Go type from strings.
type Policy struct {
	// Check returns the proof, or why the policy refuses the text.
	Check       func(text string) (reflect.Value, error)
	Description string // for the model
}

// Policies has the policy for each type of proof.
type Policies map[reflect.Type]Policy

// Proofs are those that one call's policies have made, in the order of the document.
type Proofs []reflect.Value

// isOpaque reports whether t is a struct with content, none of which a document could set. Every
// proof is one, and would be left zero if it were read as an object.
func isOpaque(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return false
	}
	return !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// namesItsPolicy reports whether t is a proof of this library, which tells it from another
// opaque type that a struct may embed, such as a mutex.
func namesItsPolicy(t reflect.Type) bool {
	_, hasMethod := t.MethodByName("Policy")
	return hasMethod && isOpaque(t)
}

func errNoPolicy(t reflect.Type) error {
	return fmt.Errorf("%v has no field that a call could set; if it is a proof, give its policy with schema.WithPolicy", t)
}

// fillProof has the policy check a string. A copy takes the proof that the call got, since a
// second check could come out otherwise, as when a file has changed.
func (f *filler) fillProof(s *Shape, dst reflect.Value, v *data.Value) bool {
	if v.Kind != data.String {
		f.fail("must be a string")
		return false
	}
	if s.SkipsEmpty && v.Text == "" {
		dst.SetZero()
		return true
	}
	if f.Purpose == Copy {
		dst.Set(f.proofs[0])
		f.proofs = f.proofs[1:]
		return true
	}

	proof, err := s.Policy.Check(v.Text)
	if err != nil {
		refusal := asRejection(err)
		f.refusals = append(f.refusals, refusal)
		f.fail(refusal.Error())
		return false
	}
	dst.Set(proof)
	f.proofs = append(f.proofs, proof)
	return true
}

// asRejection keeps from the model the text of an error that is no refusal.
func asRejection(err error) *sinksafe.Rejection {
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return rejection
	}
	return &sinksafe.Rejection{
		Code:   sinksafe.CodeInvalidValue,
		Reason: cmp.Or(errtext.ForModel(err), "is not accepted"),
		Detail: err.Error(),
	}
}

// maxDetails is how many of the policies' details one refusal keeps for the operator.
const maxDetails = 5

// rejection returns the refusal that lists the faults. If policies gave them all, and with one
// code, it has that code: a path traversal is logged as one wherever the path was checked.
func (f *filler) rejection() error {
	rejection := data.InvalidFields(f.faults)
	if len(f.refusals) == 0 {
		return rejection
	}
	code := f.refusals[0].Code
	isAlike := len(f.refusals) == len(f.faults)
	var details []string
	for _, refusal := range f.refusals {
		if refusal.Code != code {
			isAlike = false
		}
		if refusal.Detail != "" && len(details) < maxDetails {
			details = append(details, refusal.Detail)
		}
	}
	if isAlike {
		rejection.Code = code
	}
	rejection.Detail = strings.Join(details, "; ")
	return rejection
}
