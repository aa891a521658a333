package gateway

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/builtin"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

// A source is a server of the file, for as long as the file says the same of it.
type source struct {
	server settings.Server
	logger *slog.Logger

	upstream *mcpgate.Upstream // nil for the gateway's own tools, to which the rest belongs

	own       atomic.Pointer[builtin.Set] // placeholders until it has opened
	tried     chan struct{}               // closed after the first attempt to open it
	isFailing atomic.Bool
	opening   sync.WaitGroup
	cancel    context.CancelFunc
}

// sources are by the fingerprint of their server.
type sources map[string]*source

const (
	// startWait is how long a slow source may hold up the first list of tools, or a reload.
	startWait = 5 * time.Second

	minRetry = time.Second
	maxRetry = time.Minute
)

// sourcesFor returns a source for each server, which is one of the earlier ones if that has not
// changed. It begins to open the gateway's own tools, waits a while for them, and calls onOpen
// whenever one has opened. It starts no upstream.
func sourcesFor(ctx context.Context, servers []settings.Server, earlier sources, logger *slog.Logger, onOpen func()) (sources, error) {
	all := sources{}
	for _, server := range servers {
		s, isKept := earlier[server.Fingerprint]
		if !isKept {
			var err error
			s, err = newSource(server, logger, onOpen)
			if err != nil {
				all.without(earlier).close()
				return nil, err
			}
		}
		all[server.Fingerprint] = s
	}

	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	for _, s := range all.without(earlier) {
		select {
		case <-s.tried:
		case <-ctx.Done():
		}
	}
	return all, nil
}

func newSource(server settings.Server, logger *slog.Logger, onOpen func()) (*source, error) {
	s := &source{server: server, logger: hiding(logger, server.Hidden), tried: make(chan struct{})}
	if server.IsUpstream() {
		close(s.tried)
		var err error
		s.upstream, err = NewUpstream(server, logger)
		return s, err
	}

	s.own.Store(new(builtin.Placeholders(server)))
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	s.opening.Go(func() { s.open(ctx, onOpen) })
	return s, nil
}

// open tries until it succeeds, or ctx ends.
func (s *source) open(ctx context.Context, onOpen func()) {
	noteAttempt := sync.OnceFunc(func() { close(s.tried) })
	defer noteAttempt()
	for pause := minRetry; ; pause = min(2*pause, maxRetry) {
		set, err := builtin.Open(ctx, s.server, s.logger)
		s.isFailing.Store(err != nil)
		if err == nil {
			s.own.Store(&set)
			onOpen()
			return
		}
		if ctx.Err() != nil {
			return
		}
		s.logger.Warn("a server is not available", "server", s.server.Name, "line", s.server.Line, "error", err)
		noteAttempt()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (s *source) close() {
	if s.upstream != nil {
		s.upstream.Close()
		return
	}
	s.cancel()
	s.opening.Wait()
	if err := s.own.Load().Close(); err != nil {
		s.logger.Warn("a server did not close", "server", s.server.Name, "error", err)
	}
}

func (all sources) without(others sources) sources {
	rest := sources{}
	for key, s := range all {
		if others[key] != s {
			rest[key] = s
		}
	}
	return rest
}

func (all sources) startUpstreams() {
	for _, s := range all {
		if s.upstream != nil {
			s.upstream.Start()
		}
	}
}

// awaitUpstreams returns when each has answered or failed once, or after startWait.
func (all sources) awaitUpstreams() {
	ctx, cancel := context.WithTimeout(context.Background(), startWait)
	defer cancel()
	for _, s := range all {
		if s.upstream != nil {
			_ = s.upstream.Ready(ctx) // it logs its own failures
		}
	}
}

func (all sources) close() {
	var closing sync.WaitGroup
	for _, s := range all {
		closing.Go(s.close)
	}
	closing.Wait()
}
