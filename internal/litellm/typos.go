package litellm

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/catalog"
	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/pattern"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// This file finds the typos that LiteLLM passes over, and that would drop a rule.

// settingKeys are the keys that are read. LiteLLM has hundreds of others, for other guardrails,
// so a key is not an error merely for being unknown.
var settingKeys = []string{"guardrail", "rules", "default_action", "on_disallowed_action", "violation_message_template"}

func (r *reader) checkKeys(settings *data.Value) {
	for _, member := range settings.Items {
		for _, key := range settingKeys {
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
	isRead := map[int32]bool{}
	eachDecision(settings.Get("rules"), nil, func(decision, _ *data.Value) {
		isRead[decision.Line] = true
	})
	eachDecision(root, root, func(decision, list *data.Value) {
		if !isRead[decision.Line] {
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
	hasTarget := v.Get("tool_name") != nil || v.Get("tool_type") != nil
	if decision != nil && hasTarget {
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

// listSeparators stand between names that were meant as a list.
const listSeparators = " ,;，、；"

func (r *reader) checkTargets(written *data.Value, read rule) {
	if read.toolName != nil {
		outsideClasses := classOrRepeat.ReplaceAllString(read.name(), "")
		if strings.ContainsAny(outsideClasses, listSeparators) {
			r.Fail(written.Get("tool_name"), "no tool's name has a space or a comma; for several names, write a|b")
		}
		r.Check(written.Get("tool_name"), "tool_name", typo.Quotes(read.name()))
	}
	if read.toolType != nil && !read.toolType.Match(functionType) {
		toolType := read.toolType.String()
		if typo.IsFor(strings.Trim(toolType, "^$"), functionType) {
			r.Fail(written.Get("tool_type"), "the type %q is probably meant to be function", toolType)
		}
	}
}

// CheckAgainst finds a deny that would not apply to a gate's tools where it was plainly meant to.
func (g *Guardrail) CheckAgainst(tools *catalog.Catalog) error {
	for _, r := range g.rules {
		if r.allows || r.toolName == nil {
			continue
		}
		if err := r.checkName(tools); err != nil {
			return r.faultAt(r.line, err)
		}
		covered := tools.Covered(r.covers)
		for _, param := range r.params {
			if err := param.checkPath(covered); err != nil {
				return r.faultAt(param.line, err)
			}
		}
	}
	return nil
}

func (r rule) faultAt(line int32, err error) error {
	return fmt.Errorf("gate: line %d: rule %s: %w", line, r.id, err)
}

func (r rule) checkName(tools *catalog.Catalog) error {
	const restricts = true
	for alternative := range strings.SplitSeq(r.name(), "|") {
		groups := plainName.FindStringSubmatch(alternative)
		if groups == nil || tools.Has(groups[1]) {
			continue
		}
		if err := tools.CheckName(groups[1], r.toolName.Match, restricts); err != nil {
			return err
		}
	}

	inAnyCase, _ := pattern.Compile("(?i)" + r.name()) // valid, since the name is
	for _, tool := range tools.Uncovered(r.toolName.Match) {
		if inAnyCase.Match(tool.Name) {
			return fmt.Errorf("it misses the tool %s only by its letter case", tool.Name)
		}
		if globLike.MatchString(r.name()) && catalog.MatchesGlob(r.name(), tool.Name) {
			return fmt.Errorf("it misses the tool %s, since it is a regular expression and no glob; for any text, write .*", tool.Name)
		}
	}
	return nil
}

func (p paramPattern) checkPath(covered []catalog.Tool) error {
	const shared = true // the file also serves a proxy, which sees other tools
	selector, err := data.ParseSelector(p.path)
	if err != nil {
		return nil //nolint:nilerr // LiteLLM has no syntax for a path, so any text may be one
	}
	return catalog.CheckTest(condition.Test{Reads: selector, Kinds: condition.ScalarKinds}, covered, shared)
}
