package settings

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The gate reads the rules and the budgets. These are the mistakes in them that only a gateway can
// see: a gate takes an unknown name for another gate's tool, and knows of no variables.

// checkRules records a rule or a budget that can never apply as it was meant to.
func (r *reader) checkRules(root *data.Value, servers []Server) {
	for _, section := range []string{"rules", "budgets"} {
		for _, rule := range r.ListOrNone(root.Get(section)) {
			for _, name := range r.List(rule.Get("tools")) {
				r.checkToolName(&name, servers, restricts(&rule))
			}
			r.refuseVariables(&rule)
		}
	}
}

// restricts reports whether a rule or a budget can stop a call.
func restricts(rule *data.Value) bool {
	effect := rule.Get("effect")
	allows := effect != nil && strings.EqualFold(strings.TrimSpace(effect.Text), "allow")
	return !allows || rule.Get("require") != nil
}

// checkToolName records a name or a glob that no tool of any server could fit, now or later. A rule
// that only allows may outlast its server, so that a reload can take a server away at once.
func (r *reader) checkToolName(name *data.Value, servers []Server, restricts bool) {
	start, _, isGlob := strings.Cut(name.Text, "*")
	couldFit := func(server Server) bool {
		endsInPrefix := isGlob && strings.HasPrefix(server.Prefix(), start)
		return endsInPrefix || strings.HasPrefix(start, server.Prefix())
	}
	if len(servers) == 0 || slices.ContainsFunc(servers, couldFit) {
		return
	}

	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	server, _, namesServer := strings.Cut(start, "__")
	switch {
	case !namesServer:
		r.Fail(name, "%s fits no tool; a tool's name starts with its server's, as in %s", refuse.Quote(name.Text), withPrefix(name.Text, servers))
	case restricts:
		r.Fail(name, "%s fits no tool, since there is no server %s; there is %s", refuse.Quote(name.Text), refuse.Quote(server), refuse.List(names))
	}
}

// leadingVariable matches a value that is a variable, or a path that starts with one.
var leadingVariable = regexp.MustCompile(`^\$\{\w+\}(?:/|$)`)

// refuseVariables records a value in a rule that its author would expect to be filled in.
func (r *reader) refuseVariables(v *data.Value) {
	if v.Kind == data.String && leadingVariable.MatchString(v.Text) {
		r.Fail(v, "a rule cannot use a variable; write the value of %s out, or match that very text with a pattern", refuse.Quote(v.Text))
	}
	for i := range v.Items {
		r.refuseVariables(&v.Items[i])
	}
}

// withPrefix returns what may have been meant by a tool's name that lacks a server's prefix.
func withPrefix(name string, servers []Server) string {
	for _, server := range servers {
		tool, isMistyped := strings.CutPrefix(name, server.Name+"_")
		if isMistyped {
			return server.Prefix() + tool
		}
	}
	return servers[0].Prefix() + name
}
