package mcpgate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
)

// A Setup is all that a [Gateway] serves, and its rules.
type Setup struct {
	Policy gate.Policy
	// Tools are the application's own.
	Tools []gate.Tool
	// Pins have the tools of other servers. No other tool of theirs is served.
	Pins []Pins
	// Options are for the gate. If they name no store, one in memory lasts across reloads.
	Options []gate.Option
}

// Pins are the definitions that a person has accepted from a server; see [Upstream.Compare].
type Pins struct {
	Upstream    *Upstream
	Definitions []*mcp.Tool
}

// A Gateway puts one gate in front of several servers. Its gate has every pinned tool, so the
// policy is checked in the same way whichever servers are up. A tool is withheld while its server
// lists it otherwise than it was pinned, and stays on offer while its server is down.
// It is safe for concurrent use.
type Gateway struct {
	store   gate.Store
	current atomic.Pointer[edition]

	mu            sync.Mutex // held to replace current
	stopFollowing context.CancelFunc
}

// A loaded is a setup that has been checked. Nothing changes it.
type loaded struct {
	gate        *gate.Gate
	own         []gate.Tool
	pinned      map[pin]gate.Tool
	headerTools []*mcp.Tool
}

// A pin identifies one definition of one server's tool.
type pin struct {
	upstream          *Upstream
	name, fingerprint string
}

// An edition is a setup, with the permits of those tools that are on offer now.
type edition struct {
	*loaded
	grant    capability.Grant
	outdated chan struct{} // closed when it is replaced
}

// NewGateway returns a gateway. Starting and closing the upstreams is left to the caller.
func NewGateway(setup Setup) (*Gateway, error) {
	gw := &Gateway{store: gate.NewMemoryStore(0), stopFollowing: func() {}}
	gw.current.Store(&edition{loaded: &loaded{}, outdated: make(chan struct{})})
	if err := gw.Reload(setup); err != nil {
		return nil, err
	}
	return gw, nil
}

// Reload replaces the setup in one step, or keeps the old one after any error. Sessions are kept,
// and hear of it if their tools have changed. A call that waits for approval is judged by the new rules.
func (gw *Gateway) Reload(setup Setup) error {
	gw.mu.Lock()
	defer gw.mu.Unlock()
	next, err := gw.load(setup)
	if err != nil {
		return err
	}

	gw.stopFollowing()
	ctx, cancel := context.WithCancel(context.Background())
	gw.stopFollowing = cancel
	for _, pins := range setup.Pins {
		go gw.follow(ctx, next, pins.Upstream)
	}
	gw.publish(next)
	return nil
}

// Close stops following the upstreams. It does not close them.
func (gw *Gateway) Close() {
	gw.mu.Lock()
	defer gw.mu.Unlock()
	gw.stopFollowing()
}

// Current returns the gate, and a grant of the tools on offer. Ask again for each call, and do
// not reload that gate.
func (gw *Gateway) Current() (*gate.Gate, capability.Grant) {
	now := gw.current.Load()
	return now.gate, now.grant
}

// NewServer is like [NewServer], for a conversation that follows the gateway. begin is called
// for each request with what [Gateway.Current] returns, and should give the same
// gate.Identity.Conversation each time.
func (gw *Gateway) NewServer(about *mcp.Implementation, begin func(*gate.Gate, capability.Grant) gate.Conversation, opts ...ServerOption) *mcp.Server {
	current := func() view {
		now := gw.current.Load()
		return view{gate: now.gate, conv: begin(now.gate, now.grant), outdated: now.outdated, headerTools: now.headerTools}
	}
	return newService(about, current, opts).server
}

func (gw *Gateway) load(setup Setup) (*loaded, error) {
	next := &loaded{own: slices.Clone(setup.Tools), pinned: map[pin]gate.Tool{}}
	tools := slices.Clone(setup.Tools)
	isNamed := map[string]bool{}
	for _, pins := range setup.Pins {
		if pins.Upstream == nil {
			return nil, errors.New("mcpgate: an upstream is nil")
		}
		if isNamed[pins.Upstream.name] {
			return nil, fmt.Errorf("mcpgate: two servers are named %s", pins.Upstream.name)
		}
		isNamed[pins.Upstream.name] = true
		tools = append(tools, next.addPins(pins, gw.current.Load().loaded)...)
	}

	opts := append([]gate.Option{gate.WithStore(gw.store)}, setup.Options...)
	var err error
	next.gate, err = gate.New(setup.Policy, tools, opts...)
	if err != nil {
		return nil, err
	}
	next.headerTools, err = checkServable(tools)
	return next, err
}

// addPins returns the tools of one server. It takes from the earlier setup those that have not
// changed, and leaves out any that cannot be served.
func (l *loaded) addPins(pins Pins, earlier *loaded) []gate.Tool {
	u := pins.Upstream
	var tools []gate.Tool
	for _, definition := range pins.Definitions {
		if definition == nil {
			continue
		}
		key := pin{upstream: u, name: u.recipe.nameOf(definition), fingerprint: fingerprintOf(definition)}
		tool, isKnown := earlier.pinned[key]
		var err error
		if !isKnown {
			tool, err = u.Tool(definition)
		}
		if err != nil {
			u.log.Warn("a tool is withheld, because it cannot be served", "tool", key.name, "error", err)
			continue
		}
		l.pinned[key] = tool
		tools = append(tools, tool)
	}
	return tools
}

// publish offers each tool of the setup, unless its server is known to list it otherwise.
func (gw *Gateway) publish(setup *loaded) {
	offered := slices.Clone(setup.own)
	for key, tool := range setup.pinned {
		listed := key.upstream.state.Load().listed
		if listed == nil || listed.has(key.name, key.fingerprint) {
			offered = append(offered, tool)
		}
	}
	next := &edition{loaded: setup, grant: capability.New(gate.Permits(offered...)...), outdated: make(chan struct{})}
	close(gw.current.Swap(next).outdated)
}

// follow publishes anew whenever a server has listed its tools, until the setup is replaced.
func (gw *Gateway) follow(ctx context.Context, setup *loaded, u *Upstream) {
	var seen *listing
	for {
		state := u.state.Load()
		if state.listed != seen {
			seen = state.listed
			gw.republish(ctx, setup)
			setup.logWithheld(u, seen)
		}
		select {
		case <-state.next:
		case <-ctx.Done():
			return
		}
	}
}

func (gw *Gateway) republish(ctx context.Context, setup *loaded) {
	gw.mu.Lock()
	defer gw.mu.Unlock()
	if ctx.Err() == nil {
		gw.publish(setup)
	}
}

// logWithheld names the tools of a server that differ from their pins, and those that have none.
func (l *loaded) logWithheld(u *Upstream, listed *listing) {
	var changed []string
	isPinned := map[string]bool{}
	for key := range l.pinned {
		isPinned[key.name] = true
		if key.upstream == u && !listed.has(key.name, key.fingerprint) {
			changed = append(changed, key.name)
		}
	}
	if changed != nil {
		slices.Sort(changed)
		u.log.Warn("tools are withheld, because they have changed or gone since they were pinned", "tools", changed)
	}
	unpinned := slices.DeleteFunc(slices.Clone(listed.names), func(name string) bool { return isPinned[name] })
	if len(unpinned) > 0 {
		u.log.Warn("tools are withheld, because they are not pinned", "tools", unpinned)
	}
}
