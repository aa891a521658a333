package schema

import (
	"fmt"
	"reflect"

	"github.com/sinksafe/sinksafe/internal/shape"
)

// WithPolicy has [For] fill every field of type P with a proof from the policy, at any depth and
// behind pointers, slices and maps:
//
//	type Read struct {
//		Path allowlist.Path `json:"path"`
//	}
//	s := schema.MustFor[Read](schema.WithPolicy(dir))
//
// The model writes a string there. Parse refuses the call if the policy refuses that, and names
// the field. So under a gate, nobody is asked about such a call, and it spends no budget.
//
// If the policy has a method Describe() string, its text goes into [Schema.Export]. For returns
// an error if a field is a proof that has no policy. A type can have only one.
func WithPolicy[P any](policy interface{ Check(string) (P, error) }) Option {
	return Option{func(o *settings) error {
		proofType := reflect.TypeFor[P]()
		if policy == nil {
			return fmt.Errorf("the policy for %v is nil", proofType)
		}
		if _, isTaken := o.policies[proofType]; isTaken {
			return fmt.Errorf("there are two policies for %v; take a string in one of the fields, and check it in the tool", proofType)
		}
		check := func(text string) (reflect.Value, error) {
			proof, err := policy.Check(text)
			return reflect.ValueOf(&proof).Elem(), err
		}
		var description string
		if described, ok := policy.(interface{ Describe() string }); ok {
			description = described.Describe()
		}
		o.policies[proofType] = shape.Policy{Check: check, Description: description}
		return nil
	}}
}
