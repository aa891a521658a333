// Package weburl parses http and https URLs into a form that every client reads
// the same way. What it accepts has the host that a browser would read; where a
// browser would have to repair the text first, it refuses.
package weburl

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// MaxBytes is the limit on the length of a URL.
const MaxBytes = 16 << 10

// A URL is in canonical form: ASCII only, with no dot segments.
type URL struct {
	Scheme string
	Host   string     // as a browser prints it, with any brackets or final dot
	Addr   netip.Addr // valid if Host is an IP literal
	Port   uint16     // never zero
	Path   string     // escaped; starts with a slash
	Suffix string     // the escaped query and fragment, each with its delimiter
}

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

func invalid(reason string) error {
	return refuse.New(sinksafe.CodeInvalidURL, "the URL %s", reason)
}

// Parse parses an absolute URL. Its errors are rejections, and quote none of raw.
func Parse(raw string) (URL, error) {
	written, err := ParseWritten(raw)
	return written.URL, err
}

// ParseWritten is like [Parse], and keeps the spelling.
func ParseWritten(raw string) (u Written, err error) {
	if len(raw) > MaxBytes {
		return u, refuse.TooLarge("the URL", MaxBytes)
	}
	if !utf8.ValidString(raw) || strings.ContainsFunc(raw, unicode.IsControl) || raw != strings.TrimSpace(raw) {
		return u, invalid("has a control character, invalid UTF-8, or space around it")
	}
	scheme, rest, ok := strings.Cut(raw, "://")
	u.Scheme = strings.ToLower(scheme)
	u.Port = defaultPorts[u.Scheme]
	if !ok || u.Port == 0 {
		return u, invalid("must start with https:// or http://")
	}
	rest, suffix := cutBefore(rest, "?#")
	authority, path := cutBefore(rest, "/")
	switch {
	case strings.Contains(rest, `\`):
		return u, invalid("has a backslash; use /")
	case strings.Contains(authority, "@"):
		return u, invalid("must not hold a user name or password")
	}

	host := authority
	if i := strings.LastIndexAny(authority, ":]"); i >= 0 && authority[i] == ':' {
		host = authority[:i]
		if digits := authority[i+1:]; digits != "" {
			port, err := strconv.ParseUint(digits, 10, 16)
			if err != nil || port == 0 {
				return u, invalid("has a port that is not from 1 to 65535")
			}
			u.Port = uint16(port)
		}
	}
	u.Host, u.Addr, ok = parseHost(host)
	if !ok {
		return u, invalid("has no valid host name or address")
	}

	u.rawHost, u.rawPath = host, path
	u.Path = removeDots(escape(path))
	query, fragment, hasFragment := strings.Cut(suffix, "#")
	u.Suffix = escape(query)
	if hasFragment {
		u.Suffix += "#" + escape(fragment)
	}
	return u, nil
}

func cutBefore(s, chars string) (before, from string) {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// HasDefaultPort reports whether the port is the scheme's own.
func (u URL) HasDefaultPort() bool { return u.Port == defaultPorts[u.Scheme] }

// Origin returns the scheme, the host, and the port unless it is the default.
func (u URL) Origin() string {
	if u.HasDefaultPort() {
		return u.Scheme + "://" + u.Host
	}
	return u.Scheme + "://" + u.Host + ":" + strconv.Itoa(int(u.Port))
}

// Name returns the host in the one spelling to compare.
func (u URL) Name() string {
	if u.Addr.Is4In6() {
		return u.Addr.Unmap().String()
	}
	return strings.TrimSuffix(u.Host, ".")
}

// SameOrigin reports whether u and v have the same scheme, host and port.
func (u URL) SameOrigin(v URL) bool {
	return u.Scheme == v.Scheme && u.Port == v.Port && u.Name() == v.Name()
}

func (u URL) String() string { return u.Origin() + u.Path + u.Suffix }
