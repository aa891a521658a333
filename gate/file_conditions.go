package gate

import (
	"cmp"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// conditions reads the list under when or require.
func (r *reader) conditions(list *data.Value) []Condition {
	var conditions []Condition
	for _, entry := range r.List(list) {
		conditions = append(conditions, r.entry(&entry)...)
	}
	return conditions
}

// entry reads one item of such a list, which may have several tests of its path.
func (r *reader) entry(entry *data.Value) []Condition {
	r.Object(entry, "path! optional not pattern one_of min max above below hosts dir recipients")
	path := r.path(entry)

	var conditions []Condition
	for i := range entry.Items {
		member := &entry.Items[i]
		c, isTest := r.test(path, member)
		if !isTest {
			continue
		}
		if c.err != nil {
			r.Fail(member, "%v", c.err)
			continue
		}
		c.line = int(entry.Line)
		conditions = append(conditions, c)
	}

	isNegated := r.isTrue(entry.Get("not"))
	switch {
	case conditions == nil:
		r.Fail(entry, "the condition on %s tests nothing", path)
	case isNegated && len(conditions) > 1:
		r.Fail(entry, "not takes one test; write each in a condition of its own")
	case isNegated:
		conditions[0] = Not(conditions[0])
	}
	if err := condition.CheckOneValueCanMeet(testsOf(conditions)); err != nil {
		r.Fail(entry, "%v", err)
	}
	return conditions
}

func (r *reader) isTrue(flag *data.Value) bool { return r.Word(flag, "false", "true") == "true" }

// path returns an entry's path, with a "?" if it is optional.
func (r *reader) path(entry *data.Value) string {
	path := r.Text(entry.Get("path"))
	if r.isTrue(entry.Get("optional")) {
		path = strings.TrimSuffix(path, "?") + "?"
	}
	if _, err := condition.ParsePath(path); err != nil {
		r.Fail(cmp.Or(entry.Get("path"), entry), "%v", err)
	}
	return path
}

var comparisonsByKey = map[string]condition.Comparison{
	"min":   condition.AtLeast,
	"max":   condition.AtMost,
	"above": condition.Above,
	"below": condition.Below,
}

// test reads one member of an entry. It reports false for one that is no test, such as the path.
func (r *reader) test(path string, member *data.Value) (Condition, bool) {
	if comparison, ok := comparisonsByKey[member.Key]; ok {
		return conditionOf(condition.Bounded(path, comparison, r.Text(member))), true
	}
	switch member.Key {
	case "pattern":
		inEachUnicodeForm := strings.Join(typo.Forms(r.Pattern(member)), "|")
		return conditionOf(condition.Matches(path, inEachUnicodeForm)), true
	case "one_of":
		c := conditionOf(condition.OneOf(path, r.choices(member)))
		c.misreadings = r.evidence.Misread(member)
		return c, true
	case "hosts":
		hosts, err := allowlist.NewHosts(r.Values(member)...)
		return HostIn(path, hosts).failing(err), true
	case "dir":
		dir, err := r.dir(member)
		return PathIn(path, dir).failing(err), true
	case "recipients":
		recipients, err := allowlist.NewRecipients(r.Values(member)...)
		return RecipientsIn(path, recipients).failing(err), true
	}
	return Condition{}, false
}

// choices returns the values of one_of, each in the Unicode forms that it may have been typed in.
func (r *reader) choices(list *data.Value) []data.Value {
	r.Values(list) // for its checks
	var choices []data.Value
	for _, choice := range r.List(list) {
		for _, form := range typo.Forms(choice.Text) {
			choice.Text = form
			choices = append(choices, choice)
		}
	}
	return choices
}

// dir takes a directory's name, or a mapping that also has globs.
func (r *reader) dir(written *data.Value) (allowlist.Dir, error) {
	if written.Kind != data.Object {
		return allowlist.NewDir(r.Text(written))
	}
	r.Object(written, "root! allow deny")
	denied := r.Values(written.Get("deny"))
	opts := []allowlist.DirOption{allowlist.WithDeny(denied...)}
	if allowed := r.Values(written.Get("allow")); allowed != nil {
		opts = append(opts, allowlist.WithAllow(allowed...))
	}
	return allowlist.NewDir(r.Text(written.Get("root")), opts...)
}
