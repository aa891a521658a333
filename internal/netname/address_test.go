package netname_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/netname"
)

// These addresses are only judged. Nothing connects to them.
func TestMayConnect(t *testing.T) {
	// 10.0.0.1 mapped, in NAT64, in 6to4, and in Teredo as the client and as the server.
	const embeddedPrivate = "::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::1 2001:0:808:808::f5ff:fffe 2001:0:a00:1::f7f7:f7f7"
	company := []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00::/8"), {}}

	tests := []struct {
		name    string
		addrs   string
		allowed []netip.Prefix
		want    bool
	}{
		{name: "this network", addrs: "0.0.0.0 0.1.2.3 ::"},
		{name: "loopback", addrs: "127.0.0.1 127.255.255.254 ::1 ::1%lo"},
		{name: "private", addrs: "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 fc00::1 fd00::1 fec0::1"},
		{name: "carrier-grade NAT", addrs: "100.64.0.0 100.127.255.255"},
		{name: "link-local", addrs: "169.254.1.1 fe80::1 fe80::1%eth0"},
		{name: "Azure's guest agent", addrs: "168.63.129.16"},
		{name: "protocol assignments", addrs: "192.0.0.8 192.88.99.1 2001:2::1 2001:10::1"},
		{name: "documentation", addrs: "192.0.2.1 198.51.100.1 203.0.113.1 2001:db8::1 3fff::1"},
		{name: "benchmarking", addrs: "198.18.0.0 198.19.255.255"},
		{name: "multicast and broadcast", addrs: "224.0.0.1 240.0.0.1 255.255.255.255 ff02::1"},
		{name: "outside global unicast", addrs: "100::1 5f00::1 64:ff9b:1::1 ::8.8.8.8 ::ffff:0:8.8.8.8"},
		{name: "private IPv4 within IPv6", addrs: embeddedPrivate},
		{name: "outside the allowed networks", addrs: "10.2.0.1 127.0.0.1 fc00::1", allowed: company},

		{
			name: "next to a reserved network",
			addrs: `1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0
				192.0.1.1 198.17.255.255 198.20.0.0 223.255.255.255 2001:200::1`,
			want: true,
		},
		{name: "public IPv6", addrs: "2606:4700::1 2a00::1", want: true},
		{name: "public IPv4 within IPv6", addrs: "::ffff:8.8.8.8 64:ff9b::8.8.8.8 2002:808:808::1 2001:0:808:808::f7f7:f7f7", want: true},
		{name: "in an allowed network", addrs: "10.1.2.3 fd00::1", allowed: company, want: true},
		{name: "allowed IPv4 within IPv6", addrs: embeddedPrivate, allowed: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}, want: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for addr := range strings.FieldsSeq(tt.addrs) {
				assert.Equal(t, tt.want, netname.MayConnect(netip.MustParseAddr(addr), tt.allowed), addr)
			}
		})
	}
}

func TestMayNotConnectToTheZeroAddress(t *testing.T) {
	assert.False(t, netname.MayConnect(netip.Addr{}, nil))
}
