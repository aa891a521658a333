package gate

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// ParsePolicy reads a policy file in YAML, of at most 4 MiB, adds any rules written in Go,
// and runs the file's examples against its own rules. An error names the line.
// docs/gate.md has the format.
func ParsePolicy(file []byte, more ...Rule) (Policy, error) {
	r := newReader()
	root := r.Parse(file)
	r.evidence = config.NewEvidence(file, root)
	r.Object(root, "version batch rules! budgets examples")
	r.Word(root.Get("version"), "1")
	var rules []Rule
	for _, v := range r.rules(root.Get("rules")) {
		rules = append(rules, r.rule(&v))
	}
	for _, v := range r.List(root.Get("budgets")) {
		rules = append(rules, r.budget(&v))
	}
	drops := r.Word(root.Get("batch"), "whole", "drop") == "drop"
	if r.Err != nil {
		return Policy{}, r.Err
	}
	own, err := NewPolicy(rules...)
	if err != nil {
		return Policy{}, err
	}
	var examples []example
	for _, v := range r.List(root.Get("examples")) {
		examples = append(examples, r.example(&v, own))
	}
	if r.Err != nil {
		return Policy{}, r.Err
	}
	p, err := NewPolicy(append(rules, more...)...)
	if err != nil {
		return Policy{}, err
	}
	p.dropsRefused, p.examples = drops, examples
	return p, nil
}

type reader struct {
	config.Reader
	evidence config.Evidence
}

func newReader() *reader { return &reader{Reader: config.Reader{Name: "gate"}} }

// rules reads a list that may be empty.
func (r *reader) rules(v *data.Value) []data.Value {
	if v != nil && v.Kind == data.Array {
		return v.Items
	}
	return r.List(v)
}

var effects = map[string]Effect{"allow": Allowed, "confirm": Confirmed, "deny": Denied}

func (r *reader) rule(v *data.Value) Rule {
	r.Object(v, "id effect! tools! roles when require message")
	rule := Rule{id: r.Text(v.Get("id")), effect: effects[r.Word(v.Get("effect"), "allow", "confirm", "deny")]}
	rule = r.scoped(rule, v)
	rule.require = r.conditions(v.Get("require"))
	return rule
}

// scoped adds the keys that rules and budgets share.
func (r *reader) scoped(rule Rule, v *data.Value) Rule {
	rule.line = int(v.Line)
	rule.tools, rule.toolLines = r.names(v.Get("tools"))
	rule.roles, rule.roleLines = r.names(v.Get("roles"))
	for _, list := range r.evidence.Misread(v.Get("roles")) {
		rule.roleParts = append(rule.roleParts, list.Meant...)
	}
	rule.when = r.conditions(v.Get("when"))
	rule.message = r.Text(v.Get("message"))
	return rule
}

func (r *reader) names(v *data.Value) (names []string, lines []int) {
	for _, item := range r.List(v) {
		names = append(names, r.Text(&item))
		lines = append(lines, int(item.Line))
	}
	return names, lines
}

func (r *reader) conditions(list *data.Value) (conditions []Condition) {
	for _, v := range r.List(list) {
		conditions = append(conditions, r.tests(&v)...)
	}
	return conditions
}

// tests reads one entry of when or require, which may have several tests of its path.
func (r *reader) tests(v *data.Value) (found []Condition) {
	r.Object(v, "path! optional not pattern one_of min max above below hosts dir recipients")
	path := r.Text(v.Get("path"))
	if r.Word(v.Get("optional"), "false", "true") == "true" {
		path = strings.TrimSuffix(path, "?") + "?"
	}
	if _, err := parsePath(path); err != nil {
		r.Fail(cmp.Or(v.Get("path"), v), "%v", err)
	}
	for i := range v.Items {
		key := &v.Items[i]
		c := r.matcher(path, key)
		c.line = int(v.Line)
		if c.err != nil {
			r.Fail(key, "%v", c.err)
		} else if c.test != nil {
			found = append(found, c)
		}
	}
	negated := r.Word(v.Get("not"), "false", "true") == "true"
	switch {
	case found == nil:
		r.Fail(v, "the condition on %s tests nothing", path)
	case negated && len(found) > 1:
		r.Fail(v, "not takes one test; write each in a condition of its own")
	case negated:
		found[0] = Not(found[0])
	}
	if err := contradictionOnOneValue(found); err != nil {
		r.Fail(v, "%v", err)
	}
	return found
}

// matcher returns the zero Condition for a key that is none.
func (r *reader) matcher(path string, v *data.Value) Condition {
	switch v.Key {
	case "pattern":
		return matches(path, strings.Join(typo.Forms(r.Pattern(v)), "|"))
	case "one_of":
		c := oneOf(path, r.choices(v))
		c.lists = r.evidence.Misread(v)
		return c
	case "min", "max", "above", "below":
		return bounded(path, v.Key, r.Text(v))
	case "hosts":
		hosts, err := allowlist.NewHosts(r.Values(v)...)
		return HostIn(path, hosts).failing(err)
	case "dir":
		dir, err := r.dir(v)
		return PathIn(path, dir).failing(err)
	case "recipients":
		recipients, err := allowlist.NewRecipients(r.Values(v)...)
		return RecipientsIn(path, recipients).failing(err)
	}
	return Condition{}
}

func (r *reader) choices(v *data.Value) (choices []data.Value) {
	r.Values(v)
	for _, choice := range r.List(v) {
		for _, form := range typo.Forms(choice.Text) {
			choice.Text = form
			choices = append(choices, choice)
		}
	}
	return choices
}

// dir takes a directory's name, or a mapping that also has globs.
func (r *reader) dir(v *data.Value) (allowlist.Dir, error) {
	if v.Kind != data.Object {
		return allowlist.NewDir(r.Text(v))
	}
	r.Object(v, "root! allow deny")
	opts := []allowlist.DirOption{allowlist.WithDeny(r.Values(v.Get("deny"))...)}
	if globs := r.Values(v.Get("allow")); globs != nil {
		opts = append(opts, allowlist.WithAllow(globs...))
	}
	return allowlist.NewDir(r.Text(v.Get("root")), opts...)
}

func (r *reader) budget(v *data.Value) Rule {
	r.Object(v, "id! tools! max! window! sum per roles when message")
	limit, err := strconv.ParseInt(r.Text(v.Get("max")), 10, 64)
	if err != nil {
		r.Fail(cmp.Or(v.Get("max"), v), "max must be a whole number")
	}
	window, err := time.ParseDuration(strings.ToLower(r.Text(v.Get("window"))))
	if err != nil {
		r.Fail(cmp.Or(v.Get("window"), v), "window must be a duration such as 10m or 24h")
	}
	b := Budget{Name: r.Text(v.Get("id")), Max: limit, Window: window, Sum: r.Text(v.Get("sum")), Per: r.Text(v.Get("per"))}
	return r.scoped(Limit(b), v)
}
