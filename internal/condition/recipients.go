package condition

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/match"
)

// Recipients returns the test that is met if every recipient of a message matches: those at the
// path, and those in the fields to, cc and bcc beside it.
func Recipients(path string, matches func(address string) match.Result) (Test, error) {
	selector, err := ParsePath(path)
	if err != nil {
		return Test{}, err
	}

	// The last key names the field, and what comes before it leads to the message.
	last := len(selector.Steps) - 1
	for selector.Steps[last] == data.EveryElement {
		last--
	}
	toMessage := selector.Steps[:last]
	fields := recipientFields{named: selector.Steps[last], optional: selector.Optional, matches: matches}
	toAddresses := slices.Concat(toMessage, []string{fields.named, data.EveryElement})

	return Test{
		Demand: "each recipient must be a listed address",
		walk:   data.Selector{Steps: toMessage, Optional: selector.Optional},
		judge:  fields.judgeMessage,
		Reads:  data.Selector{Steps: toAddresses, Optional: selector.Optional},
		Kinds:  TextKinds,
	}, nil
}

// usualFields are checked beside the one that the test names.
var usualFields = []string{"to", "cc", "bcc"}

// oneOrEach leads to a value, or to each element if it is a list.
var oneOrEach = data.Selector{Steps: []string{data.EveryElement}, Optional: true}

type recipientFields struct {
	named    string
	optional bool
	matches  func(address string) match.Result
}

func (f recipientFields) judgeMessage(message *data.Value) Outcomes {
	if message.Kind != data.Object {
		return InDoubt
	}

	found := Absent
	var hasNamedField, hasAddressElsewhere bool
	for i := range message.Items {
		member := &message.Items[i]
		isNamed := mayBeKey(member.Key, f.named)
		isUsual := slices.ContainsFunc(usualFields, func(key string) bool { return mayBeKey(member.Key, key) })
		if isNamed {
			hasNamedField = true
		}
		if isNamed || isUsual {
			found |= judgeEach(oneOrEach, member, f.judgeAddress)
		} else if mentionsAddress(member) {
			hasAddressElsewhere = true
		}
	}

	// A message may have only blind copies. But if the named field is missing, and another has
	// an address, the tool may know its recipients by that other name.
	mayBeElsewhere := !hasNamedField && hasAddressElsewhere
	if !f.optional && (found == Absent || mayBeElsewhere) {
		return found | InDoubt
	}
	return found
}

func mayBeKey(written, key string) bool { return written == key || data.Resembles(written, key) }

func (f recipientFields) judgeAddress(v *data.Value) Outcomes {
	if v.Kind == data.String && v.Text == "" { // as a model writes an unused cc
		return Absent
	}
	return judgeText(v, f.matches)
}

func mentionsAddress(v *data.Value) bool {
	if strings.Contains(v.Text, "@") {
		return true
	}
	for i := range v.Items {
		if mentionsAddress(&v.Items[i]) {
			return true
		}
	}
	return false
}
