package sink

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// network decides where connections go.
type network struct {
	resolver     Resolver
	dialer       Dialer
	private      []netip.Prefix
	proxy        *url.URL
	proxyLooksUp bool
	tls          *tls.Config
}

func defaultNetwork() network { return network{resolver: net.DefaultResolver, dialer: new(net.Dialer)} }

// transport returns a pool for listed origins, or for those of AnyPublicHost.
func (n *network) transport(listed bool, timeout time.Duration) *http.Transport {
	return &http.Transport{
		// A dial outlives the request that began it, so it needs its own deadline.
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			if n.proxy != nil {
				return n.dialer.DialContext(ctx, "tcp", address)
			}
			return n.dial(ctx, address, listed)
		},
		Proxy: func(req *http.Request) (*url.URL, error) {
			if n.proxy == nil || n.proxyLooksUp {
				return n.proxy, nil
			}
			_, err := n.resolve(req.Context(), req.URL.Hostname(), listed)
			return n.proxy, err
		},
		TLSClientConfig:        n.tls.Clone(),
		TLSHandshakeTimeout:    timeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           100,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// resolve returns a host's addresses if every one of them may be reached.
func (n *network) resolve(ctx context.Context, host string, listed bool) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil { // Hosts.Check has judged it
		return []netip.Addr{literal}, nil
	}
	addrs, err := n.resolver.LookupNetIP(ctx, "ip", host)
	if err == nil && len(addrs) == 0 {
		err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	if err != nil {
		return nil, failedAt(errLookup, host, err)
	}
	var private []netip.Prefix
	if listed {
		private = n.private
	}
	for _, addr := range addrs {
		if !netname.MayConnect(addr, private) {
			r := refuse.New(sinksafe.CodeAddressDenied, "%s leads to a private or reserved address", refuse.Quote(host))
			r.Detail = fmt.Sprintf("it resolves to %v; for a listed name, sink.WithPrivateNetworks can open that range", addr)
			return nil, r
		}
	}
	return addrs, nil
}

// dial connects to the very addresses that it judged, so a second lookup cannot
// change the answer. It tries them in order, and gives all but the last a short time.
func (n *network) dial(ctx context.Context, address string, listed bool) (net.Conn, error) {
	const patience = 3 * time.Second
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := n.resolve(ctx, host, listed)
	if err != nil {
		return nil, err
	}
	for i, addr := range addrs {
		attempt, cancel := ctx, func() {}
		if i < len(addrs)-1 {
			attempt, cancel = context.WithTimeout(ctx, patience)
		}
		var conn net.Conn
		conn, err = n.dialer.DialContext(attempt, "tcp", net.JoinHostPort(addr.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, failedAt(errConnect, host, err)
}
