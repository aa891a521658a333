package weburl

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// browser has the settings of the URL Standard's "domain to ASCII".
var browser = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false),
	idna.StrictDomainName(false), idna.CheckHyphens(false))

func parseHost(host string) (canonical string, addr netip.Addr, ok bool) {
	if inner, found := strings.CutPrefix(host, "["); found {
		return parseIPv6(inner)
	}
	// A name is at most 253 bytes, and Punycode takes quadratic time.
	if utf8.RuneCountInString(host) > 254 {
		return "", addr, false
	}
	// Browsers have read the capital sharp s as ß since Unicode 15.1; older
	// tables give "ss", which is another host.
	name := strings.ToLower(host)
	if !isASCII(host) || strings.Contains(name, "xn--") { // any other name maps to its lower case
		var err error
		if name, err = browser.ToASCII(strings.ReplaceAll(host, "ẞ", "ß")); err != nil || len(name) > 254 || isASCII(host) && !strings.EqualFold(name, host) {
			return "", addr, false
		}
	}
	labels := strings.Split(strings.TrimSuffix(name, "."), ".")
	for _, label := range labels {
		if label == "" || len(label) > 63 || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return "", addr, false
		}
	}
	if !isNumber(labels[len(labels)-1]) {
		return name, addr, true
	}
	addr, ok = parseIPv4(labels)
	return addr.String(), addr, ok
}

func isASCII(s string) bool { return utf8.RuneCountInString(s) == len(s) }

func isNumber(label string) bool {
	if hex, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(hex, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// parseIPv4 takes one to four decimal, octal or hexadecimal parts, of which the
// last fills all the bytes that remain: 127.1 and 0x7f000001 are 127.0.0.1.
func parseIPv4(parts []string) (netip.Addr, bool) {
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var sum uint64
	for i, part := range parts {
		base, bits := 10, 8
		if hex, ok := strings.CutPrefix(part, "0x"); ok {
			part, base = "0"+hex, 16
		} else if part[0] == '0' {
			base = 8
		}
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		sum = sum<<bits | n
	}
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint64(nil, sum)[4:])), true
}

// parseIPv6 takes what follows the opening bracket.
func parseIPv6(s string) (string, netip.Addr, bool) {
	s, closed := strings.CutSuffix(s, "]")
	addr, err := netip.ParseAddr(s)
	if !closed || err != nil || !addr.Is6() || addr.Zone() != "" {
		return "", netip.Addr{}, false
	}
	if b := addr.As16(); addr.Is4In6() { // browsers never print the dotted form
		return fmt.Sprintf("[::ffff:%x:%x]", binary.BigEndian.Uint16(b[12:]), binary.BigEndian.Uint16(b[14:])), addr, true
	}
	return "[" + addr.String() + "]", addr, true
}
