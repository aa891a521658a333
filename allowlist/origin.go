package allowlist

import (
	"errors"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/sinksafe/sinksafe/internal/weburl"
)

// An origin is one entry of a Hosts.
type origin struct {
	site       weburl.URL
	subdomains bool
	prefix     []string // decoded segments
}

func parseOrigin(text string) (o origin, err error) {
	if scheme, rest, _ := strings.Cut(text, "://"); strings.HasPrefix(rest, "*.") {
		o.subdomains, text = true, scheme+"://"+rest[len("*."):]
	}
	if strings.Contains(text, "*") {
		return o, errors.New("a * can only stand for the subdomains, as in https://*.a.example; a path is a prefix already")
	}
	if o.site, err = weburl.Parse(text); err != nil {
		return o, err
	}
	suffix, icann := publicsuffix.PublicSuffix(o.site.Name())
	switch {
	case o.site.Suffix != "":
		return o, errors.New("it has a query or a fragment")
	case o.subdomains && o.site.Addr.IsValid():
		return o, errors.New("an address has no subdomains")
	case o.subdomains && icann && suffix == o.site.Name():
		return o, errors.New("anyone can register a name there; use AnyPublicHost if that is meant")
	}
	if o.site.Path != "/" {
		for segment := range strings.SplitSeq(strings.TrimSuffix(o.site.Path[1:], "/"), "/") {
			o.prefix = append(o.prefix, weburl.Unescape(segment))
		}
	}
	return o, nil
}

func (o origin) coversSite(u weburl.URL) bool {
	if !o.subdomains {
		return o.site.SameOrigin(u)
	}
	return u.Scheme == o.site.Scheme && u.Port == o.site.Port && strings.HasSuffix(u.Name(), "."+o.site.Name())
}

func (o origin) coversPath(path string) bool {
	rest := path[1:]
	for _, want := range o.prefix {
		var segment string
		if segment, rest, _ = strings.Cut(rest, "/"); weburl.Unescape(segment) != want {
			return false
		}
	}
	return o.prefix == nil || !weburl.MayClimb(rest)
}

// String leaves out the path.
func (o origin) String() string {
	if o.subdomains {
		return strings.Replace(o.site.Origin(), "://", "://*.", 1)
	}
	return o.site.Origin()
}
