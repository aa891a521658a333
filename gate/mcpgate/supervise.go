package mcpgate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/contain"
)

// This file keeps an [Upstream] connected, on one goroutine of its own.

const (
	minBackoff = 100 * time.Millisecond
	maxBackoff = 30 * time.Second
	// steadyAfter is how long a connection must last for the back-off to start afresh.
	steadyAfter = 10 * time.Second
	// recheckEvery bounds how long a hang, or a change that the server does not announce, goes unseen.
	recheckEvery = 30 * time.Second
	// recheckPause keeps a server that announces changes without end from taking a core.
	recheckPause = 50 * time.Millisecond
	maxRefreshes = 4
)

// A link is one connection to a server.
type link struct {
	conn    mcp.Connection
	session *mcp.ClientSession
	ctx     context.Context //nolint:containedctx // it ends with the connection, and with it the calls in flight
	end     context.CancelCauseFunc
}

func (l *link) close(cause error) {
	l.end(cause)
	_ = l.conn.Close() // which waits for a server that was started as a process
	if l.session != nil {
		go l.session.Close() // which may wait for a write that is stuck
	}
}

// supervise connects, and connects again after each loss, until ctx ends.
func (u *Upstream) supervise(ctx context.Context) {
	backoff := minBackoff
	for ctx.Err() == nil {
		l, listed, err := u.connect(ctx)
		if err != nil {
			u.recordLoss(ctx, err)
		} else {
			began := time.Now()
			u.recordLink(l, listed)
			err = u.attend(l)
			u.recordLoss(ctx, err)
			l.close(err)
			if time.Since(began) > steadyAfter {
				backoff = minBackoff
			}
		}
		sleep(ctx, backoff/2+rand.N(backoff/2)) //nolint:gosec // it only keeps replicas out of step
		backoff = min(2*backoff, maxBackoff)
	}
	closed := *u.state.Load()
	closed.status.Err = errClosed
	closed.lostAt = time.Time{}
	u.publish(closed)
}

// connect tries the newest protocol, and then the older handshake, since some servers exit or fall
// silent at a first request that they do not know.
func (u *Upstream) connect(ctx context.Context) (*link, listing, error) {
	l, err := u.handshake(ctx, "")
	if errors.Is(err, errHandshake) && ctx.Err() == nil {
		l, err = u.handshake(ctx, lastWithHandshake)
	}
	if err != nil {
		return nil, listing{}, err
	}
	listed, err := u.list(l)
	if err != nil {
		l.close(err)
		return nil, listing{}, err
	}
	return l, listed, nil
}

var errHandshake = errors.New("opening a session")

func (u *Upstream) handshake(ctx context.Context, version string) (*link, error) {
	transport, err := contain.Call(u.dial)
	if err != nil {
		return nil, err
	}
	l := &link{}
	l.ctx, l.end = context.WithCancelCause(ctx)
	tooLate := time.AfterFunc(u.timeout, func() { l.end(context.DeadlineExceeded) })
	defer tooLate.Stop()

	// A connection may last only as long as the context that it was made with.
	l.conn, err = contain.Call(func() (mcp.Connection, error) { return open(l.ctx, transport) })
	if err != nil {
		l.end(err)
		return nil, err
	}
	l.session, err = contain.Until(l.ctx, func() (*mcp.ClientSession, error) {
		return u.newClient().Connect(l.ctx, opened{l.conn}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	})
	if err != nil {
		l.close(err)
		return nil, fmt.Errorf("%w: %w", errHandshake, context.Cause(l.ctx))
	}
	go func() { l.end(cmp.Or(l.session.Wait(), errors.New("the server ended the connection"))) }()
	return l, nil
}

// newClient returns a client that offers the server nothing: no roots, sampling or elicitation.
func (u *Upstream) newClient() *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "sinksafe", Version: "1"}, &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{},
		MultiRoundTrip:              &mcp.MultiRoundTripOptions{Disabled: true},
		ProgressNotificationHandler: RelayProgress,
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { u.askForRecheck() },
	})
	client.AddSendingMiddleware(u.keepListening, neverCached, restoreEmptyCursor)
	client.AddReceivingMiddleware(u.catchUp)
	return client
}

