package gate

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/data"
)

// ParsePolicy reads a policy file in YAML, of at most 4 MiB, adds any rules written in Go,
// and runs the file's examples against its own rules. An error names the line.
// docs/gate.md has the format.
func ParsePolicy(file []byte, more ...Rule) (Policy, error) {
	var r reader
	root := r.parse(file)
	r.object(root, "version batch rules! budgets examples")
	r.word(root.Get("version"), "1")
	var rules []Rule
	if listed := root.Get("rules"); listed == nil || listed.Kind != data.Array || len(listed.Items) > 0 { // [] denies everything
		for _, v := range r.list(listed) {
			rules = append(rules, r.rule(&v))
		}
	}
	for _, v := range r.list(root.Get("budgets")) {
		rules = append(rules, r.budget(&v))
	}
	drops := r.word(root.Get("batch"), "whole", "drop") == "drop"
	if r.err != nil {
		return Policy{}, r.err
	}
	own, err := NewPolicy(rules...)
	if err != nil {
		return Policy{}, err
	}
	for _, v := range r.list(root.Get("examples")) {
		r.example(&v, own)
	}
	p, err := NewPolicy(append(rules, more...)...)
	if err = cmp.Or(r.err, err); err != nil {
		return Policy{}, err
	}
	p.dropsRefused = drops
	return p, nil
}

var effects = map[string]Effect{"allow": Allowed, "confirm": Confirmed, "deny": Denied}

func (r *reader) rule(v *data.Value) Rule {
	r.object(v, "id effect! tools! roles when require message")
	return Rule{
		id: r.text(v.Get("id")), effect: effects[r.word(v.Get("effect"), "allow", "confirm", "deny")], message: r.text(v.Get("message")),
		tools: r.texts(v.Get("tools")), roles: r.texts(v.Get("roles")), when: r.conditions(v.Get("when")), require: r.conditions(v.Get("require")), line: int(v.Line),
	}
}

func (r *reader) conditions(list *data.Value) (conditions []Condition) {
	for _, v := range r.list(list) {
		r.object(&v, "path! optional not pattern one_of min max above below hosts dir recipients")
		path := r.text(v.Get("path"))
		if r.word(v.Get("optional"), "false", "true") == "true" {
			path = strings.TrimSuffix(path, "?") + "?"
		}
		var found []Condition
		for i, matcher := range v.Items {
			if c := r.matcher(path, &matcher); c.err != nil {
				r.fail(&v.Items[i], "%v", c.err)
			} else if c.test != nil {
				found = append(found, c)
			}
		}
		switch negated := r.word(v.Get("not"), "false", "true") == "true"; {
		case found == nil:
			r.fail(&v, "the condition on %s tests nothing", path)
		case negated && len(found) > 1:
			r.fail(&v, "not takes one test; write each in a condition of its own")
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
		return Matches(path, r.text(v))
	case "one_of":
		r.texts(v)
		return oneOf(path, r.list(v))
	case "min", "max", "above", "below":
		return bound(path, v.Key, r.text(v))
	case "hosts":
		hosts, err := allowlist.NewHosts(r.texts(v)...)
		return withError(HostIn(path, hosts), err)
	case "dir":
		dir, err := allowlist.NewDir(r.text(v))
		return withError(PathIn(path, dir), err)
	case "recipients":
		recipients, err := allowlist.NewRecipients(r.texts(v)...)
		return withError(RecipientsIn(path, recipients), err)
	}
	return c
}

func (r *reader) budget(v *data.Value) Rule {
	r.object(v, "id! tools! max! window! sum per roles when message")
	limit, err := strconv.ParseInt(r.text(v.Get("max")), 10, 64)
	if err != nil {
		r.fail(cmp.Or(v.Get("max"), v), "max must be a whole number")
	}
	window, err := time.ParseDuration(strings.ToLower(r.text(v.Get("window"))))
	if err != nil {
		r.fail(cmp.Or(v.Get("window"), v), "window must be a duration such as 10m or 24h")
	}
	rule := Limit(Budget{r.text(v.Get("id")), r.texts(v.Get("tools")), limit, window, r.text(v.Get("sum")), r.text(v.Get("per"))})
	rule.roles, rule.when, rule.message, rule.line = r.texts(v.Get("roles")), r.conditions(v.Get("when")), r.text(v.Get("message")), int(v.Line)
	return rule
}

func (r *reader) example(v *data.Value, p Policy) {
	r.object(v, "tool! expect! roles arguments")
	want := r.word(v.Get("expect"), "allow", "confirm", "refuse")
	req := Request{Identity{Roles: r.texts(v.Get("roles"))}, r.text(v.Get("tool")), arguments{tree: cmp.Or(v.Get("arguments"), &data.Value{Kind: data.Object})}}
	tree, err := (&data.Options{MaxDepth: 64}).ParseJSON(req.args.tree.JSON()) // as a model would send them
	x, indexErr := newIndex(p, []Tool{{name: req.Tool}})
	if err = cmp.Or(err, indexErr); err != nil {
		r.fail(v, "the example cannot run: %v", err)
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
		r.fail(v, "the example expects %s, but gets %s%s", want, got, why)
	}
}
