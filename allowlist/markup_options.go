package allowlist

import (
	"errors"
	"net/url"
	"strings"

	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/netname"
)

// A MarkupOption changes what a [Markup] lets through.
type MarkupOption struct{ apply func(*markupRules) error }

var errZeroHosts = errors.New("the Hosts is zero; look for an ignored error")

// WithLinks keeps the links that hosts accepts. Links within the page, such as
// #usage, are always kept.
func WithLinks(hosts Hosts) MarkupOption {
	return MarkupOption{func(r *markupRules) error {
		if r.links = hosts; hosts == (Hosts{}) {
			return errZeroHosts
		}
		return nil
	}}
}

// WithImages keeps the images that hosts accepts. List only hosts that do not redirect,
// and whose logs the authors of the model's input cannot read.
func WithImages(hosts Hosts) MarkupOption {
	return MarkupOption{func(r *markupRules) error {
		if r.images = hosts; hosts == (Hosts{}) {
			return errZeroHosts
		}
		return nil
	}}
}

// WithBaseURL resolves relative destinations against base, and then judges them.
// Without it they are unlisted.
func WithBaseURL(base string) MarkupOption {
	return MarkupOption{func(r *markupRules) error {
		u, err := netname.ParseURL(base)
		if err == nil {
			r.base, err = url.Parse(u.String())
		}
		return err
	}}
}

// WithoutQueries drops the query string from every link and image.
func WithoutQueries() MarkupOption {
	return MarkupOption{func(r *markupRules) error {
		r.dropQueries = true
		return nil
	}}
}

// WithImageProxy sends listed images through a proxy. The image's URL is escaped and
// put after prefix, such as "https://img.example.com/fetch?url=".
func WithImageProxy(prefix string) MarkupOption {
	return MarkupOption{func(r *markupRules) error {
		u, err := netname.ParseURL(prefix)
		if err == nil && strings.Contains(prefix, "#") {
			err = errors.New("the proxy's URL has a fragment")
		}
		r.proxy = &u
		return err
	}}
}

// WithMaxMarkupBytes replaces the limit of 1 MiB on a text or a stream.
func WithMaxMarkupBytes(n int) MarkupOption {
	return MarkupOption{func(r *markupRules) error { return limit.Set(&r.policy.MaxBytes, min(n, 1<<27)) }}
}
