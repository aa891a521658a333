package safehttp

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A limitedBody is a response's body, which ends in a refusal once it passes the limit or its
// permission ends.
type limitedBody struct {
	body       io.ReadCloser
	limit      int64
	permission Permission
	ctx        context.Context // of the request
	cancel     context.CancelFunc

	bytesRead int64
	refusal   error
}

func (b *limitedBody) Read(p []byte) (int, error) {
	if b.refusal != nil {
		return 0, b.refusal
	}
	if err := b.permission.Check(); err != nil {
		return 0, b.refuse(err)
	}

	// One byte more than the limit shows whether the body goes past it.
	room := b.limit - b.bytesRead + 1
	if int64(len(p)) > room {
		p = p[:room]
	}
	n, readErr := b.body.Read(p)
	b.bytesRead += int64(n)

	if err := b.permission.Check(); err != nil { // again, since the read may have waited long
		return 0, b.refuse(err)
	}
	if b.bytesRead > b.limit {
		return n - 1, b.refuse(responseTooLarge(b.limit))
	}
	if readErr == nil || readErr == io.EOF { // only the bare value ends a stream
		return n, readErr
	}
	return n, explainFailure(withoutAddresses(readErr))
}

// refuse ends the request, and makes every later Read fail with refusal.
func (b *limitedBody) refuse(refusal error) error {
	b.refusal = refusal
	b.permission.Report(b.ctx, refusal)
	b.cancel()
	return refusal
}

func (b *limitedBody) Close() error {
	defer b.cancel()
	return b.body.Close()
}

func responseTooLarge(limit int64) error { return refuse.TooLarge("the response", limit) }

func hasBody(req *http.Request) bool { return req.Body != nil && req.Body != http.NoBody }

// isStream reports whether req has a body that is not in memory, so that reading it can block.
func isStream(req *http.Request) bool { return hasBody(req) && req.GetBody == nil }

// closeWhenDone closes a request's body when ctx ends. The transport would otherwise wait, past
// its deadline, for a stream that has stalled.
func closeWhenDone(ctx context.Context, body io.ReadCloser) io.ReadCloser {
	once := closeOnce{Reader: body, close: sync.OnceValue(body.Close)}
	context.AfterFunc(ctx, func() { _ = once.Close() })
	return once
}

type closeOnce struct {
	io.Reader
	close func() error
}

func (c closeOnce) Close() error { return c.close() }
