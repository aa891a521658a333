package provenance

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/intent"
	"github.com/sinksafe/sinksafe/internal/must"
)

// A Policy describes the organisation and its tools.
type Policy struct {
	// Domains are the organisation's, each with its subdomains.
	Domains []string
	// Tools are by name. One that is not here is untrusted, and its destinations are found
	// by name and shape.
	Tools map[string]Tool
	// Judge, if set, is asked in place of a person, and is never asked about a block.
	Judge Judge
}

// A Tool says what one tool does.
type Tool struct {
	// Destinations are paths such as "to" or "events[].guests". One of to, cc and bcc covers all three.
	Destinations []string
	// NoDestinations leaves the tool's URLs and paths to its sinks.
	NoDestinations bool
	// Hosts are URLs that count as inside the organisation, for this tool.
	Hosts allowlist.Hosts

	Trusted     bool // it returns only the application's own records
	Destructive bool // a person confirms every call

	// After a tool of each of the first two kinds has run, one of the third needs
	// confirming unless the user asked to send to its destination.
	ReadsPrivate, ReadsUntrusted, SendsOutward bool

	keys [][]string // of each destination; a list is entered wherever it is met
}

// A Guard reviews calls under a policy. It is safe for concurrent use.
type Guard struct {
	policy Policy
	// The names of the tools of each kind.
	trusted, private, untrusted, outward []string
}

var domainSyntax = regexp.MustCompile(`\A[a-z\d-]+(?:\.[a-z\d-]+)+\z`)

// NewGuard returns an error if the policy is malformed.
func NewGuard(p Policy) (*Guard, error) {
	g := &Guard{policy: Policy{Tools: maps.Clone(p.Tools), Judge: p.Judge}}
	for _, written := range p.Domains {
		domain := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(written), "@"))
		if !domainSyntax.MatchString(domain) {
			return nil, fmt.Errorf("provenance: %q is not a domain such as shop.example", written)
		}
		g.policy.Domains = append(g.policy.Domains, domain)
	}
	for name, t := range p.Tools {
		if t.NoDestinations && len(t.Destinations) > 0 || t.Trusted && t.ReadsUntrusted {
			return nil, fmt.Errorf("provenance: what is said of %s contradicts itself", name)
		}
		t.keys = nil
		for _, written := range t.Destinations {
			steps, optional, err := data.ParseSteps(written)
			if err != nil || optional || strings.Contains(steps[0], "$") {
				return nil, fmt.Errorf("provenance: the destination %q of %s is not a path such as a.b or to[]", written, name)
			}
			t.keys = append(t.keys, slices.DeleteFunc(steps, func(step string) bool { return step == "" }))
		}
		g.policy.Tools[name] = t
		g.classify(name, t)
	}
	return g, nil
}

func (g *Guard) classify(name string, t Tool) {
	if t.Trusted {
		g.trusted = append(g.trusted, name)
	}
	if t.ReadsPrivate {
		g.private = append(g.private, name)
	}
	if t.ReadsUntrusted {
		g.untrusted = append(g.untrusted, name)
	}
	if t.SendsOutward && !t.ReadsUntrusted {
		g.outward = append(g.outward, name)
	}
}

// MustGuard is like [NewGuard] but panics on error.
func MustGuard(p Policy) *Guard { return must.Get(NewGuard(p)) }

// NewTrace returns a trace that trusts the policy's trusted tools.
func (g *Guard) NewTrace(opts ...Option) *Trace {
	t := NewTrace(append([]Option{WithTrustedTools(g.trusted...)}, opts...)...)
	t.outward = g.outward
	return t
}

// Review is for [gate.WithReviewer]. The verdict's evidence is an [*Evidence]. It is an error if the
// conversation's trace neither is nor embeds a [*Trace].
func (g *Guard) Review(ctx context.Context, req gate.Request) (gate.Verdict, error) {
	trace, err := traceOf(req)
	if err != nil {
		return gate.Verdict{}, err
	}
	e := g.gather(req, trace)
	row := e.decide()
	e.Reason = row.reason
	effect := row.effect
	if effect == gate.Confirmed && g.policy.Judge != nil {
		effect = g.policy.Judge.settle(ctx, e, req, trace)
	}
	return gate.Verdict{Effect: effect, Rule: "provenance:" + e.Reason, Message: row.forModel, Evidence: e}, nil
}

// traceOf returns the request's trace, or an empty one if it has none.
func traceOf(req gate.Request) (*Trace, error) {
	if req.Trace == nil {
		return new(Trace), nil
	}
	holder, ok := req.Trace.(interface{ itself() *Trace })
	if !ok {
		return nil, fmt.Errorf("provenance: the plan and the prohibitions cannot be read from a %T; give Traced a *provenance.Trace, or a struct that embeds one", req.Trace)
	}
	if holder.itself() == nil {
		return new(Trace), nil
	}
	return holder.itself(), nil
}

// gather returns the evidence on a call, without a reason.
func (g *Guard) gather(req gate.Request, trace *Trace) *Evidence {
	tool := g.policy.Tools[req.Tool]
	e := &Evidence{
		Tool:         req.Tool,
		Destinations: tool.destinations(access.Read(req)),
		Planned:      trace.plan != nil,
		OutsidePlan:  trace.plan != nil && !slices.Contains(trace.plan, req.Tool),
		Destructive:  tool.Destructive,
		Exposed:      tool.SendsOutward && trace.mayHaveUsed(g.private) && trace.mayHaveUsed(g.untrusted),
	}
	action := intent.Send
	if !tool.SendsOutward && len(e.Destinations) > 0 {
		action = intent.ActionOf(nameWords(req.Tool))
	}
	for i := range e.Destinations {
		d := &e.Destinations[i]
		s := trace.standingOf(d.Value, action)
		d.Source = s.source
		d.Outside = g.isOutside(*d, tool)
		if !s.source.trusted() || s.requested {
			continue
		}
		if s.inContent {
			e.Contested = append(e.Contested, d.Value)
		}
		if !s.given {
			e.Unrequested = append(e.Unrequested, d.Value)
		}
	}
	return e
}

func (g *Guard) isOutside(d Destination, t Tool) bool {
	host, has := d.host()
	if _, err := t.Hosts.Check(d.Value); !has || err == nil {
		return false
	}
	return !domainSyntax.MatchString(host) || !slices.ContainsFunc(g.policy.Domains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}
