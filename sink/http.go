package sink

import (
	"context"
	"net/http"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
)

// HTTP sends requests. It checks the policy at every redirect, and the address at
// every dial: a name that resolves to a loopback, private, link-local or reserved
// address is refused, while an origin listed as an IP literal means that address.
//
// The caller closes a response's body. Reading it is subject to the timeout, the
// grant and the size limit, which counts bytes after decompression.
//
// An allowed host can still be told anything that fits in a URL. List only hosts
// whose logs the authors of the model's input cannot read.
type HTTP struct {
	core     *core
	maxBytes int64
	network  network
	// Two pools, so that AnyPublicHost never reuses a connection to a private address.
	listed, public *http.Transport
}

// NewHTTP returns a sink for requests.
func NewHTTP(opts ...HTTPOption) *HTTP {
	h := &HTTP{core: newCore(nil), maxBytes: 16 << 20, network: defaultNetwork()}
	for _, opt := range opts {
		opt.applyHTTP(h)
	}
	h.listed, h.public = h.network.transport(true, h.core.timeout), h.network.transport(false, h.core.timeout)
	return h
}

// AllowGet permits Get, and GET requests from Client, on the URLs of hosts.
func (h *HTTP) AllowGet(hosts allowlist.Hosts) capability.Permit {
	return h.AllowMethod(http.MethodGet, hosts)
}

// AllowMethod permits Client to send one method, such as "POST", to the URLs of hosts.
func (h *HTTP) AllowMethod(method string, hosts allowlist.Hosts) capability.Permit {
	return capability.NewPermit(h.core, "http."+method, hosts)
}

// AllowDo permits Do on the requests of e.
func (h *HTTP) AllowDo(e param.Endpoint) capability.Permit {
	return capability.NewPermit(h.core, "http.do", e)
}

// Get requests u, and follows up to 10 redirects that its policy accepts. A status
// other than 2xx is not an error.
func (h *HTTP) Get(ctx context.Context, g capability.Grant, u allowlist.URL) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	resp, err := (&guard{h, g, u.Policy(), &u}).client().Do(req)
	if err != nil {
		return nil, withoutURL(err)
	}
	return resp, nil
}

// Do sends an endpoint's request. Since its URL is fixed, a redirect is returned
// as the response and not followed.
func (h *HTTP) Do(ctx context.Context, g capability.Grant, r param.Request) (*http.Response, error) {
	c := call{h.core, g, h.AllowDo(r.Policy()), r.URL().Origin()}
	return run(ctx, c, func() (*http.Response, error) {
		req, err := http.NewRequestWithContext(ctx, r.Method(), r.URL().String(), strings.NewReader(r.Body()))
		if err != nil {
			return nil, withoutURL(err)
		}
		req.Header = r.Header()
		return h.send(c, req, r.URL())
	})
}

// Client returns a client for libraries that want one. It sends only to URLs that
// hosts accepts, and only the methods that g permits for them. The checks are in
// its Transport, so they hold whatever else a library sets.
//
// Once a redirect leaves the first origin, only Accept, Accept-Language, Range and
// User-Agent are sent on, and a request with a body is refused. The client's
// errors are *url.Error values, which may wrap a Rejection.
func (h *HTTP) Client(g capability.Grant, hosts allowlist.Hosts) *http.Client {
	return (&guard{h, g, hosts, nil}).client()
}

// CloseIdleConnections closes the connections that are kept for reuse.
func (h *HTTP) CloseIdleConnections() {
	if h.core != nil {
		h.listed.CloseIdleConnections()
		h.public.CloseIdleConnections()
	}
}
