package mcpgate

import (
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A State says how a server's tool stands to its pin. Only one that is Unchanged is served.
type State uint8

// The states.
const (
	Unchanged State = iota + 1
	New             // it has no pin
	Changed         // in its description, a schema, its title or its annotations
	Gone            // it has a pin, and the server no longer lists it
	Broken          // it cannot be served, whatever is pinned
)

func (s State) String() string {
	return map[State]string{Unchanged: "unchanged", New: "new", Changed: "changed", Gone: "gone", Broken: "broken"}[s]
}

// A Finding is what [Upstream.Compare] says of one tool.
type Finding struct {
	// Name is the one under which it is offered.
	Name  string
	State State
	// Definition is the server's, to be read by a person and then stored as the pin. It is
	// untrusted text, and must not be changed. It is nil if the tool is Gone.
	Definition *mcp.Tool
	// Pinned is nil if the tool has no pin.
	Pinned *mcp.Tool
	// Err says why it is Broken.
	Err error
}

// Compare returns a finding for each tool that the server last listed or that is pinned, in
// order of name. It returns none until the server has listed its tools; see [Upstream.Ready].
func (u *Upstream) Compare(pinned []*mcp.Tool) []Finding {
	listed := u.state.Load().listed
	if listed == nil {
		return nil
	}
	pins := map[string]*mcp.Tool{}
	for _, definition := range pinned {
		if definition != nil {
			pins[u.recipe.nameOf(definition)] = definition
		}
	}

	var findings []Finding
	for name, entry := range listed.byName {
		findings = append(findings, u.judge(name, entry, pins[name]))
	}
	for name, pin := range pins {
		if _, isListed := listed.byName[name]; !isListed {
			findings = append(findings, Finding{Name: name, State: Gone, Pinned: pin})
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int { return strings.Compare(a.Name, b.Name) })
	return findings
}

func (u *Upstream) judge(name string, listed entry, pin *mcp.Tool) Finding {
	finding := Finding{Name: name, Definition: listed.definition, Pinned: pin, Err: listed.fault}
	if finding.Err == nil {
		_, err := u.Tool(listed.definition)
		finding.Err = errors.Unwrap(err) // without the name, which the finding has
	}
	switch {
	case finding.Err != nil:
		finding.State = Broken
	case pin == nil:
		finding.State = New
	case fingerprintOf(pin) != listed.fingerprint:
		finding.State = Changed
	default:
		finding.State = Unchanged
	}
	return finding
}
