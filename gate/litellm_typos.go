package gate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
	"github.com/sinksafe/sinksafe/schema"
)

// liteSettings are the keys that are read. LiteLLM has hundreds of others, for other
// guardrails, so a key is not an error merely for being unknown.
var liteSettings = []string{"guardrail", "rules", "default_action", "on_disallowed_action", "violation_message_template"}

func (r *reader) checkSettings(settings *data.Value) {
	for _, member := range settings.Items {
		for _, key := range liteSettings {
			if member.Key != key && typo.IsFor(member.Key, key) {
				r.Fail(&member, "unknown key %q; it is probably meant to be %s", member.Key, key)
			}
		}
	}
}

// checkNoStrayRule finds a rule anywhere in the file that is not among the guardrail's, as
// happens under a wrong key or with a wrong indentation.
func (r *reader) checkNoStrayRule(root, settings *data.Value) {
	// A rule is known by the line of its decision, which an alias of it has too.
	read := map[int32]bool{}
	eachDecision(settings.Get("rules"), nil, func(decision, _ *data.Value) { read[decision.Line] = true })
	eachDecision(root, root, func(decision, list *data.Value) {
		if !read[decision.Line] {
			r.Fail(list, "a rule here would be ignored; rules go under the key rules, beside guardrail: tool_permission")
		}
	})
}

// eachDecision visits the decision of each mapping that looks like a rule, with what holds the mapping.
func eachDecision(v, parent *data.Value, visit func(decision, parent *data.Value)) {
	if v == nil {
		return
	}
	decision := v.Get("decision")
	if decision != nil && (v.Get("tool_name") != nil || v.Get("tool_type") != nil) {
		visit(decision, parent)
		return
	}
	for i := range v.Items {
		eachDecision(&v.Items[i], v, visit)
	}
}

var (
	classOrRepeat = regexp.MustCompile(`\[[^\]]*\]|\{[0-9,]*\}`)
	// plainName matches an alternative of a pattern that is one name, perhaps with anchors.
	plainName = regexp.MustCompile(`\A[\^(]*([\pL\d_-]+)[$)]*\z`)
)

func (r *reader) checkTargets(v *data.Value, rule liteRule) {
	if strings.ContainsAny(classOrRepeat.ReplaceAllString(rule.name, ""), " ,;，、；") {
		r.Fail(v.Get("tool_name"), "no tool's name has a space or a comma; for several names, write a|b")
	}
	if rule.name != "" {
		r.Check(v.Get("tool_name"), "tool_name", typo.Quotes(rule.name))
	}
	kind := rule.kind.String()
	if !rule.kind.Match("function") && typo.IsFor(strings.Trim(kind, "^$"), "function") {
		r.Fail(v.Get("tool_type"), "the type %q is probably meant to be function", kind)
	}
}

// checkAgainst finds a deny that would not apply where it was plainly meant to.
func (l *liteLLM) checkAgainst(known *catalog) error {
	for _, rule := range l.rules {
		if rule.allows || rule.name == "" {
			continue
		}
		if err := rule.checkName(known); err != nil {
			return fmt.Errorf("gate: line %d: rule %s: %w", rule.line, rule.id, err)
		}
		covered := known.covered(rule.covers)
		for _, p := range rule.patterns {
			if err := p.checkPath(known, covered); err != nil {
				return fmt.Errorf("gate: line %d: rule %s: %w", p.line, rule.id, err)
			}
		}
	}
	return nil
}

func (r liteRule) checkName(known *catalog) error {
	for alternative := range strings.SplitSeq(r.name, "|") {
		match := plainName.FindStringSubmatch(alternative)
		if match == nil || known.byName[match[1]] != nil {
			continue
		}
		if err := known.checkName(match[1], r.tool.Match, true); err != nil {
			return err
		}
	}
	anyCase, _ := schema.NewPattern("(?i)" + r.name) // valid, since the name is
	for _, t := range known.covered(func(tool string) bool { return !r.tool.Match(tool) }) {
		if anyCase.Match(t.name) {
			return fmt.Errorf("it misses the tool %s only by its letter case", t.name)
		}
		if globLike.MatchString(r.name) && matchesGlob(r.name, t.name) {
			return fmt.Errorf("it misses the tool %s, since it is a regular expression and no glob; for any text, write .*", t.name)
		}
	}
	return nil
}

func (p litePattern) checkPath(known *catalog, covered []*Tool) error {
	steps, _, err := data.ParseSteps(p.path)
	if err != nil { // LiteLLM has no syntax for a path, so any text may be one
		return nil //nolint:nilerr // it cannot be checked
	}
	condition := Condition{path: path{steps: steps}, kinds: scalarKinds}
	return known.checkCondition(condition, covered, true)
}
