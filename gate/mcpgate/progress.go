package mcpgate

import (
	"context"
	"crypto/rand"
	"math"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// maxQueuedProgress is how far a slow client may lag before reports are dropped.
	maxQueuedProgress = 256
	maxProgressBytes  = 1000
	// progressLinger is how long a result waits for reports that it may have overtaken, since the
	// SDK delivers the two apart.
	progressLinger = 20 * time.Millisecond
)

// A reporter sends progress to the client that made a call and asked for it.
type reporter struct {
	session *mcp.ServerSession
	token   any
	// offset is what was reported while the call waited for approval. Progress may only grow.
	offset float64

	mu    sync.Mutex // keeps reports in order
	least float64    // the lowest progress that the next report may have
}

type reporterKey struct{}

// withReporter returns ctx as it is if the client wants no progress.
func withReporter(ctx context.Context, req *mcp.CallToolRequest) context.Context {
	token := req.Params.GetProgressToken()
	if token == nil {
		return ctx
	}
	return context.WithValue(ctx, reporterKey{}, &reporter{session: req.Session, token: token})
}

func reporterOf(ctx context.Context) *reporter {
	r, _ := ctx.Value(reporterKey{}).(*reporter)
	return r
}

// send ignores an error, since a call does not depend on its progress.
//
// The protocol demands that progress increase. A report that repeats it or goes back is sent just
// above the last, and not dropped: it has a message, and keeps the client from timing out.
func (r *reporter) send(ctx context.Context, message string, progress, total float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	increased := max(r.offset+progress, r.least)
	r.least = math.Nextafter(increased, math.Inf(1))

	params := &mcp.ProgressNotificationParams{ProgressToken: r.token, Message: message, Progress: increased}
	if total > 0 {
		params.Total = r.offset + total
	}
	_ = r.session.NotifyProgress(ctx, params)
}

// relays has a queue for each call in flight, by a token that only its server knows. So two
// clients that choose the same token never get each other's reports.
var relays sync.Map

// RelayProgress passes a server's progress on to the client whose call it is. An [Upstream] does
// that by itself. For [Pinned], make it the ProgressNotificationHandler of your MCP client.
func RelayProgress(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	token, _ := req.Params.ProgressToken.(string)
	stored, _ := relays.Load(token)
	queue, _ := stored.(chan *mcp.ProgressNotificationParams)
	select {
	case queue <- req.Params:
	default: // the call has ended, or its client is slow, which must not hold up others
	}
}

// relayProgress asks for a call's progress if its client has. The function that it returns
// waits until the last report has gone out.
func relayProgress(ctx context.Context, params *mcp.CallToolParams) (stop func()) {
	client := reporterOf(ctx)
	if client == nil {
		return func() {}
	}
	token := rand.Text()
	params.SetProgressToken(token)
	queue := make(chan *mcp.ProgressNotificationParams, maxQueuedProgress)
	relays.Store(token, queue)

	answered := make(chan struct{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		client.relay(ctx, queue, answered)
	}()
	return func() {
		close(answered)
		select {
		case <-done:
		case <-ctx.Done():
		}
		relays.Delete(token)
	}
}

// relay sends reports until the call is answered, and then those that are late.
func (r *reporter) relay(ctx context.Context, queue <-chan *mcp.ProgressNotificationParams, answered <-chan struct{}) {
	expectsMore := false
	var lingered <-chan time.Time
	for answered != nil || expectsMore || len(queue) > 0 {
		select {
		case report := <-queue:
			r.sendScreened(ctx, report)
			expectsMore = report.Total == 0 || report.Progress < report.Total
		case <-answered:
			answered = nil
			lingered = time.After(progressLinger)
		case <-lingered:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (r *reporter) sendScreened(ctx context.Context, report *mcp.ProgressNotificationParams) {
	// A message that does not pass is left empty.
	message, _ := contain.Call(func() (string, error) { return prescreen.Text(ctx, report.Message) })
	r.send(ctx, refuse.Clip(message, maxProgressBytes), report.Progress, report.Total)
}
