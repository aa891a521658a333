package allowlist

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/sinksafe/sinksafe/internal/typo"
	"github.com/sinksafe/sinksafe/internal/weburl"
)

// An origin is one entry of a Hosts.
type origin struct {
	site       weburl.URL
	subdomains bool
	prefix     []string // decoded segments
}

func parseOrigin(text string) (o origin, err error) {
	if err := typoInOrigin(text); err != nil {
		return o, fmt.Errorf("it %w", err)
	}
	if scheme, rest, _ := strings.Cut(text, "://"); strings.HasPrefix(rest, "*.") {
		o.subdomains, text = true, scheme+"://"+rest[len("*."):]
	}
	if strings.Contains(text, "*") {
		return o, errors.New("a * can only stand for the subdomains, as in https://*.a.example; a path is a prefix already")
	}
	o.site, err = weburl.Parse(text)
	if err != nil {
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

var furtherOrigin = regexp.MustCompile(`(?i)[\s,;|，、；]https?://`)

func typoInOrigin(text string) error {
	if furtherOrigin.MatchString(text) {
		return errors.New("looks like a list; give each origin by itself")
	}
	_, rest, _ := strings.Cut(text, "://")
	host, _, _ := strings.Cut(rest, "/")
	return cmp.Or(typo.Quotes(text), typo.Hidden(text, false), typo.InHost(host))
}

func (o origin) coversSite(u weburl.URL) bool {
	return u.Scheme == o.site.Scheme && u.Port == o.site.Port && o.coversName(u.Name())
}

func (o origin) coversName(name string) bool {
	if o.subdomains {
		return strings.HasSuffix(name, "."+o.site.Name())
	}
	return name == o.site.Name()
}

// mayCover reports whether some client and server could take u to a place that o covers. A
// server may answer under any scheme and on any port, or redirect from one to another.
func (o origin) mayCover(u weburl.Written, names []string) bool {
	sameHost := slices.ContainsFunc(names, o.coversName) || !o.subdomains && o.site.IsLocalhost() && u.IsLocalhost()
	return sameHost && u.MayBeBelow(o.prefix)
}

func (o origin) coversPath(path string) bool {
	rest := path[1:]
	for _, want := range o.prefix {
		var segment string
		segment, rest, _ = strings.Cut(rest, "/")
		if weburl.Unescape(segment) != want {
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
