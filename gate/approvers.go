package gate

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/typo"
)

// Approvers are what the rules demand of the person who approves a call. The zero Approvers
// demand nothing, and leave it to the application whom it asks.
type Approvers struct {
	// Another says that the person must not be the principal.
	Another bool `json:"another,omitempty"`
	// Roles has a list for each demand. The person needs a role of every list.
	Roles [][]string `json:"roles,omitempty"`
}

func (a Approvers) isAnyone() bool { return !a.Another && len(a.Roles) == 0 }

// and returns the demands of both.
func (a Approvers) and(b Approvers) Approvers {
	return Approvers{Another: a.Another || b.Another, Roles: slices.Concat(a.Roles, b.Roles)}
}

// clone returns a copy that shares no list with the policy.
func (a Approvers) clone() Approvers {
	cloned := Approvers{Another: a.Another}
	for _, roles := range a.Roles {
		cloned.Roles = append(cloned.Roles, slices.Clone(roles))
	}
	return cloned
}

// admit reports whether a person may approve a call that is made for the principal. Doubt counts
// against the person: a role must match exactly, and a name that looks like the principal's is theirs.
func (a Approvers) admit(person Identity, principal string) bool {
	if a.isAnyone() {
		return true
	}
	name := typo.Fold(person.Principal)
	if name == "" {
		return false
	}
	if a.Another && name == typo.Fold(principal) {
		return false
	}
	isHeld := func(role string) bool { return slices.Contains(person.Roles, role) }
	for _, roles := range a.Roles {
		if !slices.ContainsFunc(roles, isHeld) {
			return false
		}
	}
	return true
}

// String says who may approve, as in "someone else who has the role lead or admin".
func (a Approvers) String() string {
	who := "someone"
	if a.Another {
		who = "someone else"
	}
	if len(a.Roles) == 0 {
		return who
	}
	var demands []string
	for _, roles := range a.Roles {
		demands = append(demands, "the role "+strings.Join(roles, " or "))
	}
	return who + " who has " + strings.Join(demands, ", and ")
}

// fingerprint is the same for the same demands, whatever the order of the rules that made them.
func (a Approvers) fingerprint() string {
	var demands []string
	for _, roles := range a.Roles {
		demands = append(demands, digest(slices.Sorted(slices.Values(roles))...))
	}
	if a.Another {
		demands = append(demands, "another")
	}
	slices.Sort(demands)
	return digest(slices.Compact(demands)...)
}
