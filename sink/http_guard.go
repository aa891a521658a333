package sink

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxRedirects = 10

// harmlessHeaders may follow a redirect to another origin. Any other header
// could be a credential, such as X-Api-Key, or tell where the request has been.
var harmlessHeaders = []string{"Accept", "Accept-Language", "Range", "User-Agent"}

// A guard is the transport of a Client. It sees each hop of a redirect as a request.
type guard struct {
	sink  *HTTP
	grant capability.Grant
	hosts allowlist.Hosts
	first *allowlist.URL // of Get, whose first request is its own and is made from this proof
}

func (g *guard) client() *http.Client {
	return &http.Client{Transport: g, CheckRedirect: func(*http.Request, []*http.Request) error { return nil }} // vet counts them
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	c := call{g.sink.core, g.grant, g.sink.AllowMethod(cmp.Or(req.Method, http.MethodGet), g.hosts), refuse.Clip(req.URL.Scheme+"://"+req.URL.Host, 200)}
	sent := false
	resp, err := run(req.Context(), c, func() (*http.Response, error) {
		out, u, err := g.vet(req)
		if err != nil {
			return nil, err
		}
		sent = true
		return g.sink.send(c, out, u)
	})
	if !sent && req.Body != nil { // a RoundTripper always closes it
		_ = req.Body.Close()
	}
	return resp, err
}

// vet returns the request to send in place of req.
func (g *guard) vet(req *http.Request) (*http.Request, allowlist.URL, error) {
	if g.first != nil && req.Response == nil {
		return req, *g.first, nil
	}
	u, err := g.hosts.Check(req.URL.String())
	if err != nil {
		return nil, u, redirected(req, err)
	}
	if req.Host != "" && req.Host != req.URL.Host && !sameOrigin(req.URL, &url.URL{Scheme: req.URL.Scheme, Host: req.Host}) {
		return nil, u, refuse.New(sinksafe.CodeURLDenied, "the Host header must be the URL's host")
	}
	hops, crossed := 0, false
	for r := req; r.Response != nil; r = r.Response.Request {
		hops++
		crossed = crossed || !sameOrigin(req.URL, r.Response.Request.URL)
	}
	switch {
	case hops > maxRedirects:
		return nil, u, refuse.New(sinksafe.CodeTooDeep, "there are more than %d redirects", maxRedirects)
	case crossed && req.Body != nil && req.Body != http.NoBody:
		return nil, u, refuse.New(sinksafe.CodeURLDenied, "a redirect would send the request's body to another site")
	}

	out := req.Clone(req.Context())
	out.Host = ""
	if crossed {
		maps.DeleteFunc(out.Header, func(name string, _ []string) bool { return !slices.Contains(harmlessHeaders, name) })
	}
	out.URL, err = url.Parse(u.String())
	return out, u, withoutURL(err)
}

func sameOrigin(a, b *url.URL) bool {
	u, errA := netname.ParseURL(a.String())
	v, errB := netname.ParseURL(b.String())
	return errA == nil && errB == nil && u.SameOrigin(v)
}

// redirected tells the model when the refused URL is not the one that it gave.
func redirected(req *http.Request, err error) error {
	if r, ok := errors.AsType[*sinksafe.Rejection](err); ok && req.Response != nil {
		r.Reason = "the server redirected, and " + r.Reason
	}
	return err
}
