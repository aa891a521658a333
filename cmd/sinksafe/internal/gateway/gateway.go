// Package gateway joins the file, the lock file, the audit log and the approval desk to an
// mcpgate.Gateway, and serves it. Start at [Serve]; reload.go follows the file, and session.go
// has what one client gets.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/approval"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/audit"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/gate/provenance"
)

// A gateway is what lasts through every reload.
type gateway struct {
	about  *mcp.Implementation
	logger *slog.Logger
	audit  *audit.Log
	store  gate.Store
	desk   *approval.Desk
	front  *mcpgate.Gateway
	calls  *inFlight

	current atomic.Pointer[loaded]
	// swapping is held while the front has a newer gate than current. It guards previous.
	swapping sync.RWMutex
	previous *loaded

	opened  chan struct{} // says that some of the gateway's own tools have opened
	started chan struct{} // closed once the first upstreams have answered, or have had their time
}

// A loaded is a config that is in force. Nothing changes it.
type loaded struct {
	*Config
	gate    *gate.Gate
	sources sources
	guard   *provenance.Guard // or nil
	masker  gate.Redactor     // for the arguments in the audit log, or nil
}

// Serve serves a config until ctx ends or, over stdio, the client leaves.
func Serve(ctx context.Context, config *Config, version string, logger *slog.Logger) error {
	err := serve(ctx, config, version, hiding(logger, config.Hidden))
	if _, isMistake := errors.AsType[Mistake](err); isMistake {
		return AsMistake(config.Hidden.InError(err))
	}
	return config.Hidden.InError(err)
}

func serve(ctx context.Context, config *Config, version string, logger *slog.Logger) error {
	if err := config.CheckSecrets(); err != nil {
		return AsMistake(err)
	}
	g := &gateway{
		about:   &mcp.Implementation{Name: "sinksafe", Version: version},
		logger:  logger,
		calls:   newInFlight(),
		opened:  make(chan struct{}, 1),
		started: make(chan struct{}),
	}

	g.desk = approval.NewDesk(g.identifyApprover, logger)

	if err := os.MkdirAll(config.Paths.State, 0o700); err != nil {
		return fmt.Errorf("%w; under state, name a directory that the gateway may write", err)
	}
	var err error
	g.audit, err = audit.Open(config.Audit.Path, logger)
	if err != nil {
		return err
	}
	defer g.audit.Close()
	if !isSameFile(os.Stdout, os.Stderr) && g.audit.IsWrittenTo(os.Stdout) {
		return AsMistake(fmt.Errorf("%s: the audit log cannot go to standard output, which is for the protocol", config.Paths.File))
	}

	store, closeStore, err := openStore(ctx, config.Redis, logger)
	if err != nil {
		return err
	}
	defer closeStore()
	g.store = store

	g.front, err = mcpgate.NewGateway(mcpgate.Setup{})
	if err != nil {
		return err
	}
	defer g.front.Close()
	g.current.Store(&loaded{})
	if err := g.apply(ctx, config); err != nil {
		return err
	}
	defer g.closeSources()
	return g.run(ctx, config)
}

// run starts what goes on in the background, and serves the clients.
func (g *gateway) run(ctx context.Context, config *Config) error {
	socket, err := g.desk.Listen(config.Paths.State)
	if err != nil {
		return fmt.Errorf("the socket for approvals: %w", err)
	}
	defer socket.Close()

	go func() {
		g.current.Load().sources.awaitUpstreams()
		close(g.started)
	}()

	watching, stopWatching := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		g.watch(watching, config)
	}()
	defer func() {
		stopWatching()
		<-watched
	}()

	if config.HTTP != nil {
		return g.serveHTTP(ctx, config.HTTP.Listener)
	}
	return g.serveStdio(ctx)
}

func (g *gateway) closeSources() {
	g.current.Load().sources.close()
	g.calls.abandon()
}

// identifyApprover says who answers at a terminal. Only the gateway's own user can reach the socket.
func (g *gateway) identifyApprover(token string) (gate.Identity, error) {
	config := g.current.Load()
	if config.Approvals.Approvers == nil {
		return config.User, nil
	}
	approver, isKnown := settings.FindToken(config.Approvals.Approvers, token)
	if !isKnown {
		return gate.Identity{}, errors.New("the file lists approvers; put your own token in SINKSAFE_APPROVER_TOKEN")
	}
	return approver.Identity, nil
}

func isSameFile(a, b *os.File) bool {
	first, firstErr := a.Stat()
	second, secondErr := b.Stat()
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
