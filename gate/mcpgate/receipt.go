package mcpgate

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
)

// A receipt tells a call that certainly has not run from one that may have. Only HTTP fills it in.
type receipt struct {
	isSent atomic.Bool
	// isUnreachable says that no connection could be made for it.
	isUnreachable atomic.Bool
	// isForgotten says that the server turned it away, because it no longer knows the session.
	isForgotten atomic.Bool
}

type receiptKey struct{}

func withReceipt(ctx context.Context) (context.Context, *receipt) {
	r := new(receipt)
	return context.WithValue(ctx, receiptKey{}, r), r
}

// noteTrip heeds only the first request of a call. A later one follows a redirect, resumes its
// stream or cancels it, and by then it may have run.
func noteTrip(req *http.Request) (noteEnd func(*http.Response, error)) {
	r, isCall := req.Context().Value(receiptKey{}).(*receipt)
	if !isCall || r.isSent.Swap(true) {
		return func(*http.Response, error) {}
	}
	return func(response *http.Response, err error) {
		if err == nil {
			r.isForgotten.Store(response.StatusCode == http.StatusNotFound && req.Header.Get("Mcp-Session-Id") != "")
			return
		}
		failure, isNetwork := errors.AsType[*net.OpError](err)
		r.isUnreachable.Store(isNetwork && failure.Op == "dial")
	}
}
