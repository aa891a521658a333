package sink

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// send makes one round trip. It owns req, whose URL is u.
func (h *HTTP) send(c call, req *http.Request, u allowlist.URL) (*http.Response, error) {
	// With this header, the caller would decompress the body past the limit.
	maps.DeleteFunc(req.Header, func(name string, _ []string) bool { return strings.EqualFold(name, "Accept-Encoding") })
	transport := h.public
	if access.Read(u).Listed {
		transport = h.listed
	}
	deadline := time.Now().Add(h.core.timeout)
	if req.Response != nil { // a redirect has the time that the last hop left
		deadline, _ = req.Response.Request.Context().Deadline()
	}
	ctx, cancel := context.WithDeadline(req.Context(), deadline)
	req = req.WithContext(ctx)
	if req.Body != nil && req.GetBody == nil && req.Body != http.NoBody { // the transport would wait for a stream that has stalled
		body := closedOnce{req.Body, sync.OnceValue(req.Body.Close)}
		req.Body = body
		context.AfterFunc(ctx, func() { _ = body.Close() })
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		err = interrupted(ctx, withoutAddresses(err)) // before cancel, which would look like the cause
		cancel()
		return nil, failedRequest(err)
	}
	body := &limitedBody{ReadCloser: resp.Body, call: c, ctx: ctx, cancel: cancel, limit: h.maxBytes}
	switch {
	case resp.StatusCode == http.StatusSwitchingProtocols: // its body is the bare connection, which no deadline covers
		err = refuse.New(sinksafe.CodeUnsupported, "the server switched to another protocol; only plain HTTP is available")
	case resp.ContentLength > h.maxBytes && req.Method != http.MethodHead:
		err = body.tooLarge()
	default:
		resp.Body = body
		return resp, nil
	}
	_ = body.Close()
	return nil, err
}

type closedOnce struct {
	io.Reader
	close func() error
}

func (c closedOnce) Close() error { return c.close() }

type limitedBody struct {
	io.ReadCloser
	call        call
	ctx         context.Context
	cancel      context.CancelFunc
	limit, read int64
	refusal     error
}

func (b *limitedBody) Read(p []byte) (n int, err error) {
	if b.refusal != nil {
		return 0, b.refusal
	}
	if b.mayGoOn() {
		n, err = b.ReadCloser.Read(p[:min(int64(len(p)), b.limit-b.read+1)])
		switch b.read += int64(n); {
		case !b.mayGoOn(): // the read may have waited long
			n = 0
		case b.read > b.limit:
			n, b.refusal = n-1, b.tooLarge()
		case err == nil, err == io.EOF: // only the bare value ends a stream
			return n, err
		default:
			return n, failedRequest(withoutAddresses(err))
		}
	}
	b.call.report(b.ctx, b.refusal)
	b.cancel()
	return n, b.refusal
}

func (b *limitedBody) mayGoOn() bool {
	b.refusal = b.call.grant.Check(b.call.permit)
	return b.refusal == nil
}

func (b *limitedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

func (b *limitedBody) tooLarge() error { return refuse.TooLarge("the response", b.limit) }
