package markdown

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/netname"
)

// linkURL returns the URL to write for a link's destination, or "" if that is not listed.
func (p *Policy) linkURL(destination string) string {
	if strings.HasPrefix(destination, "#") { // within the page
		return destination
	}
	if scheme, contact, ok := parseContact(destination); ok {
		return p.contactURL(scheme, contact)
	}
	return p.listedURL(p.config.Links, destination)
}

// bareLinkURL is linkURL for a URL that stands in text, where one that starts with www. has
// no scheme.
func (p *Policy) bareLinkURL(text string) string {
	if !hasPrefixFold(text, www) {
		return p.linkURL(text)
	}
	if listed := p.linkURL("http://" + text); listed != "" {
		return listed
	}
	return p.linkURL("https://" + text)
}

// imageURL returns the URL to write for an image's destination, or "" if that is not listed.
func (p *Policy) imageURL(destination string) string {
	listed := p.listedURL(p.config.Images, destination)
	if listed == "" || p.config.ImageProxy == nil {
		return listed
	}
	return p.config.ImageProxy.String() + netname.EscapeValue(listed)
}

func (p *Policy) listedURL(origins *netname.Origins, destination string) string {
	if origins == nil {
		return ""
	}
	destination = p.resolveRelative(destination)
	if p.config.DropQueries {
		destination = withoutQuery(destination)
	}
	target, err := origins.Check(destination)
	if err != nil {
		return ""
	}
	// The spelling is kept if every client reads its host alike. A renderer may rewrite an
	// unusual host in its own way, so that one is made canonical.
	if startsWithOrigin(destination, target.Origin()) {
		return destination
	}
	return target.String()
}

func (p *Policy) resolveRelative(destination string) string {
	if p.config.Base == nil || len(destination) > netname.MaxURLBytes {
		return destination
	}
	reference, err := url.Parse(destination)
	if err != nil || reference.IsAbs() {
		return destination
	}
	return p.config.Base.ResolveReference(reference).String()
}

func withoutQuery(destination string) string {
	beforeFragment, fragment, hasFragment := strings.Cut(destination, "#")
	beforeQuery, _, _ := strings.Cut(beforeFragment, "?")
	if hasFragment {
		return beforeQuery + "#" + fragment
	}
	return beforeQuery
}

// startsWithOrigin reports whether destination spells its origin canonically, but for case.
func startsWithOrigin(destination, origin string) bool {
	if len(destination) < len(origin) || strings.ToLower(destination[:len(origin)]) != origin {
		return false
	}
	rest := destination[len(origin):]
	return rest == "" || oneOf(rest[0], "/?#")
}

// mayAppear reports whether an absolute URL may be in the output, as a link or as an image.
func (p *Policy) mayAppear(rawURL string) bool {
	if scheme, contact, ok := parseContact(rawURL); ok {
		return p.contactURL(scheme, contact) == rawURL
	}
	proxy := p.config.ImageProxy
	if proxy != nil && strings.HasPrefix(rawURL, proxy.Origin()+proxy.Path) {
		return true
	}
	if _, err := p.config.Links.Check(rawURL); err == nil {
		return true
	}
	_, err := p.config.Images.Check(rawURL)
	return err == nil
}

// ImageSources returns where listed images load from, as sources for a Content-Security-Policy.
func (p *Policy) ImageSources() []string {
	if p.config.Images != nil && p.config.ImageProxy != nil {
		return []string{p.config.ImageProxy.CSPSource()}
	}
	return p.config.Images.CSPSources()
}

// maxShownHost is the limit in bytes on a host that is shown in place of a link.
const maxShownHost = 100

var (
	// looseAuthority has in its group the host and port of anything that a browser might follow.
	looseAuthority = regexp.MustCompile(`(?i)\A\s*` +
		`(?:(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,}|https?:[/\\]*)` + // what an authority follows
		`(?:[^/\\?#]*@)?` + // a user name
		`([^/\\?#]*)`)
	// showableHost matches as much of a host as is safe to write unescaped.
	showableHost = regexp.MustCompile(`\A[\pL\pN._-]*(?::[0-9]+)?`)
)

// hostToShow returns the host of an unlisted destination, or "" if it has none. The result has
// only letters, digits and . _ - : so it needs no escaping in markdown's code or in HTML.
func hostToShow(destination string) string {
	if hasPrefixFold(destination, www) {
		destination = "//" + destination
	}
	groups := looseAuthority.FindStringSubmatch(destination)
	if groups == nil {
		return ""
	}
	host, _ := url.PathUnescape(groups[1]) // "" if an escape is invalid

	// The canonical form is in Punycode, which exposes a homograph.
	if u, err := netname.ParseURL("https://" + host); err == nil {
		host = strings.TrimPrefix(u.Origin(), "https://")
		host = strings.Trim(host, "[")
	}
	host = showableHost.FindString(host)
	if len(host) > maxShownHost { // its end says who owns it
		host = host[len(host)-maxShownHost:]
	}
	return strings.ToValidUTF8(host, "")
}

// labelForURL returns what is shown in place of an unlisted bare URL.
func labelForURL(bareURL string) string {
	if host := hostToShow(bareURL); host != "" {
		return host
	}
	return "link"
}
