// Package catalog checks a policy against the tools of a gate. It finds the rules that would never
// apply where they were plainly meant to: a typo in a tool's name, or a condition for which the
// tool's schema has no room.
//
// Gates can share a policy, so a rule may name a tool that this gate does not have. Only what is
// very like one of its own is an error. Start at [Catalog.CheckName] and [Catalog.CheckTest].
package catalog

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A Tool is what the checks need to know of one.
type Tool struct {
	Name   string
	Schema *data.Value // standard JSON Schema
	// RefusesUnknownKeys reports what the tool does with a key that the properties of an object
	// leave out, where the schema itself does not say.
	RefusesUnknownKeys func() bool
}

// A Catalog is the tools of one gate.
type Catalog struct {
	tools []Tool
	names map[string]bool
}

// New returns the catalog of the tools.
func New(tools []Tool) *Catalog {
	c := &Catalog{tools: tools, names: map[string]bool{}}
	for _, tool := range tools {
		c.names[tool.Name] = true
	}
	return c
}

// Has reports whether a tool has exactly that name.
func (c *Catalog) Has(name string) bool { return c.names[name] }

// Covered returns the tools that a rule covers.
func (c *Catalog) Covered(covers func(tool string) bool) []Tool {
	var covered []Tool
	for _, tool := range c.tools {
		if covers(tool.Name) {
			covered = append(covered, tool)
		}
	}
	return covered
}

// Uncovered returns the tools that a rule does not cover.
func (c *Catalog) Uncovered(covers func(tool string) bool) []Tool {
	return c.Covered(func(tool string) bool { return !covers(tool) })
}

// Enumerates reports whether the tool's schema lists a text among the values at a path.
func (t Tool) Enumerates(path data.Selector, text string) bool {
	f := rootField(t.Schema)
	for _, step := range path.Steps {
		if step == data.EveryElement {
			f = f.elements()
		} else {
			f = f.member(step, true)
		}
	}
	return slices.ContainsFunc(f.schemas, func(s *data.Value) bool {
		return isOrHas(s.Get("enum"), text) || isOrHas(s.Get("const"), text)
	})
}
