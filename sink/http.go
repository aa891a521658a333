package sink

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/safehttp"
	"github.com/sinksafe/sinksafe/param"
)

// HTTP sends requests, and prevents SSRF. It checks the policy at every redirect, and
// the address at every dial: a name that resolves to a loopback, private, link-local or
// reserved address is refused, while an origin listed as an IP literal means that address.
//
// The caller closes a response's body. Reading it is subject to the timeout, the
// grant and the size limit, which counts bytes after decompression.
//
// An allowed host can still be told anything that fits in a URL. List only hosts
// whose logs the authors of the model's input cannot read.
type HTTP struct {
	core   *core
	sender *safehttp.Sender
}

// NewHTTP returns a sink for requests.
func NewHTTP(opts ...HTTPOption) *HTTP {
	settings := httpSettings{
		core: newCore(nil),
		config: safehttp.Config{
			MaxResponseBytes: defaultMaxResponseBytes,
			Resolver:         net.DefaultResolver,
			Dialer:           new(net.Dialer),
		},
	}
	for _, opt := range opts {
		opt.applyHTTP(&settings)
	}
	settings.config.Timeout = settings.core.timeout
	return &HTTP{core: settings.core, sender: safehttp.NewSender(settings.config)}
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
		return nil, safehttp.WithoutURL(err)
	}
	transport := &guardedTransport{sink: h, grant: g, hosts: u.Policy(), first: u}
	resp, err := safehttp.NewClient(transport).Do(req)
	if err != nil {
		return nil, safehttp.WithoutURL(err)
	}
	return resp, nil
}

// Do sends an endpoint's request. Since its URL is fixed, a redirect is returned
// as the response and not followed.
func (h *HTTP) Do(ctx context.Context, g capability.Grant, r param.Request) (*http.Response, error) {
	u := r.URL()
	c := call{core: h.core, grant: g, permit: h.AllowDo(r.Policy()), subject: u.Origin()}
	return run(ctx, c, func() (*http.Response, error) {
		req, err := http.NewRequestWithContext(ctx, r.Method(), u.String(), strings.NewReader(r.Body()))
		if err != nil {
			return nil, safehttp.WithoutURL(err)
		}
		req.Header = r.Header()
		return h.sender.Send(req, access.Read(u), responsePermission{c})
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
	return safehttp.NewClient(&guardedTransport{sink: h, grant: g, hosts: hosts})
}

// CloseIdleConnections closes the connections that are kept for reuse.
func (h *HTTP) CloseIdleConnections() {
	if h.sender != nil {
		h.sender.CloseIdleConnections()
	}
}

// maxOriginSubject is the limit in bytes on an unchecked origin in a report.
const maxOriginSubject = 200

// A guardedTransport makes each request of a client, and so each hop of a redirect, a call
// of the sink.
type guardedTransport struct {
	sink  *HTTP
	grant capability.Grant
	hosts allowlist.Hosts
	// first is the proof from which Get made its request. It is zero for Client.
	first allowlist.URL
}

func (t *guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	method := cmp.Or(req.Method, http.MethodGet)
	c := call{
		core:    t.sink.core,
		grant:   t.grant,
		permit:  t.sink.AllowMethod(method, t.hosts),
		subject: refuse.Clip(req.URL.Scheme+"://"+req.URL.Host, maxOriginSubject),
	}
	sent := false
	resp, err := run(req.Context(), c, func() (*http.Response, error) {
		checked, target, err := t.check(req)
		if err != nil {
			return nil, err
		}
		sent = true
		return t.sink.sender.Send(checked, target, responsePermission{c})
	})
	if !sent && req.Body != nil { // a RoundTripper must close it, even on an error
		_ = req.Body.Close()
	}
	return resp, err
}

// check returns the request to send in place of req.
func (t *guardedTransport) check(req *http.Request) (*http.Request, netname.Target, error) {
	isRedirect := req.Response != nil
	if t.first != (allowlist.URL{}) && !isRedirect { // Get made it, from a proof
		return req, access.Read(t.first), nil
	}
	return safehttp.CheckRequest(req, access.Read(t.hosts))
}

// A responsePermission keeps a response's body under the grant of the call that fetched it.
type responsePermission struct{ call call }

func (p responsePermission) Check() error { return p.call.grant.Check(p.call.permit) }

func (p responsePermission) Report(ctx context.Context, refusal error) { p.call.report(ctx, refusal) }
