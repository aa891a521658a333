package safehttp

import (
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxRedirects = 10

// crossOriginHeaders may follow a redirect to another origin. Any other header could be a
// credential, such as X-Api-Key, or tell where the request has been.
var crossOriginHeaders = []string{"Accept", "Accept-Language", "Range", "User-Agent"}

// NewClient returns a client that follows every redirect through transport, which must pass
// each to [CheckRequest]. The checks are not in CheckRedirect, which a library could replace.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: followRedirect}
}

func followRedirect(*http.Request, []*http.Request) error { return nil }

// CheckRequest checks a request that an http.Client has made, perhaps for a redirect. It
// returns a copy to send in its place, with the canonical URL.
func CheckRequest(req *http.Request, origins *netname.Origins) (*http.Request, netname.Target, error) {
	target, err := origins.Check(req.URL.String())
	if err != nil {
		return nil, netname.Target{}, mentionRedirect(req, err)
	}
	if overridesHost(req) {
		return nil, netname.Target{}, refuse.New(sinksafe.CodeURLDenied, "the Host header must be the URL's host")
	}
	redirects, crossOrigin := traceRedirects(req)
	if redirects > maxRedirects {
		return nil, netname.Target{}, refuse.New(sinksafe.CodeTooDeep, "there are more than %d redirects", maxRedirects)
	}
	if crossOrigin && hasBody(req) {
		return nil, netname.Target{}, refuse.New(sinksafe.CodeURLDenied, "a redirect would send the request's body to another site")
	}
	canonical, err := url.Parse(target.String())
	if err != nil {
		return nil, netname.Target{}, WithoutURL(err)
	}

	checked := req.Clone(req.Context())
	checked.URL = canonical
	checked.Host = ""
	if crossOrigin {
		removePrivateHeaders(checked.Header)
	}
	return checked, target, nil
}

func isRedirect(req *http.Request) bool { return req.Response != nil }

// previousHop returns the request whose response redirected to req.
func previousHop(req *http.Request) *http.Request { return req.Response.Request }

// traceRedirects counts the redirects that led to req, and reports whether any came from
// another origin than its own.
func traceRedirects(req *http.Request) (count int, crossOrigin bool) {
	for hop := req; isRedirect(hop); hop = previousHop(hop) {
		count++
		if !sameOrigin(req.URL, previousHop(hop).URL) {
			crossOrigin = true
		}
	}
	return count, crossOrigin
}

// overridesHost reports whether the Host header would name another site than the URL does. A
// server that hosts both would then answer for the unlisted one.
func overridesHost(req *http.Request) bool {
	if req.Host == "" || req.Host == req.URL.Host {
		return false
	}
	named := &url.URL{Scheme: req.URL.Scheme, Host: req.Host}
	return !sameOrigin(req.URL, named)
}

func sameOrigin(a, b *url.URL) bool {
	first, err := netname.ParseURL(a.String())
	if err != nil {
		return false
	}
	second, err := netname.ParseURL(b.String())
	if err != nil {
		return false
	}
	return first.SameOrigin(second)
}

func removePrivateHeaders(header http.Header) {
	for name := range header {
		if !slices.Contains(crossOriginHeaders, name) {
			delete(header, name)
		}
	}
}

// mentionRedirect tells the model when the refused URL is not the one that it gave.
func mentionRedirect(req *http.Request, err error) error {
	rejection, ok := errors.AsType[*sinksafe.Rejection](err)
	if ok && isRedirect(req) {
		rejection.Reason = "the server redirected, and " + rejection.Reason
	}
	return err
}
