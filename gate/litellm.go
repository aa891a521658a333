package gate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
	"github.com/sinksafe/sinksafe/schema"
)

// ImportLiteLLM reads the settings of LiteLLM's tool_permission guardrail, alone or within
// a whole config file, and makes one rule of them beside any others.
//
// It decides as LiteLLM does: names and patterns are whole-value regular expressions, the
// first rule that matches wins, one whose patterns do not match is passed over, and a call
// with no arguments is denied at the first rule that has patterns for it. Where the two could
// differ, as on a key named "to[]" or a pattern that Python reads in another way, it never
// allows more.
//
// A typo that would drop a rule is an error, though LiteLLM passes over it. traps tells of
// rules that may not do what they seem to.
func ImportLiteLLM(config []byte, more ...Rule) (p Policy, traps []string, err error) {
	r := newReader()
	root := r.Parse(config)
	settings := r.toolPermission(root)
	r.checkSettings(settings)
	l := &liteLLM{
		allows:   r.Word(given(settings.Get("default_action")), "deny", "allow") == "allow",
		template: r.Text(given(settings.Get("violation_message_template"))),
	}
	drops := r.Word(given(settings.Get("on_disallowed_action")), "block", "rewrite") == "rewrite"
	for _, v := range r.rules(given(settings.Get("rules"))) {
		l.rules = append(l.rules, r.liteRule(v))
	}
	r.checkNoStrayRule(root, settings)
	if r.Err != nil {
		return Policy{}, nil, r.Err
	}
	l.mixed = asMixed(l.rules)
	rule := Decide(func(_ context.Context, req Request) (Verdict, error) { return l.decide(req.Tool, req.args.tree), nil }, "*").Named("litellm")
	rule.outright = l.outright
	rule.checkAgainst = l.checkAgainst
	p, err = NewPolicy(append([]Rule{rule}, more...)...)
	p.dropsRefused = drops
	return p, l.traps(), err
}

func given(v *data.Value) *data.Value {
	if v == nil || v.Kind == data.Null {
		return nil
	}
	return v
}

// toolPermission finds the guardrail's settings.
func (r *reader) toolPermission(root *data.Value) *data.Value {
	var found []*data.Value
	guardrails := r.List(given(root.Get("guardrails")))
	if guardrails == nil {
		guardrails = r.List(root)
	}
	for i := range guardrails {
		settings := cmp.Or(guardrails[i].Get("litellm_params"), &guardrails[i])
		if kind := settings.Get("guardrail"); kind != nil && kind.Text == "tool_permission" || kind == nil && settings.Get("rules") != nil {
			found = append(found, settings)
		}
	}
	if len(found) != 1 {
		r.Fail(root, "the file must have one tool_permission guardrail, and has %d", len(found))
		return root
	}
	return found[0]
}

type liteLLM struct {
	rules, mixed []liteRule // a call must pass both
	allows       bool
	template     string
}

type liteRule struct {
	id, name   string
	line       int32
	allows     bool
	tool, kind schema.Pattern
	patterns   []litePattern
}

type litePattern struct {
	path    string
	pattern schema.Pattern
	line    int32
}

// pythonOnly matches syntax that Go accepts but reads in another way.
var pythonOnly = regexp.MustCompile(`\{,\d*\}|\[:|\\[pPQ]`)

func (r *reader) pattern(v *data.Value) schema.Pattern {
	p, err := schema.NewPattern(strings.ReplaceAll(r.Pattern(v), `\Z`, `\z`))
	if err != nil || pythonOnly.MatchString(v.Text) {
		r.Fail(v, "%q is not a regular expression that Go and Python read alike; for any text, write .* and not *", v.Text)
	}
	if len(typo.Forms(v.Text)) > 1 {
		r.Fail(v, "the pattern has an accent apart from its letter, which a model's text has not; save the file in Unicode's NFC")
	}
	return p
}

