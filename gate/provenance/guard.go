// Package provenance decides by where a call's destinations came from: the user, or
// something that the agent read. It is a heuristic that adds to rules and sinks, and
// replaces neither.
//
//	guard := provenance.MustGuard(provenance.Policy{Domains: []string{"shop.example"}})
//	g := gate.Must(policy, tools, gate.WithReviewer(guard.Review))
//
//	trace := guard.NewTrace() // one for each conversation
//	conv := g.Begin(who, grant).Traced(trace)
//	trace.AddUser(message)    // the gate adds what tools return
//
// docs/provenance.md has the decisions, and what they leave open. To read the code, start at
// [Guard.Review].
package provenance

import (
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/destination"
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

	paths []destination.Path // Destinations, parsed
}

// A Guard reviews calls under a policy. It is safe for concurrent use.
type Guard struct {
	domains []string
	tools   map[string]Tool
	judge   Judge

	// The names of the tools of each kind.
	trusted          []string
	privateReaders   []string
	untrustedReaders []string
	senders          []string // those that only send
}

// NewGuard returns an error if the policy is malformed.
func NewGuard(p Policy) (*Guard, error) {
	g := &Guard{tools: map[string]Tool{}, judge: p.Judge}
	for _, written := range p.Domains {
		domain, ok := destination.ParseDomain(written)
		if !ok {
			return nil, fmt.Errorf("provenance: %q is not a domain such as shop.example", written)
		}
		g.domains = append(g.domains, domain)
	}
	for name, declared := range p.Tools {
		tool, err := compileTool(name, declared)
		if err != nil {
			return nil, err
		}
		g.addTool(name, tool)
	}
	return g, nil
}

// MustGuard is like [NewGuard] but panics on error.
func MustGuard(p Policy) *Guard { return must.Get(NewGuard(p)) }

// compileTool returns the tool with its paths parsed.
func compileTool(name string, tool Tool) (Tool, error) {
	if tool.NoDestinations && len(tool.Destinations) > 0 {
		return Tool{}, fmt.Errorf("provenance: %s has both Destinations and NoDestinations", name)
	}
	if tool.Trusted && tool.ReadsUntrusted {
		return Tool{}, fmt.Errorf("provenance: %s is marked both Trusted and ReadsUntrusted", name)
	}
	for _, written := range tool.Destinations {
		path, ok := destination.ParsePath(written)
		if !ok {
			return Tool{}, fmt.Errorf("provenance: the destination %q of %s is not a path such as a.b or to[]", written, name)
		}
		tool.paths = append(tool.paths, path)
	}
	return tool, nil
}

func (g *Guard) addTool(name string, tool Tool) {
	g.tools[name] = tool
	if tool.Trusted {
		g.trusted = append(g.trusted, name)
	}
	if tool.ReadsPrivate {
		g.privateReaders = append(g.privateReaders, name)
	}
	if tool.ReadsUntrusted {
		g.untrustedReaders = append(g.untrustedReaders, name)
	}
	if tool.SendsOutward && !tool.ReadsUntrusted {
		g.senders = append(g.senders, name)
	}
}

// NewTrace returns a trace that trusts the policy's trusted tools.
func (g *Guard) NewTrace(opts ...Option) *Trace {
	t := NewTrace(opts...)
	t.memory.TrustedTools = append(t.memory.TrustedTools, g.trusted...)
	t.memory.SendingTools = g.senders
	return t
}

// Adopt has a trace trust the policy's trusted tools from now on, and no others. It is for a
// conversation that outlasts its guard. What the trace has learnt stays, also from a tool that is
// no longer trusted.
func (g *Guard) Adopt(t *Trace) {
	if t != nil {
		t.memory.SetTools(g.trusted, g.senders)
	}
}
