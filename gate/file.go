package gate

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/data"
)

// ParsePolicy reads a policy file in YAML, of at most 4 MiB, adds any rules written in Go,
// and runs the file's examples against its own rules. An error names the line.
// docs/gate.md has the format.
func ParsePolicy(file []byte, more ...Rule) (Policy, error) {
	r := newReader()
	root := r.Parse(file)
	r.Object(root, "version batch rules! budgets examples")
	r.Word(root.Get("version"), "1")
	var rules []Rule
	if listed := root.Get("rules"); listed == nil || listed.Kind != data.Array || len(listed.Items) > 0 { // [] denies everything
		for _, v := range r.List(listed) {
			rules = append(rules, r.rule(&v))
		}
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
	for _, v := range r.List(root.Get("examples")) {
		r.example(&v, own)
	}
	p, err := NewPolicy(append(rules, more...)...)
	if err = cmp.Or(r.Err, err); err != nil {
		return Policy{}, err
	}
	p.dropsRefused = drops
	return p, nil
}

type reader struct{ config.Reader }

func newReader() *reader { return &reader{config.Reader{Name: "gate"}} }

var effects = map[string]Effect{"allow": Allowed, "confirm": Confirmed, "deny": Denied}

func (r *reader) rule(v *data.Value) Rule {
	r.Object(v, "id effect! tools! roles when require message")
	return Rule{
		id: r.Text(v.Get("id")), effect: effects[r.Word(v.Get("effect"), "allow", "confirm", "deny")], message: r.Text(v.Get("message")),
		tools: r.Texts(v.Get("tools")), roles: r.Texts(v.Get("roles")), when: r.conditions(v.Get("when")), require: r.conditions(v.Get("require")), line: int(v.Line),
	}
}

func (r *reader) conditions(list *data.Value) (conditions []Condition) {
	for _, v := range r.List(list) {
		r.Object(&v, "path! optional not pattern one_of min max above below hosts dir recipients")
		path := r.Text(v.Get("path"))
		if r.Word(v.Get("optional"), "false", "true") == "true" {
			path = strings.TrimSuffix(path, "?") + "?"
		}
		if low, high := cmp.Or(v.Get("min"), v.Get("above")), cmp.Or(v.Get("max"), v.Get("below")); low != nil && high != nil &&
			low.Exact() != nil && high.Exact() != nil && low.Exact().Cmp(high.Exact()) > 0 {
			r.Fail(&v, "no number is within the range of %s", path)
		}
		var found []Condition
		for i, matcher := range v.Items {
			if c := r.matcher(path, &matcher); c.err != nil {
				r.Fail(&v.Items[i], "%v", c.err)
			} else if c.test != nil {
				found = append(found, c)
			}
		}
		switch negated := r.Word(v.Get("not"), "false", "true") == "true"; {
		case found == nil:
			r.Fail(&v, "the condition on %s tests nothing", path)
		case negated && len(found) > 1:
			r.Fail(&v, "not takes one test; write each in a condition of its own")
		case negated:
			found[0] = Not(found[0])
		}
		conditions = append(conditions, found...)
	}
	return conditions
}

// matcher returns the zero Condition for a key that is none.
func (r *reader) matcher(path string, v *data.Value) (c Condition) {
	withError := func(c Condition, err error) Condition {
		c.err = cmp.Or(err, c.err)
		return c
	}
	switch v.Key {
	case "pattern":
		return Matches(path, r.Text(v))
	case "one_of":
		r.Texts(v)
		return oneOf(path, r.List(v))
	case "min", "max", "above", "below":
		return bound(path, v.Key, r.Text(v))
	case "hosts":
		hosts, err := allowlist.NewHosts(r.Texts(v)...)
		return withError(HostIn(path, hosts), err)
	case "dir":
		dir, err := r.dir(v)
		return withError(PathIn(path, dir), err)
	case "recipients":
		recipients, err := allowlist.NewRecipients(r.Texts(v)...)
		return withError(RecipientsIn(path, recipients), err)
	}
	return c
}

// dir takes a folder's name, or a mapping that also has globs.
func (r *reader) dir(v *data.Value) (allowlist.Dir, error) {
	if v.Kind != data.Object {
		return allowlist.NewDir(r.Text(v))
	}
	r.Object(v, "root! allow deny")
	opts := []allowlist.DirOption{allowlist.WithDeny(r.Texts(v.Get("deny"))...)}
	if globs := r.Texts(v.Get("allow")); globs != nil {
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
	rule := Limit(Budget{r.Text(v.Get("id")), r.Texts(v.Get("tools")), limit, window, r.Text(v.Get("sum")), r.Text(v.Get("per"))})
	rule.roles, rule.when, rule.message, rule.line = r.Texts(v.Get("roles")), r.conditions(v.Get("when")), r.Text(v.Get("message")), int(v.Line)
	return rule
}

func (r *reader) example(v *data.Value, p Policy) {
	r.Object(v, "tool! expect! roles arguments")
	want := r.Word(v.Get("expect"), "allow", "confirm", "refuse")
	req := Request{Identity{Roles: r.Texts(v.Get("roles"))}, r.Text(v.Get("tool")), nil, arguments{tree: cmp.Or(v.Get("arguments"), &data.Value{Kind: data.Object})}}
	tree, err := (&data.Options{MaxDepth: 64}).ParseJSON(req.args.tree.JSON()) // as a model would send them
	x, indexErr := newIndex(p, []Tool{{name: req.Tool}})
	if err = cmp.Or(err, indexErr); err != nil {
		r.Fail(v, "the example cannot run: %v", err)
		return
	}
	req.args.tree = &tree
	got, why := "refuse", ""
	if verdict, err := x.decide(context.Background(), req); err != nil {
		why = ": " + err.Error()
	} else {
		got, why = map[Effect]string{Allowed: "allow", Confirmed: "confirm"}[verdict.Effect], " by the rule "+verdict.Rule
	}
	if got != want {
		r.Fail(v, "the example expects %s, but gets %s%s", want, got, why)
	}
}
