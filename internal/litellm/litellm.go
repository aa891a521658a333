// Package litellm reads the settings of LiteLLM's tool_permission guardrail, and decides calls as
// LiteLLM does. Where the two could differ, it never allows more. Start at [Parse] and
// [Guardrail.Decide].
package litellm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/pattern"
)

// A Guardrail is the settings of one tool_permission guardrail.
type Guardrail struct {
	// Rewrites says that a refused call does not stop the others of its turn.
	Rewrites bool

	rules []rule
	// mixed are the rules as LiteLLM has them if some share an id, or nil. A call must pass both.
	mixed           []rule
	allowsByDefault bool
	template        string // of a denial's message
}

type rule struct {
	id       string
	line     int32
	allows   bool
	toolName *pattern.Pattern // or nil
	toolType *pattern.Pattern // or nil
	params   []paramPattern
}

// A paramPattern is one entry of allowed_param_patterns.
type paramPattern struct {
	path    string
	pattern *pattern.Pattern
	line    int32
}

// functionType is the type that every tool of a gate has.
const functionType = "function"

// name returns the rule's tool_name as it is written, or "".
func (r rule) name() string {
	if r.toolName == nil {
		return ""
	}
	return r.toolName.String()
}

func (r rule) covers(tool string) bool {
	if r.toolName != nil && !r.toolName.Match(tool) {
		return false
	}
	return r.toolType == nil || r.toolType.Match(functionType)
}

// isConditional reports whether the rule looks at arguments. LiteLLM ignores the patterns of a
// rule with no tool_name.
func (r rule) isConditional() bool { return r.params != nil && r.toolName != nil }

// A Decision is what the guardrail says of a call.
type Decision struct {
	Allowed bool
	Rule    string // its id, or "" for the default action
	Message string // if the call is denied
}

// Decide returns the decision on a call.
func (g *Guardrail) Decide(tool string, arguments *data.Value) Decision {
	asWritten := g.decideBy(g.rules, tool, arguments)
	if !asWritten.Allowed || g.mixed == nil {
		return asWritten
	}
	asMixed := g.decideBy(g.mixed, tool, arguments)
	if !asMixed.Allowed {
		return asMixed
	}
	return asWritten
}

// decideBy returns the decision of the first rule that matches.
func (g *Guardrail) decideBy(rules []rule, tool string, arguments *data.Value) Decision {
	var leaves *leafSet // collected when the first rule needs them
	for _, r := range rules {
		if !r.covers(tool) {
			continue
		}
		if !r.isConditional() {
			return g.decisionOf(r, tool)
		}
		if arguments.Kind != data.Object || len(arguments.Items) == 0 {
			return g.denial(tool, r.id, fmt.Sprintf("Tool '%s' is missing arguments required by rule '%s'", tool, r.id))
		}
		if leaves == nil {
			leaves = leavesOf(arguments)
		}
		if r.matches(leaves) {
			return g.decisionOf(r, tool)
		}
	}
	return g.defaultDecision(tool)
}

// DecideTool returns a denial if one comes before any rule that could allow the tool, so that it
// holds whatever the arguments.
func (g *Guardrail) DecideTool(tool string) Decision {
	for _, r := range g.rules {
		if r.covers(tool) && (r.allows || !r.isConditional()) {
			return g.decisionOf(r, tool)
		}
	}
	return g.defaultDecision(tool)
}

func (g *Guardrail) decisionOf(r rule, tool string) Decision {
	if r.allows {
		return Decision{Allowed: true, Rule: r.id}
	}
	return g.denial(tool, r.id, fmt.Sprintf("Tool '%s' denied by rule '%s'", tool, r.id))
}

func (g *Guardrail) defaultDecision(tool string) Decision {
	if g.allowsByDefault {
		return Decision{Allowed: true}
	}
	return g.denial(tool, "", fmt.Sprintf("Tool '%s' denied by default action", tool))
}

// denial puts the message into the file's template, if it has one.
func (g *Guardrail) denial(tool, id, message string) Decision {
	placeholders := strings.NewReplacer(
		"{tool_name}", tool,
		"{rule_id}", cmp.Or(id, "None"),
		"{default_message}", message,
		"{{", "{",
		"}}", "}",
	)
	return Decision{Rule: id, Message: cmp.Or(placeholders.Replace(g.template), message)}
}

// mix returns the rules as LiteLLM has them if some share an id, or else nil. It keeps patterns
// by id, so the last of those rules lends the others its own.
func mix(rules []rule) []rule {
	var mixed []rule
	for i, later := range rules {
		for j, earlier := range rules[:i] {
			if earlier.id != later.id {
				continue
			}
			if mixed == nil {
				mixed = slices.Clone(rules)
			}
			mixed[j].toolName = later.toolName
			mixed[j].toolType = later.toolType
			if earlier.params != nil && later.params != nil {
				mixed[j].params = later.params
			}
		}
	}
	return mixed
}
