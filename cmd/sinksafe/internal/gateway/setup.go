package gateway

import (
	"context"
	"log/slog"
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

// A Rehearsal is a gateway that decides on calls and runs none. It starts no upstream.
type Rehearsal struct {
	*mcpgate.Gateway
	sources sources
}

// Rehearse checks the policy against the pinned tools and the gateway's own. Provenance applies
// only if withProvenance holds, and then as to the first call of a conversation.
func Rehearse(ctx context.Context, config *Config, withProvenance bool, logger *slog.Logger, opts ...gate.Option) (*Rehearsal, error) {
	all, err := sourcesFor(ctx, config.Servers, nil, logger, func() {})
	if err != nil {
		return nil, err
	}
	setup := setupFor(config, all)
	guard, err := guardFor(config, setup)
	if err != nil {
		all.close()
		return nil, AsMistake(err)
	}
	if !withProvenance {
		guard = nil
	}

	setup.Options = []gate.Option{
		gate.WithDryRun(),
		gate.WithReviewer(reviewerFor(config, guard)),
		gate.WithLogger(slog.New(slog.DiscardHandler)),
	}
	setup.Options = append(setup.Options, opts...)
	front, err := mcpgate.NewGateway(setup)
	if err != nil {
		all.close()
		return nil, AsMistake(settings.InFile(config.Paths.File, err))
	}
	return &Rehearsal{front, all}, nil
}

// Call decides on a call by a principal.
func (r *Rehearsal) Call(ctx context.Context, who gate.Identity, call gate.Call) gate.Result {
	g, grant := r.Current()
	return g.Call(ctx, g.Begin(who, grant), call)
}

// Close releases the gateway's own tools.
func (r *Rehearsal) Close() {
	r.Gateway.Close()
	r.sources.close()
}