// neverCached has each listing go to the server. The SDK would answer from its cache for as long as
// the server's ttlMs says, and a tool that changed meanwhile would pass for the pinned one.
func neverCached(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if page, isPage := result.(*mcp.ListToolsResult); isPage {
			page.TTLMs = 0
		}
		return result, err
	}
}

// catchUp reads the tools anew once a subscription has begun, since a change before that is not announced.
func (u *Upstream) catchUp(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method == "notifications/subscriptions/acknowledged" {
			u.askForRecheck()
		}
		return next(ctx, method, req)
	}
}

// keepListening subscribes again when a subscription to changes ends, as it does when a server
// with no sessions restarts. The tools are then read anew, since that may be all the sign there is.
func (u *Upstream) keepListening(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if method != "subscriptions/listen" {
			return next(ctx, method, req)
		}
		for pause := minBackoff; ; pause = min(2*pause, maxBackoff) {
			result, err := next(ctx, method, req)
			if ctx.Err() != nil || isAnswer(err) || errors.Is(err, mcp.ErrConnectionClosed) {
				return result, err
			}
			u.askForRecheck()
			sleep(ctx, pause)
		}
	}
}

// attend keeps the listing up to date, and returns why the connection is of no more use.
func (u *Upstream) attend(l *link) error {
	for {
		select {
		case <-l.ctx.Done():
			return context.Cause(l.ctx)
		case <-u.recheck:
		case <-time.After(recheckEvery):
		}
		if err := u.refreshPatiently(l); err != nil {
			return cmp.Or(context.Cause(l.ctx), err)
		}
		sleep(l.ctx, recheckPause)
	}
}

// refreshPatiently tries again after an error that may pass, such as HTTP's 503, since giving the
// connection up would fail its calls in flight.
func (u *Upstream) refreshPatiently(l *link) error {
	for try := 1; ; try++ {
		err := u.refresh(l)
		isLost := l.ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded)
		if err == nil || isLost || try == maxRefreshes {
			return err
		}
		sleep(l.ctx, minBackoff<<try)
	}
}

func (u *Upstream) refresh(l *link) error {
	listed, err := u.list(l)
	if err != nil {
		return err
	}
	u.recordListing(listed)
	return nil
}

// list gives the server as long as a call has. One that does a single thing at a time is thus
// never taken for hung while it works on a call.
func (u *Upstream) list(l *link) (listing, error) {
	ctx, cancel := context.WithTimeout(l.ctx, u.timeout)
	defer cancel()
	listed, err := listTools(ctx, l.session, u.recipe)
	if err != nil {
		return listing{}, fmt.Errorf("listing its tools: %w", err)
	}
	return listed, nil
}

func (u *Upstream) recordLink(l *link, listed listing) {
	declared := capabilitiesOf(l.session)
	status := Status{HasResources: declared.Resources != nil, HasPrompts: declared.Prompts != nil}
	u.publish(upstreamState{link: l, listed: &listed, status: status})

	u.log.Info("connected to an MCP server", "tools", len(listed.names))
	if status.HasResources || status.HasPrompts {
		u.log.Info("its resources and prompts are withheld", "resources", status.HasResources, "prompts", status.HasPrompts)
	}
}

func (u *Upstream) recordListing(listed listing) {
	state := *u.state.Load()
	isSame := func(a, b entry) bool { return a.fingerprint == b.fingerprint && (a.fault == nil) == (b.fault == nil) }
	if !maps.EqualFunc(state.listed.byName, listed.byName, isSame) {
		state.listed = &listed
		u.publish(state)
	}
}

func (u *Upstream) recordLoss(ctx context.Context, cause error) {
	state := *u.state.Load()
	if state.link != nil {
		state.lostAt = time.Now()
	}
	state.link = nil
	state.status.Err = cause
	u.publish(state)
	if ctx.Err() == nil {
		u.log.Warn("an MCP server is not available; trying again", "error", cause)
	}
}

func (u *Upstream) publish(state upstreamState) {
	state.next = make(chan struct{})
	close(u.state.Swap(&state).next)
}

// sleep returns after d, or once ctx has ended.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
