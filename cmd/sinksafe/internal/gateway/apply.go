package gateway

import (
	"context"
	"log/slog"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
)

// apply puts a config in force, in one step. After an error, the earlier one stays.
func (g *gateway) apply(ctx context.Context, config *Config) error {
	earlier := g.current.Load().sources
	all, err := sourcesFor(ctx, config.Servers, earlier, g.logger, g.noteOpened)
	if err != nil {
		return err
	}
	if err := g.load(config, all); err != nil {
		all.without(earlier).close()
		return AsMistake(err)
	}
	all.startUpstreams()
	g.calls.afterCurrent(earlier.without(all).close)

	WarnOfExposure(config.File, g.logger)
	for _, server := range config.Unpinned() {
		g.logger.Warn("an upstream's tools are withheld until you run: sinksafe pin", "upstream", server.Name, "config", config.Paths.File)
	}
	return nil
}

// load gives the front its new setup, and makes the config the current one.
func (g *gateway) load(config *Config, all sources) error {
	setup := setupFor(config, all)
	guard, err := guardFor(config, setup)
	if err != nil {
		return err
	}
	setup.Options = []gate.Option{
		gate.WithStore(g.store),
		gate.WithSuspension(),
		gate.WithApprovalTimeout(config.Approvals.Timeout),
		gate.WithReviewer(whileAvailable(reviewerFor(config, guard), all)),
		gate.WithObserver(g.audit),
		gate.WithObserver(g.desk),
		gate.WithLogger(slog.New(errorsOnly{g.logger.Handler()})), // the audit log has the rest
	}
	if config.Screen != nil {
		setup.Options = append(setup.Options, gate.WithRedactor(config.Screen.Rules.Observed(g.noteFinding)))
	}
	next := &loaded{Config: config, sources: all, guard: guard, masker: maskerFor(config)}

	g.swapping.Lock()
	defer g.swapping.Unlock()
	if err := g.front.Reload(setup); err != nil {
		return settings.InFile(config.Paths.File, err)
	}
	next.gate, _ = g.front.Current()
	g.previous = g.current.Swap(next)
	return nil
}

// configOf returns the config that a gate was made from, so that during a reload no call meets the
// rules of one file with the roles of another.
func (g *gateway) configOf(active *gate.Gate) *loaded {
	g.swapping.RLock()
	defer g.swapping.RUnlock()
	if g.previous.gate == active {
		return g.previous
	}
	return g.current.Load()
}

func maskerFor(config *Config) gate.Redactor {
	if config.Audit.OmitsArguments {
		return nil
	}
	return config.Audit.Masker
}

func (g *gateway) noteOpened() {
	select {
	case g.opened <- struct{}{}:
	default: // one is due already
	}
}

// errorsOnly passes on only the records at level Error.
type errorsOnly struct{ slog.Handler }

func (errorsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
