package allowlist

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/markdown"
	"github.com/sinksafe/sinksafe/internal/netname"
)

// A MarkupOption changes what a [Markup] lets through.
type MarkupOption struct{ apply func(*markdown.Config) error }

var errZeroHosts = errors.New("the Hosts is zero; look for an ignored error")

// WithLinks keeps the links that hosts accepts. Links within the page, such as
// #usage, are always kept.
func WithLinks(hosts Hosts) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		if hosts == (Hosts{}) {
			return errZeroHosts
		}
		config.Links = access.Read(hosts)
		return nil
	}}
}

// WithImages keeps the images that hosts accepts. List only hosts that do not redirect,
// and whose logs the authors of the model's input cannot read.
func WithImages(hosts Hosts) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		if hosts == (Hosts{}) {
			return errZeroHosts
		}
		config.Images = access.Read(hosts)
		return nil
	}}
}

// WithMailLinks keeps the mailto: links to one address that recipients accepts, without their
// subject, body and copies. Any other shows its address as text.
func WithMailLinks(recipients Recipients) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		config.Mail = access.Read(recipients)
		if config.Mail == nil {
			return errors.New("the Recipients is zero; look for an ignored error")
		}
		return nil
	}}
}

// WithPhoneLinks keeps the tel: links to these numbers, such as "+1 555 0100". Spaces, hyphens,
// dots and parentheses make no difference. Any other shows its number as text.
func WithPhoneLinks(numbers ...string) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		config.Phones = map[string]bool{}
		for _, written := range numbers {
			number, ok := markdown.CanonicalPhone(written)
			if !ok {
				return fmt.Errorf("%q is not a phone number of 3 to 15 digits", written)
			}
			config.Phones[number] = true
		}
		return nil
	}}
}

// WithBaseURL resolves relative destinations against base, and then judges them.
// Without it they are unlisted.
func WithBaseURL(base string) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		canonical, err := netname.ParseURL(base)
		if err != nil {
			return err
		}
		config.Base, err = url.Parse(canonical.String())
		return err
	}}
}

// WithoutQueries drops the query string from every link and image.
func WithoutQueries() MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		config.DropQueries = true
		return nil
	}}
}

// WithImageProxy sends listed images through a proxy. The image's URL is escaped and
// put after prefix, such as "https://img.example.com/fetch?url=".
func WithImageProxy(prefix string) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		proxy, err := netname.ParseURL(prefix)
		if err != nil {
			return err
		}
		if strings.Contains(prefix, "#") {
			return errors.New("the proxy's URL has a fragment")
		}
		config.ImageProxy = &proxy
		return nil
	}}
}

// WithEmphasisRepair makes [Markup.Filter] and streams add escapes that do not show, so that
// clients read emphasis as [Markup.Render] does: a single ~ strikes nothing, and ** works beside
// Chinese, Japanese and Korean punctuation. Without it, both are left as they were written.
func WithEmphasisRepair() MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		config.RepairEmphasis = true
		return nil
	}}
}

// highestMaxMarkupBytes keeps the limit on output, which is eight times as much, within 32 bits.
const highestMaxMarkupBytes = 1 << 27

// WithMaxMarkupBytes replaces the limit of 1 MiB on a text or a stream.
func WithMaxMarkupBytes(n int) MarkupOption {
	return MarkupOption{func(config *markdown.Config) error {
		return limit.Set(&config.MaxBytes, min(n, highestMaxMarkupBytes))
	}}
}
