package gateway

import (
	"context"
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/gate/provenance"
)

// setupFor returns the policy and the tools of a config, with no option of the gate's.
func setupFor(config *Config, all sources) mcpgate.Setup {
	setup := mcpgate.Setup{Policy: config.Policy}
	for _, server := range config.Servers {
		s := all[server.Fingerprint]
		if s.upstream != nil {
			setup.Pins = append(setup.Pins, mcpgate.Pins{Upstream: s.upstream, Definitions: config.Lock[server.Name]})
		} else {
			setup.Tools = append(setup.Tools, s.own.Load().Tools...)
		}
	}
	return setup
}

// guardFor returns nil if the config has no provenance.
func guardFor(config *Config, setup mcpgate.Setup) (*provenance.Guard, error) {
	if config.Provenance == nil {
		return nil, nil
	}
	var names []string
	for _, tool := range setup.Tools {
		names = append(names, tool.Name())
	}
	for _, pins := range setup.Pins {
		for _, definition := range pins.Definitions {
			if tool, err := pins.Upstream.Tool(definition); err == nil {
				names = append(names, tool.Name())
			}
		}
	}
	return config.Provenance.Guard(names, config.mayBeUnpinned)
}

// mayBeUnpinned reports whether a name or a glob could be that of a tool whose server has no pins yet.
func (c *Config) mayBeUnpinned(glob string) bool {
	for _, server := range c.Unpinned() {
		if strings.HasPrefix(glob, server.Prefix()) || strings.HasPrefix(glob, "*") {
			return true
		}
	}
	return false
}

// Unpinned returns the upstreams of which the lock file has nothing.
func (c *Config) Unpinned() []settings.Server {
	var unpinned []settings.Server
	for _, server := range c.Servers {
		if _, isPinned := c.Lock[server.Name]; server.IsUpstream() && !isPinned {
			unpinned = append(unpinned, server)
		}
	}
	return unpinned
}

// reviewerFor keeps upstreams off the gateway's own files, and then asks the guard, which may be nil.
func reviewerFor(config *Config, guard *provenance.Guard) gate.Reviewer {
	private := newPrivateFiles(config.File)
	return func(ctx context.Context, req gate.Request) (gate.Verdict, error) {
		verdict := private.review(req)
		if verdict.Effect == gate.Denied || guard == nil {
			return verdict, nil
		}
		return guard.Review(ctx, req)
	}
}

// RuleUnavailable stands in the audit log for the refusal of a call whose upstream was down.
const RuleUnavailable = "gateway:unavailable"

// whileAvailable adds to a reviewer the refusal of a call whose upstream is down. That comes
// before the gate asks a person or charges a budget.
func whileAvailable(review gate.Reviewer, all sources) gate.Reviewer {
	upstreams := map[string]*mcpgate.Upstream{}
	for _, s := range all {
		upstreams[s.server.Name] = s.upstream
	}
	return func(ctx context.Context, req gate.Request) (gate.Verdict, error) {
		name, _, _ := strings.Cut(req.Tool, "__")
		if isDown(ctx, upstreams[name]) {
			message := fmt.Sprintf("the call did not run, because the server %s is not available; try again later", name)
			return gate.Verdict{Effect: gate.Denied, Rule: RuleUnavailable, Message: message}, nil
		}
		return review(ctx, req)
	}
}

// isDown takes nil for the gateway's own tools.
func isDown(ctx context.Context, upstream *mcpgate.Upstream) bool {
	return upstream != nil && upstream.Available(ctx) != nil
}
