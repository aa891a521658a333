package allowlist

import (
	"net/url"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/netname"
)

// destinations judges where a Markup's links and images lead.
type destinations struct {
	links, images Hosts
	base          *url.URL
	proxy         *netname.URL
	dropQueries   bool
}

func (d *destinations) link(written string) string {
	if strings.HasPrefix(written, "#") {
		return written
	}
	return d.resolve(d.links, written)
}

func (d *destinations) image(written string) string {
	listed := d.resolve(d.images, written)
	if listed == "" || d.proxy == nil {
		return listed
	}
	return d.proxy.String() + strings.ReplaceAll(url.QueryEscape(listed), "+", "%20")
}

// resolve keeps a listed URL as it was spelt, which every client reads as Hosts did.
func (d *destinations) resolve(hosts Hosts, written string) string {
	if hosts == (Hosts{}) {
		return ""
	}
	if d.base != nil && len(written) <= netname.MaxURLBytes {
		if u, err := url.Parse(written); err == nil && !u.IsAbs() {
			written = d.base.ResolveReference(u).String()
		}
	}
	if d.dropQueries {
		rest, fragment, hasFragment := strings.Cut(written, "#")
		if written, _, _ = strings.Cut(rest, "?"); hasFragment {
			written += "#" + fragment
		}
	}
	u, err := hosts.Check(written)
	switch {
	case err != nil:
		return ""
	case !hasOrigin(written, u.Origin()): // a renderer may spell an unusual host in its own way
		return u.String()
	}
	return written
}

func hasOrigin(written, origin string) bool {
	n := len(origin)
	return len(written) >= n && strings.ToLower(written[:n]) == origin && strings.IndexByte("/?#", (written + "/")[n]) >= 0
}

// mayAppear reports whether a URL can be in the output, as a link or as an image.
func (d *destinations) mayAppear(written string) bool {
	return d.proxy != nil && strings.HasPrefix(written, d.proxy.Origin()+d.proxy.Path) || slices.ContainsFunc([]Hosts{d.links, d.images}, func(h Hosts) bool {
		_, err := h.Check(written)
		return err == nil
	})
}

// ContentSecurityPolicy returns a value for that header, as a second layer on the page
// that shows the answers. The page may load its own scripts, styles and data, and
// only the images that m lists; list the page's own origin if it has images too.
// No such header can limit links.
func (m Markup) ContentSecurityPolicy() string {
	var sources []string
	switch {
	case m.r == nil || m.r.images == (Hosts{}):
		sources = []string{"'none'"}
	case m.r.proxy != nil:
		sources = []string{m.r.proxy.CSPSource()}
	default:
		sources = access.Read(m.r.images).CSPSources()
	}
	return "default-src 'self'; img-src " + strings.Join(sources, " ") + "; media-src 'none'; object-src 'none'; frame-src 'none'; base-uri 'none'; form-action 'self'"
}
