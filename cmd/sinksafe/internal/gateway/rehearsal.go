package gateway

import (
	"context"
	"log/slog"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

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

// HasFailure reports whether some of the gateway's own tools did not open, though their variables are set.
func (r *Rehearsal) HasFailure() bool {
	for _, s := range r.sources {
		if s.isFailing.Load() && s.server.Unset == nil {
			return true
		}
	}
	return false
}

// Close releases the gateway's own tools.
func (r *Rehearsal) Close() {
	r.Gateway.Close()
	r.sources.close()
}
