package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/catalog"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/litellm"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An Effect is what becomes of a call. A greater one is stricter.
type Effect uint8

// The effects. The zero Effect is no opinion.
const (
	Allowed   Effect = iota + 1
	Confirmed        // allowed if a person approves
	Denied
)

const noOpinion Effect = 0

// permits reports whether a call can run under the effect.
func (e Effect) permits() bool { return e == Allowed || e == Confirmed }

// A Verdict is an effect with its cause.
type Verdict struct {
	Effect  Effect
	Rule    string // for the log
	Message string // for the model, if the call is denied
	// Evidence is optional, and is kept only from a [Reviewer].
	Evidence Evidence
}

// denial returns the refusal for a verdict that denies.
func (v Verdict) denial() error {
	return refuse.New(sinksafe.CodeDenied, "%s", cmp.Or(v.Message, "this call is not allowed; do not retry it"))
}

// A Request is a call that has passed its schema, as rules see it.
type Request struct {
	Identity
	Tool  string
	Trace Trace // or nil
	treeView
	args arguments
}

type treeView = access.View[*data.Value]

// Arguments returns the arguments as compact JSON.
func (r Request) Arguments() json.RawMessage { return r.args.tree.JSON() }

// A Rule applies to some tools. Of the rules that a call selects, the strictest wins, so
// their order does not matter. Its methods return changed copies.
type Rule struct {
	id      string
	message string
	tools   []string // names and globs
	roles   []string // nil for everyone
	when    []Condition
	require []Condition

	// One of these three says what the rule does.
	effect Effect
	decide func(context.Context, Request) (Verdict, error)
	budget *budget

	approvers Approvers // of a rule that confirms

	// foldedRoles are the roles that the rule may be meant for; see foldRoles.
	foldedRoles []string
	// imported is the guardrail behind decide, in the rule that [ImportLiteLLM] makes.
	imported *litellm.Guardrail

	// These are set for a rule from a file.
	line                 int
	toolLines, roleLines []int
	misreadRoles         []string // what its roles may have been meant as, if they are lists
}

// Allow lets the tools be called. Each is a name, or a glob in which * stands for any
// text, such as "mcp__github_*". Names are compared exactly.
func Allow(tools ...string) Rule { return Rule{effect: Allowed, tools: slices.Clone(tools)} }

// Confirm lets the tools be called once a person has approved.
func Confirm(tools ...string) Rule { return Rule{effect: Confirmed, tools: slices.Clone(tools)} }

// Deny keeps the tools from being called, whatever other rules allow.
func Deny(tools ...string) Rule { return Rule{effect: Denied, tools: slices.Clone(tools)} }

// Decide returns a rule whose effect is what f says of each call. An error or a panic in f
// is a refusal.
func Decide(f func(context.Context, Request) (Verdict, error), tools ...string) Rule {
	return Rule{decide: f, tools: slices.Clone(tools)}
}

// Named gives the rule an id for logs and errors. Without one it is known by its place.
func (r Rule) Named(id string) Rule {
	r.id = id
	return r
}

// For applies the rule only to conversations that have one of the roles. A role that differs
// from one of them only as [OneOf] describes, such as "Intern" from "intern", is in doubt:
// the rule restricts the conversation, but permits it nothing.
func (r Rule) For(role string, more ...string) Rule {
	r.roles = slices.Concat(r.roles, []string{role}, more)
	return r
}

// When selects the rule only for calls that meet all the conditions.
//
// Doubt counts against the call. A rule lets a call through only if every value at each
// path meets its condition. It denies the call, or makes it need confirming, if any value
// does or is in doubt.
func (r Rule) When(conditions ...Condition) Rule {
	r.when = slices.Concat(r.when, conditions)
	return r
}

// Require refuses a call that selects the rule but does not meet all the conditions,
// whatever other rules allow.
func (r Rule) Require(conditions ...Condition) Rule {
	r.require = slices.Concat(r.require, conditions)
	return r
}

// ApprovedByAnother has a rule that confirms demand that the person who approves is not the
// principal. The application then names that person, in an [Answer].
func (r Rule) ApprovedByAnother() Rule {
	r.approvers.Another = true
	return r
}

// ApprovedBy has a rule that confirms demand that the person who approves has one of the roles.
// That may be the principal, unless the rule is also [Rule.ApprovedByAnother]. Where several
// demands apply to a call, one person must meet them all.
func (r Rule) ApprovedBy(role string, more ...string) Rule {
	roles := append([]string{role}, more...)
	r.approvers = r.approvers.and(Approvers{Roles: [][]string{roles}})
	return r
}

// Saying replaces what the model is told when the rule refuses a call.
func (r Rule) Saying(message string) Rule {
	r.message = message
	return r
}

// covers reports whether the rule names the tool.
func (r *Rule) covers(tool string) bool {
	return slices.ContainsFunc(r.tools, func(glob string) bool { return catalog.MatchesGlob(glob, tool) })
}

// isFor reports whether the rule is for one of the roles beyond doubt.
func (r *Rule) isFor(roles []string) bool {
	if r.roles == nil {
		return true
	}
	return slices.ContainsFunc(r.roles, func(role string) bool { return slices.Contains(roles, role) })
}
