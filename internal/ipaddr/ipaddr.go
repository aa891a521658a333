// Package ipaddr decides which IP addresses a request may reach.
package ipaddr

import (
	"net/netip"
	"slices"
	"strings"
)

// reserved follows IANA's special-purpose registries. For IPv6 it lists only
// what lies within global unicast, since nothing outside that is public.
var reserved = prefixes(`
	0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12
	192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15
	198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
	2001::/23 2001:db8::/32 3fff::/20`)

var (
	globalUnicast = netip.MustParsePrefix("2000::/3")
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour     = netip.MustParsePrefix("2002::/16")
	teredo        = netip.MustParsePrefix("2001::/32")

	// Azure serves its guest agent on an address that is otherwise public.
	azureHost = netip.MustParseAddr("168.63.129.16")
)

func prefixes(list string) (ps []netip.Prefix) {
	for s := range strings.FieldsSeq(list) {
		ps = append(ps, netip.MustParsePrefix(s))
	}
	return ps
}

// Allowed reports whether a is public or in one of the named networks. An IPv4
// address carried inside an IPv6 one is judged as itself.
func Allowed(a netip.Addr, named []netip.Prefix) bool {
	a = a.WithZone("").Unmap()
	b := a.As16()
	v4 := func(b []byte) bool { return Allowed(netip.AddrFrom4([4]byte(b)), named) }
	switch {
	case nat64.Contains(a):
		return v4(b[12:])
	case sixToFour.Contains(a):
		return v4(b[2:])
	case teredo.Contains(a): // a server, and a client with its bits inverted
		return v4(b[4:]) && v4([]byte{^b[12], ^b[13], ^b[14], ^b[15]})
	}
	return within(named, a) || (a.Is4() || globalUnicast.Contains(a)) && !within(reserved, a) && a != azureHost
}

func within(networks []netip.Prefix, a netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(a) })
}