func (r *reader) liteRule(v data.Value) liteRule {
	v.Items = slices.DeleteFunc(slices.Clone(v.Items), func(member data.Value) bool { return member.Kind == data.Null })
	r.Object(&v, "id! decision! tool_name tool_type allowed_param_patterns")
	rule := liteRule{id: r.Text(v.Get("id")), line: v.Line, allows: r.Word(v.Get("decision"), "allow", "deny") == "allow"}
	pattern := func(key string) schema.Pattern {
		if written := v.Get(key); written != nil && strings.TrimSpace(r.Text(written)) != "" {
			return r.pattern(&data.Value{Kind: data.String, Bare: written.Bare, Text: strings.TrimSpace(written.Text), Line: written.Line})
		}
		return schema.Pattern{}
	}
	rule.tool, rule.kind = pattern("tool_name"), pattern("tool_type")
	rule.name = rule.tool.String()
	if rule.name == "" && rule.kind.String() == "" {
		r.Fail(&v, "the rule needs a tool_name or a tool_type")
	}
	r.checkTargets(&v, rule)
	if patterns := v.Get("allowed_param_patterns"); patterns != nil && patterns.Kind != data.Object {
		r.Fail(patterns, "allowed_param_patterns must map paths to patterns")
	} else if patterns != nil {
		for i, p := range patterns.Items {
			r.Check(&p, "the path", typo.InName(p.Key))
			rule.patterns = append(rule.patterns, litePattern{p.Key, r.pattern(&patterns.Items[i]), p.Line})
		}
	}
	return rule
}

// covers takes every tool as being of the type "function".
func (r liteRule) covers(tool string) bool {
	return (r.name == "" || r.tool.Match(tool)) && (r.kind.String() == "" || r.kind.Match("function"))
}

// conditional is false for a rule with no tool_name, whose patterns LiteLLM ignores.
func (r liteRule) conditional() bool { return r.patterns != nil && r.name != "" }

func (l *liteLLM) decide(tool string, arguments *data.Value) Verdict {
	v := l.decideBy(l.rules, tool, arguments)
	if l.mixed != nil && v.Effect == Allowed {
		if other := l.decideBy(l.mixed, tool, arguments); other.Effect == Denied {
			return other
		}
	}
	return v
}

// asMixed returns the rules as LiteLLM has them if some share an id, or else nil. It keeps
// patterns by id, so the last of those rules lends the others its own.
func asMixed(rules []liteRule) (mixed []liteRule) {
	for i, r := range rules {
		for j := range i {
			if rules[j].id != r.id {
				continue
			}
			if mixed == nil {
				mixed = slices.Clone(rules)
			}
			mixed[j].tool, mixed[j].kind, mixed[j].name = r.tool, r.kind, r.name
			if r.patterns != nil && rules[j].patterns != nil {
				mixed[j].patterns = r.patterns
			}
		}
	}
	return mixed
}

func (l *liteLLM) decideBy(rules []liteRule, tool string, arguments *data.Value) Verdict {
	var leaves map[string][]*data.Value
	for _, r := range rules {
		if !r.covers(tool) {
			continue
		}
		if r.conditional() && (arguments.Kind != data.Object || len(arguments.Items) == 0) {
			return l.denial(tool, r.id, fmt.Sprintf("Tool '%s' is missing arguments required by rule '%s'", tool, r.id))
		}
		if leaves == nil && r.conditional() {
			leaves = map[string][]*data.Value{}
			collectLeaves(leaves, "", arguments)
		}
		if !r.conditional() || r.matches(leaves) {
			return l.verdict(tool, r.allows, r.id)
		}
	}
	return l.verdict(tool, l.allows, "")
}

// outright finds a denial that comes before any rule that could allow the tool.
func (l *liteLLM) outright(tool string) Verdict {
	for _, r := range l.rules {
		if r.covers(tool) && (r.allows || !r.conditional()) {
			return l.verdict(tool, r.allows, r.id)
		}
	}
	return l.verdict(tool, l.allows, "")
}

func (l *liteLLM) verdict(tool string, allows bool, id string) Verdict {
	if allows {
		return Verdict{Effect: Allowed, Rule: id}
	}
	if id == "" {
		return l.denial(tool, id, fmt.Sprintf("Tool '%s' denied by default action", tool))
	}
	return l.denial(tool, id, fmt.Sprintf("Tool '%s' denied by rule '%s'", tool, id))
}

// denial puts the message into the file's template, if it has one.
func (l *liteLLM) denial(tool, id, message string) Verdict {
	fill := strings.NewReplacer("{tool_name}", tool, "{rule_id}", cmp.Or(id, "None"), "{default_message}", message, "{{", "{", "}}", "}")
	return Verdict{Effect: Denied, Rule: id, Message: cmp.Or(fill.Replace(l.template), message)}
}
