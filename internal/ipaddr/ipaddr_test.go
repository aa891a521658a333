package ipaddr_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/ipaddr"
)

func check(t *testing.T, want bool, addrs string, named ...netip.Prefix) {
	t.Helper()
	for a := range strings.FieldsSeq(addrs) {
		assert.Equal(t, want, ipaddr.Allowed(netip.MustParseAddr(a), named), a)
	}
}

func TestReserved(t *testing.T) {
	check(t, false, `
		0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.254 169.254.1.1 168.63.129.16
		172.16.0.0 172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.0 198.19.255.255
		198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
		:: ::1 ::1%lo fe80::1 fe80::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 100::1 5f00::1 64:ff9b:1::1
		2001:db8::1 2001:2::1 2001:10::1 3fff::1 ::8.8.8.8 ::ffff:0:8.8.8.8`)
	assert.False(t, ipaddr.Allowed(netip.Addr{}, nil))
}

func TestPublic(t *testing.T) {
	check(t, true, `
		1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.0.1.1
		198.17.255.255 198.20.0.0 223.255.255.255 2001:200::1 2606:4700::1 2a00::1`)
}

func TestIPv4InsideIPv6(t *testing.T) {
	// Mapped, NAT64, 6to4, then Teredo with the address as its client and as its server.
	const private = `::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::1 2001:0:808:808::f5ff:fffe 2001:0:a00:1::f7f7:f7f7`
	check(t, false, private)
	check(t, true, private, netip.MustParsePrefix("10.0.0.0/24"))
	check(t, true, `::ffff:8.8.8.8 64:ff9b::8.8.8.8 2002:808:808::1 2001:0:808:808::f7f7:f7f7`)
}

func TestNamedNetworksOpenNothingElse(t *testing.T) {
	named := []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00::/8"), {}}
	check(t, true, "10.1.2.3 fd00::1", named...)
	check(t, false, "10.2.0.1 127.0.0.1 fc00::1", named...)
}
