package settings

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// HTTP says how the gateway serves streamable HTTP.
type HTTP struct {
	Listener Listener
	Hosts    []string // the names, in lower case, that a Host header may have besides loopback's
	Origins  []string // in lower case, as a browser sends them
	Tokens   []Token
}

// A Listener is the part of [HTTP] that only a restart changes.
type Listener struct {
	Address     string
	Certificate string // the path of a PEM file, or "" for plain HTTP
	Key         string
}

const defaultAddress = "127.0.0.1:8642"

func (r *reader) http(written *data.Value) *HTTP {
	if written == nil {
		return nil
	}
	r.Object(written, "tokens! listen hosts origins tls unsafe_plaintext")
	h := &HTTP{
		Listener: Listener{Address: r.address(written.Get("listen"))},
		Hosts:    r.hostNames(written.Get("hosts")),
		Origins:  r.origins(written.Get("origins")),
		Tokens:   r.tokens(written.Get("tokens")),
	}
	if tls := written.Get("tls"); tls != nil {
		r.Object(tls, "certificate! key!")
		h.Listener.Certificate = r.privatePath(tls.Get("certificate"))
		h.Listener.Key = r.privatePath(tls.Get("key"))
	}

	allowsPlaintext := r.isTrue(written.Get("unsafe_plaintext"))
	host, _, _ := net.SplitHostPort(h.Listener.Address)
	at := cmp.Or(written.Get("listen"), written)
	switch {
	case IsLoopback(host):
	case h.Hosts == nil:
		r.Fail(at, "other machines can reach this address, so list under hosts the names that they use for it")
	case h.Listener.Key == "" && !allowsPlaintext:
		r.Fail(at, "tokens would cross the network in the clear; give tls, or unsafe_plaintext: true behind a proxy that has it")
	}
	return h
}

// IsLoopback reports whether a host, with no port, can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// address takes a host and a port. A port alone is on loopback.
func (r *reader) address(v *data.Value) string {
	if v == nil {
		return defaultAddress
	}
	host, port, err := net.SplitHostPort(r.text(v))
	if err != nil {
		port = v.Text
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		r.Fail(v, "listen must be a port, or an address such as %s", defaultAddress)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
}

func (r *reader) hostNames(list *data.Value) []string {
	var names []string
	for _, name := range r.Values(list) {
		_, err := netip.ParseAddr(name)
		if isAddress := err == nil; !isAddress && strings.ContainsAny(name, ":/* ") {
			r.Fail(list, "a host is a name such as mcp.shop.example, with no scheme, port or wildcard")
		}
		names = append(names, strings.ToLower(name))
	}
	return names
}

func (r *reader) origins(list *data.Value) []string {
	var origins []string
	for _, written := range r.Values(list) {
		origin := strings.ToLower(strings.TrimSuffix(written, "/"))
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || strings.Contains(origin, "*") || origin != parsed.Scheme+"://"+parsed.Host {
			r.Fail(list, "an origin is a scheme and a host, such as https://chat.shop.example")
		}
		origins = append(origins, origin)
	}
	return origins
}
