package litellm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/pattern"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// Parse reads the guardrail's settings, alone or within a whole config file. An error names the line.
func Parse(file []byte) (*Guardrail, error) {
	r := &reader{config.Reader{Name: "gate"}}
	root := r.Parse(file)
	settings := r.findSettings(root)
	r.checkKeys(settings)

	g := &Guardrail{
		allowsByDefault: r.Word(setting(settings, "default_action"), "deny", "allow") == "allow",
		template:        r.Text(setting(settings, "violation_message_template")),
		Rewrites:        r.Word(setting(settings, "on_disallowed_action"), "block", "rewrite") == "rewrite",
	}
	for _, written := range r.ListOrNone(setting(settings, "rules")) {
		g.rules = append(g.rules, r.rule(written))
	}
	r.checkNoStrayRule(root, settings)
	if r.Err != nil {
		return nil, r.Err
	}
	g.mixed = mix(g.rules)
	return g, nil
}

type reader struct{ config.Reader }

// setting returns a member of a mapping, or nil. To LiteLLM, null is as good as missing.
func setting(mapping *data.Value, key string) *data.Value {
	member := mapping.Get(key)
	if member == nil || member.Kind == data.Null {
		return nil
	}
	return member
}

// findSettings returns those of the file's one tool_permission guardrail.
func (r *reader) findSettings(root *data.Value) *data.Value {
	guardrails := r.List(setting(root, "guardrails"))
	if guardrails == nil {
		guardrails = r.List(root)
	}
	var found []*data.Value
	for i := range guardrails {
		settings := cmp.Or(guardrails[i].Get("litellm_params"), &guardrails[i])
		if isToolPermission(settings) {
			found = append(found, settings)
		}
	}
	if len(found) != 1 {
		r.Fail(root, "the file must have one tool_permission guardrail, and has %d", len(found))
		return root
	}
	return found[0]
}

func isToolPermission(settings *data.Value) bool {
	if kind := settings.Get("guardrail"); kind != nil {
		return kind.Text == "tool_permission"
	}
	return settings.Get("rules") != nil
}

func (r *reader) rule(written data.Value) rule {
	isNull := func(member data.Value) bool { return member.Kind == data.Null }
	written.Items = slices.DeleteFunc(slices.Clone(written.Items), isNull)
	r.Object(&written, "id! decision! tool_name tool_type allowed_param_patterns")

	read := rule{
		id:       r.Text(written.Get("id")),
		line:     written.Line,
		allows:   r.Word(written.Get("decision"), "allow", "deny") == "allow",
		toolName: r.target(written.Get("tool_name")),
		toolType: r.target(written.Get("tool_type")),
	}
	if read.toolName == nil && read.toolType == nil {
		r.Fail(&written, "the rule needs a tool_name or a tool_type")
	}
	r.checkTargets(&written, read)
	read.params = r.params(written.Get("allowed_param_patterns"))
	return read
}

// target reads a tool_name or a tool_type, which LiteLLM trims. It returns nil for none.
func (r *reader) target(written *data.Value) *pattern.Pattern {
	text := strings.TrimSpace(r.Text(written))
	if text == "" {
		return nil
	}
	return r.pattern(&data.Value{Kind: data.String, Bare: written.Bare, Text: text, Line: written.Line})
}

func (r *reader) params(mapping *data.Value) []paramPattern {
	if mapping == nil {
		return nil
	}
	if mapping.Kind != data.Object {
		r.Fail(mapping, "allowed_param_patterns must map paths to patterns")
		return nil
	}
	var params []paramPattern
	for i := range mapping.Items {
		entry := &mapping.Items[i]
		r.Check(entry, "the path", typo.InName(entry.Key))
		params = append(params, paramPattern{path: entry.Key, pattern: r.pattern(entry), line: entry.Line})
	}
	return params
}

// readDifferently matches syntax that both Go and Python accept, but read in different ways.
var readDifferently = regexp.MustCompile(`\{,\d*\}|\[:|\\[pPQ]`)

// pattern reads a regular expression of Python's.
func (r *reader) pattern(written *data.Value) *pattern.Pattern {
	inGo := strings.ReplaceAll(r.Pattern(written), `\Z`, `\z`)
	compiled, err := pattern.Compile(inGo)
	if err != nil || readDifferently.MatchString(written.Text) {
		r.Fail(written, "%q is not a regular expression that Go and Python read alike; for any text, write .* and not *", written.Text)
	}
	if len(typo.Forms(written.Text)) > 1 {
		r.Fail(written, "the pattern has an accent apart from its letter, which a model's text has not; save the file in Unicode's NFC")
	}
	return compiled
}
