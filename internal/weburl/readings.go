package weburl

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// Written is a URL together with its own spelling. A program that is given the text, and not
// the canonical form, may read it otherwise than a browser does.
type Written struct {
	URL
	rawHost, rawPath string
}

var leadingZeros = regexp.MustCompile(`(\A|\.)0+([0-9])`)

// transitional has the settings of IDNA 2003, which Python and Java apply: ß is ss.
var transitional = idna.New(idna.MapForLookup(), idna.Transitional(true), idna.StrictDomainName(false), idna.CheckHyphens(false))

// decimalReading returns the host for a client to which 010 is ten and not eight.
func (w Written) decimalReading() string {
	if !w.Addr.Is4() {
		return w.Name()
	}
	name, _, _ := parseHost(leadingZeros.ReplaceAllString(w.rawHost, "$1$2"))
	return name
}

// HasAmbiguousAddress reports whether clients differ on the address that the host spells.
func (w Written) HasAmbiguousAddress() bool { return w.decimalReading() != w.Name() }

// Names returns the hosts, as [URL.Name] spells them, to which some client or network could take w.
func (w Written) Names() []string {
	names := []string{w.Name(), w.decimalReading()}
	if !isASCII(w.rawHost) {
		older, _ := transitional.ToASCII(w.rawHost)
		names = append(names, strings.TrimSuffix(older, "."))
	}
	for _, carrier := range carriers {
		if carrier.network.Contains(w.Addr) {
			bytes := w.Addr.As16()
			names = append(names, netip.AddrFrom4([4]byte(bytes[carrier.offset:])).String())
		}
	}
	return names
}

// carriers are the IPv6 networks whose addresses hold an IPv4 one.
var carriers = []struct {
	network netip.Prefix
	offset  int
}{
	{netip.MustParsePrefix("::/96"), 12},
	{netip.MustParsePrefix("64:ff9b::/96"), 12},
	{netip.MustParsePrefix("2002::/16"), 2},
}

// IsLocalhost reports whether the host is one of the names that a machine has for itself.
func (u URL) IsLocalhost() bool {
	addr := u.Addr.Unmap()
	return addr.IsLoopback() || addr.IsUnspecified() || strings.HasSuffix("."+u.Name(), ".localhost")
}

// IsBelow reports whether every server finds the path at or below a prefix of decoded segments.
func (w Written) IsBelow(prefix []string) bool {
	if len(prefix) == 0 {
		return true
	}
	segments := strings.Split(strings.TrimPrefix(w.rawPath, "/"), "/")
	if len(segments) < len(prefix) {
		return false
	}
	// Some servers route a path as it is written.
	if !slices.EqualFunc(segments[:len(prefix)], prefix, func(segment, want string) bool { return Unescape(segment) == want }) {
		return false
	}
	if !strings.ContainsAny(w.rawPath, "%;") && !strings.Contains(w.rawPath, "..") && isASCII(w.rawPath) {
		return true
	}
	depth := 0
	for _, segment := range segments[len(prefix):] {
		switch Unescape(segment) {
		case "..":
			depth--
		default:
			loose, ok := readLoosely(segment)
			if !ok || loose.climbs {
				return false
			}
			if len(loose.segments) > 0 && !loose.hasOpenParameter { // some servers drop any other
				depth++
			}
		}
		if depth < 0 {
			return false
		}
	}
	return true
}

// MayBeBelow reports whether some server could find the path at or below a prefix of decoded segments.
func (w Written) MayBeBelow(prefix []string) bool {
	if len(prefix) == 0 {
		return true
	}
	path, ok := readLoosely(w.rawPath)
	if !ok {
		return true
	}
	wanted, _ := readLoosely(strings.Join(prefix, "/"))
	if !path.climbs && !path.hasOpenParameter {
		return len(path.segments) >= len(wanted.segments) && slices.Equal(path.segments[:len(wanted.segments)], wanted.segments)
	}
	// Servers differ on which segments go, but none adds one or changes their order.
	missing := wanted.segments
	for _, segment := range path.segments {
		if len(missing) > 0 && segment == missing[0] {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}
