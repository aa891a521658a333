package gate

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/data"
)

// ParsePolicy reads a policy file in YAML, of at most 4 MiB, adds any rules written in Go,
// and runs the file's examples against its own rules. An error names the line.
// docs/gate.md has the format.
func ParsePolicy(file []byte, more ...Rule) (Policy, error) {
	return ParseEmbeddedPolicy(file, nil, more...)
}

// ParseEmbeddedPolicy is [ParsePolicy] for a file that also holds an application's own settings.
// It passes over the other keys of the file's top mapping. Any further key is still an error.
func ParseEmbeddedPolicy(file []byte, otherKeys []string, more ...Rule) (Policy, error) {
	r := &reader{Reader: config.Reader{Name: "gate"}}
	root := r.Parse(file)
	r.evidence = config.NewEvidence(file, root)
	r.Object(root, "version batch rules! budgets examples "+strings.Join(otherKeys, " "))
	r.Word(root.Get("version"), "1")

	var rules []Rule
	for _, written := range r.ListOrNone(root.Get("rules")) {
		rules = append(rules, r.rule(&written))
	}
	for _, written := range r.List(root.Get("budgets")) {
		rules = append(rules, r.budget(&written))
	}
	dropsRefused := r.Word(root.Get("batch"), "whole", "drop") == "drop"
	if r.Err != nil {
		return Policy{}, r.Err
	}

	ofFile, err := NewPolicy(rules...)
	if err != nil {
		return Policy{}, err
	}
	var examples []example
	for _, written := range r.List(root.Get("examples")) {
		examples = append(examples, r.example(&written, ofFile))
	}
	if r.Err != nil {
		return Policy{}, r.Err
	}

	whole, err := NewPolicy(append(rules, more...)...)
	if err != nil {
		return Policy{}, err
	}
	whole.dropsRefused = dropsRefused
	whole.examples = examples
	return whole, nil
}

// A reader takes a policy file apart. It keeps the first error, in Err.
type reader struct {
	config.Reader
	evidence config.Evidence
}

var effectsByWord = map[string]Effect{"allow": Allowed, "confirm": Confirmed, "deny": Denied}

func (r *reader) rule(written *data.Value) Rule {
	r.Object(written, "id effect! tools! roles when require message approvers")
	id := r.Text(written.Get("id"))
	effect := r.Word(written.Get("effect"), "allow", "confirm", "deny")
	rule := r.withScope(Rule{id: id, effect: effectsByWord[effect]}, written)
	rule.require = r.conditions(written.Get("require"))
	rule.approvers = r.approvers(written.Get("approvers"))
	return rule
}

func (r *reader) approvers(written *data.Value) Approvers {
	if written == nil {
		return Approvers{}
	}
	if written.Kind != data.Object {
		r.Fail(written, "approvers must be a mapping, such as {another: true, roles: [lead]}")
		return Approvers{}
	}
	if len(written.Items) == 0 {
		r.Fail(written, "approvers is empty; fill it or remove it")
	}
	r.Object(written, "another roles")
	approvers := Approvers{Another: r.isTrue(written.Get("another"))}
	if roles := r.Texts(written.Get("roles")); roles != nil {
		approvers.Roles = [][]string{roles}
	}
	return approvers
}

func (r *reader) budget(written *data.Value) Rule {
	r.Object(written, "id! tools! max! window! sum per roles when message")
	most, err := strconv.ParseInt(r.Text(written.Get("max")), 10, 64)
	if err != nil {
		r.Fail(cmp.Or(written.Get("max"), written), "max must be a whole number")
	}
	window, err := time.ParseDuration(strings.ToLower(r.Text(written.Get("window"))))
	if err != nil {
		r.Fail(cmp.Or(written.Get("window"), written), "window must be a duration in hours, minutes or seconds, such as 10m, or 24h for a day")
	}
	rule := Limit(Budget{
		Name:   r.Text(written.Get("id")),
		Max:    most,
		Window: window,
		Sum:    r.Text(written.Get("sum")),
		Per:    r.Text(written.Get("per")),
	})
	return r.withScope(rule, written)
}

// withScope adds the keys that rules and budgets share.
func (r *reader) withScope(rule Rule, written *data.Value) Rule {
	rule.line = int(written.Line)
	rule.tools, rule.toolLines = r.names(written.Get("tools"))
	rule.roles, rule.roleLines = r.names(written.Get("roles"))
	for _, misreading := range r.evidence.Misread(written.Get("roles")) {
		rule.misreadRoles = append(rule.misreadRoles, misreading.Meant...)
	}
	rule.when = r.conditions(written.Get("when"))
	rule.message = r.Text(written.Get("message"))
	return rule
}

func (r *reader) names(list *data.Value) (names []string, lines []int) {
	for _, item := range r.List(list) {
		names = append(names, r.Text(&item))
		lines = append(lines, int(item.Line))
	}
	return names, lines
}
