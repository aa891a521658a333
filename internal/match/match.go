// Package match has the answer to whether a value is one that a rule names.
package match

// A Result is yes, no or in doubt. A value is in doubt if the program that receives it could
// read it either way. Doubt never satisfies an allow rule, and always satisfies a deny rule.
type Result uint8

// The results. The zero Result is InDoubt, so that a missing answer fails closed.
const (
	InDoubt Result = iota
	Yes
	No
)

// Of returns Yes or No.
func Of(matches bool) Result {
	if matches {
		return Yes
	}
	return No
}
