package netname

import "net/netip"

const ipv4Bytes = 4

// reservedNetworks follows IANA's special-purpose registries. For IPv6 it lists only what
// lies within global unicast, since nothing outside that is public.
var reservedNetworks = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),        // "this network"
	netip.MustParsePrefix("10.0.0.0/8"),       // private
	netip.MustParsePrefix("100.64.0.0/10"),    // carrier-grade NAT
	netip.MustParsePrefix("127.0.0.0/8"),      // loopback
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's guest agent; public to IANA
	netip.MustParsePrefix("169.254.0.0/16"),   // link-local, with the clouds' metadata services
	netip.MustParsePrefix("172.16.0.0/12"),    // private
	netip.MustParsePrefix("192.0.0.0/24"),     // IETF protocol assignments
	netip.MustParsePrefix("192.0.2.0/24"),     // documentation
	netip.MustParsePrefix("192.88.99.0/24"),   // 6to4 relays
	netip.MustParsePrefix("192.168.0.0/16"),   // private
	netip.MustParsePrefix("198.18.0.0/15"),    // benchmarking
	netip.MustParsePrefix("198.51.100.0/24"),  // documentation
	netip.MustParsePrefix("203.0.113.0/24"),   // documentation
	netip.MustParsePrefix("224.0.0.0/4"),      // multicast
	netip.MustParsePrefix("240.0.0.0/4"),      // reserved, and broadcast
	netip.MustParsePrefix("2001::/23"),        // IETF protocol assignments
	netip.MustParsePrefix("2001:db8::/32"),    // documentation
	netip.MustParsePrefix("3fff::/20"),        // documentation
}

var globalUnicast = netip.MustParsePrefix("2000::/3")

// An ipv4Embedding is an IPv6 network whose addresses each hold an IPv4 address.
type ipv4Embedding struct {
	network  netip.Prefix
	offset   int  // of the IPv4 address, in bytes
	inverted bool // its bits are stored inverted
}

var (
	ipv4Compatible = ipv4Embedding{network: netip.MustParsePrefix("::/96"), offset: 12}
	nat64          = ipv4Embedding{network: netip.MustParsePrefix("64:ff9b::/96"), offset: 12}
	sixToFour      = ipv4Embedding{network: netip.MustParsePrefix("2002::/16"), offset: 2}

	teredo       = netip.MustParsePrefix("2001::/32")
	teredoServer = ipv4Embedding{network: teredo, offset: 4}
	teredoClient = ipv4Embedding{network: teredo, offset: 12, inverted: true}
)

// extract returns the IPv4 address within addr.
func (e ipv4Embedding) extract(addr netip.Addr) netip.Addr {
	all := addr.As16()
	octets := [ipv4Bytes]byte(all[e.offset:])
	if e.inverted {
		for i := range octets {
			octets[i] = ^octets[i]
		}
	}
	return netip.AddrFrom4(octets)
}

// MayConnect reports whether addr is public or in one of the allowed private networks. An
// IPv6 address that is routed to an IPv4 address is judged as that address.
func MayConnect(addr netip.Addr, allowed []netip.Prefix) bool {
	addr = addr.WithZone("").Unmap()
	switch {
	case nat64.network.Contains(addr):
		return MayConnect(nat64.extract(addr), allowed)
	case sixToFour.network.Contains(addr):
		return MayConnect(sixToFour.extract(addr), allowed)
	case teredo.Contains(addr):
		server := teredoServer.extract(addr)
		client := teredoClient.extract(addr)
		return MayConnect(server, allowed) && MayConnect(client, allowed)
	}
	return isPublic(addr) || isInAny(allowed, addr)
}

func isPublic(addr netip.Addr) bool {
	isRoutable := addr.Is4() || globalUnicast.Contains(addr)
	return isRoutable && !isInAny(reservedNetworks, addr)
}

func isInAny(networks []netip.Prefix, addr netip.Addr) bool {
	for _, network := range networks {
		if network.Contains(addr) {
			return true
		}
	}
	return false
}
