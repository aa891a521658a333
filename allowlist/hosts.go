package allowlist

import (
	"fmt"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/netname"
)

// AnyPublicHost is an origin for [NewHosts] that accepts every http and https
// URL on the public internet, on port 80, 443 or 1024 and above. Private and
// reserved addresses stay out of reach, whatever options the sink has.
//
// It is for research agents. A model that can choose any URL can send whatever
// it has read to anyone, so do not grant it beside access to private data.
const AnyPublicHost = netname.AnyPublicHost

type originsView = access.View[*netname.Origins]

// Hosts is the policy that accepts URLs by scheme, host, port and path prefix. Together with
// sink.HTTP, it prevents SSRF.
type Hosts struct{ originsView }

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
	parsed, err := netname.NewOrigins(origins)
	if err != nil {
		return Hosts{}, fmt.Errorf("allowlist: %w", err)
	}
	return Hosts{access.ViewOf(parsed)}, nil
}

// MustHosts is like [NewHosts] but panics on error.
func MustHosts(origins ...string) Hosts { return must.Get(NewHosts(origins...)) }

// Check accepts an absolute URL of at most 16 KiB that an origin covers. It does
// no I/O: the sink judges what a name resolves to when it connects.
//
// A URL that clients could read in two ways is refused, such as one with a user
// name, a backslash, a control character or an escape in its host.
//
// A refusal does not show that the URL leads somewhere else. To use Hosts as a list of what
// to deny, give it to gate.HostIn.
func (h Hosts) Check(raw string) (URL, error) {
	origins := access.Read(h)
	target, err := origins.Check(raw)
	if err != nil {
		return URL{}, err
	}
	return URL{targetView: access.ViewOf(target), by: origins}, nil
}

// Describe tells a model what Check accepts.
func (h Hosts) Describe() string {
	origins := access.Read(h)
	if origins == nil {
		return ""
	}
	return "A full URL, within: " + origins.Choices() + "."
}

// Accept returns the checked URL as text, which makes Hosts a param.Rule. The
// program that gets it follows redirects and resolves names by its own rules.
func (h Hosts) Accept(raw string) (string, error) {
	u, err := h.Check(raw)
	if err != nil {
		return "", err
	}
	return u.String(), nil
}

type targetView = access.View[netname.Target]

// A URL is the proof that [Hosts] accepted a URL. It guarantees that one of the policy's
// origins covers the URL, and that every client reads the same host in [URL.String].
//
// It does not promise where the name resolves or the server redirects to; sink.HTTP checks
// both. The path and the query can carry whatever the model has read.
type URL struct {
	targetView
	by *netname.Origins
}

// Policy returns the policy that accepted u.
func (u URL) Policy() Hosts { return Hosts{access.ViewOf(u.by)} }

// Origin returns the scheme, the host, and the port unless it is the default.
func (u URL) Origin() string {
	if u.by == nil {
		return ""
	}
	return access.Read(u).Origin()
}

// String returns the URL in canonical form, which is what the sink requests.
func (u URL) String() string {
	if u.by == nil {
		return ""
	}
	return access.Read(u).String()
}
