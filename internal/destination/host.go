package destination

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/mention"
)

var (
	domainSyntax = regexp.MustCompile(`\A[a-z\d-]+(?:\.[a-z\d-]+)+\z`)
	// hostPath matches the path of a value that is a host, even if it has no scheme.
	hostPath = regexp.MustCompile(`(?:host|hostname|domain|server|url|uri|link|endpoint|webhook)s?(?:\[\])*\z`)
)

// ParseDomain returns a domain in lower case and without a leading @, and reports whether it is one.
func ParseDomain(written string) (string, bool) {
	domain := strings.TrimPrefix(strings.TrimSpace(written), "@")
	domain = strings.ToLower(domain)
	return domain, domainSyntax.MatchString(domain)
}

// IsOutside reports whether d is a mailbox or a URL whose host is in none of the domains. A
// malformed host is outside.
func (d Destination) IsOutside(domains []string) bool {
	host, hasHost := d.host()
	if !hasHost {
		return false
	}
	if !domainSyntax.MatchString(host) {
		return true
	}
	for _, domain := range domains {
		if host == domain || strings.HasSuffix(host, "."+domain) {
			return false
		}
	}
	return true
}

// host returns the host of a mailbox or a URL, which is empty if it is malformed.
func (d Destination) host() (host string, hasHost bool) {
	switch {
	case strings.Contains(d.Value, "://"):
		return hostOfURL(d.Value), true
	case mention.StartsWithHost(d.Value):
		return hostOfURL("https://" + d.Value), true
	case strings.LastIndex(d.Value, "@") > 0:
		return hostOfMailbox(d.Value), true
	case strings.HasPrefix(d.Value, "www."), hostPath.MatchString(strings.ToLower(d.Path)):
		return hostOfURL("https://" + d.Value), true
	}
	return "", false
}

func hostOfMailbox(mailbox string) string {
	_, host, _ := strings.Cut(mailbox, "@")
	if strings.Contains(host, "@") {
		return ""
	}
	return mention.Lower(host)
}

func hostOfURL(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	host := mention.Lower(parsed.Hostname())
	return strings.TrimSuffix(host, ".")
}
