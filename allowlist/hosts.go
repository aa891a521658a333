package allowlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/ipaddr"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/weburl"
)

// AnyPublicHost is an origin for [NewHosts] that accepts every http and https
// URL on the public internet, on port 80, 443 or 1024 and above. Private and
// reserved addresses stay out of reach, whatever options the sink has.
//
// It is for research agents. A model that can choose any URL can send whatever
// it has read to anyone, so do not grant it beside access to private data.
const AnyPublicHost = "AnyPublicHost"

// Hosts is the policy that accepts URLs by scheme, host, port and path prefix.
type Hosts struct{ r *hostRules }

type hostRules struct {
	origins   []origin
	anyPublic bool
	choices   string // for refusals; without the paths, which can be secrets
}

// NewHosts returns a policy for the origins, each in one of these forms:
//
//	https://a.example         that host, on the scheme's default port
//	http://10.1.2.3:8080      that address and port, even though it is private
//	https://*.a.example       its subdomains at any depth, but not a.example
//	https://a.example/docs/   /docs and what is below it, by whole segments
//	allowlist.AnyPublicHost
//
// Hosts are compared as a browser reads them, so letter case, Unicode or
// Punycode, a final dot, and the spelling of an address make no difference.
func NewHosts(origins ...string) (Hosts, error) {
	if len(origins) == 0 {
		return Hosts{}, errors.New("allowlist: no origin is listed")
	}
	r := &hostRules{}
	var choices []string
	for _, text := range origins {
		choice := "any public site on a web port"
		if text == AnyPublicHost {
			r.anyPublic = true
		} else {
			o, err := parseOrigin(text)
			if err != nil { // not wrapped: the fault is the program's, so it is no Rejection
				return Hosts{}, fmt.Errorf("allowlist: origin %q: %s", text, err.Error())
			}
			r.origins, choice = append(r.origins, o), o.String()
		}
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	r.choices = refuse.List(choices)
	return Hosts{r}, nil
}

// MustHosts is like [NewHosts] but panics on error.
func MustHosts(origins ...string) Hosts { return must.Get(NewHosts(origins...)) }

// Check accepts an absolute URL of at most 16 KiB that an origin covers. It does
// no I/O: the sink judges what a name resolves to when it connects.
//
// A URL that clients could read in two ways is refused, such as one with a user
// name, a backslash, a control character or an escape in its host.
func (h Hosts) Check(raw string) (URL, error) {
	if h.r == nil {
		return URL{}, refuse.Zero()
	}
	u, err := weburl.Parse(raw)
	if err != nil {
		return URL{}, err
	}
	return h.check(u)
}

func (h Hosts) check(u weburl.URL) (URL, error) {
	knownSite := false
	for _, o := range h.r.origins {
		if o.coversSite(u) {
			if o.coversPath(u.Path) {
				return URL{by: h.r, u: u, listed: true}, nil
			}
			knownSite = true
		}
	}
	switch {
	case h.r.anyPublic && !seemsPublic(u):
		return URL{}, refuse.New(sinksafe.CodeAddressDenied, "%s is not on the public internet", refuse.Quote(u.Host))
	case h.r.anyPublic && (u.Port == 80 || u.Port == 443 || u.Port >= 1024):
		return URL{by: h.r, u: u}, nil
	case knownSite:
		return URL{}, refuse.New(sinksafe.CodeURLDenied, "the path %s is outside the allowed part of that site", refuse.Quote(u.Path))
	}
	return URL{}, refuse.New(sinksafe.CodeURLDenied, "%s is not allowed; use %s", refuse.Quote(u.Origin()), h.r.choices)
}

// IsAmbiguous reports whether clients and servers could differ on whether h covers a URL,
// if they are given its text as it is. It is for using h as a list of what to deny, where
// a refusal by Check does not show that the URL leads elsewhere.
//
// That is so of a URL that Check cannot parse, of a listed host under another scheme or
// port or by another name for its address, and of a path that some servers find within a
// listed one and others outside, such as /Admin, //admin and /x/..;/admin.
func (h Hosts) IsAmbiguous(raw string) bool {
	u, err := weburl.ParseWritten(raw)
	if h.r == nil || err != nil {
		return true
	}
	public := h.r.anyPublic && seemsPublic(u.URL)
	if _, err := h.check(u.URL); err == nil {
		plainlyListed := slices.ContainsFunc(h.r.origins, func(o origin) bool { return o.coversSite(u.URL) && u.IsBelow(o.prefix) })
		return u.HasAmbiguousAddress() || !plainlyListed && !public
	}
	names := u.Names()
	return public || h.r.anyPublic && u.HasAmbiguousAddress() ||
		slices.ContainsFunc(h.r.origins, func(o origin) bool { return o.mayCover(u, names) })
}

// Accept returns the checked URL as text, which makes Hosts a param.Rule. The
// program that gets it follows redirects and resolves names by its own rules.
func (h Hosts) Accept(raw string) (string, error) {
	u, err := h.Check(raw)
	return u.String(), err
}

// localSuffixes end the names that are set aside for private networks.
var localSuffixes = []string{".localhost", ".local", ".localdomain", ".internal", ".home.arpa"}

// seemsPublic judges as much as can be judged without a lookup.
func seemsPublic(u weburl.URL) bool {
	if u.Addr.IsValid() {
		return ipaddr.Allowed(u.Addr, nil)
	}
	return strings.Contains(u.Name(), ".") &&
		!slices.ContainsFunc(localSuffixes, func(suffix string) bool { return strings.HasSuffix(u.Name(), suffix) })
}

// A URL is the proof that [Hosts] accepted a URL. It says nothing of where the
// name resolves or redirects to; sink.HTTP checks both.
type URL struct {
	by     *hostRules
	u      weburl.URL
	listed bool
}

// Policy returns the policy that accepted u.
func (u URL) Policy() Hosts { return Hosts{u.by} }

// Listed reports whether an origin names u, as opposed to [AnyPublicHost].
func (u URL) Listed() bool { return u.listed }

// Origin returns the scheme, the host, and the port unless it is the default.
func (u URL) Origin() string {
	if u.by == nil {
		return ""
	}
	return u.u.Origin()
}

// String returns the URL in canonical form, which is what the sink requests.
func (u URL) String() string { return u.Origin() + u.u.Path + u.u.Suffix }
