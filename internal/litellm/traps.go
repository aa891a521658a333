package litellm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// globLike matches a * after a plain character, which repeats only that character.
var globLike = regexp.MustCompile(`(?:^|[^\\])[\w:/-]\*`)

// Traps tells of the rules that may not do what they seem to.
func (g *Guardrail) Traps() []string {
	var traps []string
	for i, r := range g.rules {
		for _, trap := range g.trapsOf(r, g.rules[:i], g.rules[i+1:]) {
			traps = append(traps, fmt.Sprintf("line %d: rule %s: %s", r.line, r.id, trap))
		}
	}
	return traps
}

func (g *Guardrail) trapsOf(r rule, earlier, later []rule) []string {
	var traps []string
	if globLike.MatchString(r.name()) {
		traps = append(traps, r.name()+" looks like a glob, but is a regular expression; for any text, write .*")
	}
	if slices.ContainsFunc(earlier, func(other rule) bool { return other.id == r.id }) {
		traps = append(traps, "an earlier rule has this id, and LiteLLM would mix up their patterns")
	}
	if r.params != nil && !r.isConditional() {
		traps = append(traps, "it has no tool_name, so its patterns are ignored")
	}
	if r.allows && r.isConditional() {
		if allower := g.allowsAnyway(r, later); allower != "" {
			traps = append(traps, "a call that fails its patterns is then allowed by "+allower)
		}
	}
	return traps
}

// allowsAnyway names what allows a call that fails the patterns of an allow rule, or returns "".
func (g *Guardrail) allowsAnyway(r rule, later []rule) string {
	tool := strings.Trim(r.name(), "^$")
	for _, other := range later {
		isForSameTool := other.name() == r.name() || other.covers(tool)
		if other.allows && !other.isConditional() && isForSameTool {
			return "the rule " + other.id
		}
	}
	isDeniedLater := slices.ContainsFunc(later, func(other rule) bool { return !other.allows && other.covers(tool) })
	if g.allowsByDefault && !isDeniedLater {
		return "default_action"
	}
	return ""
}
