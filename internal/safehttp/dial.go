package safehttp

import (
	"context"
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

// fallbackTimeout is how long an address has to answer, if there is another to try.
const fallbackTimeout = 3 * time.Second

// A connector makes a transport's connections.
type connector struct{ Config }

func newTransport(config Config) *http.Transport {
	c := &connector{config}
	return &http.Transport{
		DialContext:            c.dial,
		Proxy:                  c.proxyFor,
		TLSClientConfig:        config.TLS.Clone(),
		TLSHandshakeTimeout:    config.Timeout,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           100,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
	}
}

// proxyFor returns the proxy, or nil if there is none. With a proxy, dial never sees the
// request's host, so its addresses are checked here.
func (c *connector) proxyFor(req *http.Request) (*url.URL, error) {
	if c.Proxy == nil || c.ProxyResolves {
		return c.Proxy, nil
	}
	if _, err := c.resolve(req.Context(), req.URL.Hostname()); err != nil {
		return nil, err
	}
	return c.Proxy, nil
}

// dial connects to the very addresses that it has checked, so that DNS rebinding cannot change
// the answer in between.
func (c *connector) dial(ctx context.Context, _, address string) (net.Conn, error) {
	// A dial outlives the request that began it, so it needs its own deadline.
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	if c.Proxy != nil { // the address is the proxy's, which the operator chose
		return c.Dialer.DialContext(ctx, "tcp", address)
	}

	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := c.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	conn, err := c.dialInOrder(ctx, addrs, port)
	if err != nil {
		return nil, failedAt(errConnect, host, err)
	}
	return conn, nil
}

// resolve returns a host's addresses, of which there is at least one, if all may be reached.
func (c *connector) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil { // the policy has checked it
		return []netip.Addr{literal}, nil
	}
	addrs, err := c.Resolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, failedAt(errLookup, host, err)
	}
	if len(addrs) == 0 {
		notFound := &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
		return nil, failedAt(errLookup, host, notFound)
	}
	for _, addr := range addrs {
		if !netname.MayConnect(addr, c.PrivateNetworks) {
			refusal := refuse.New(sinksafe.CodeAddressDenied, "%s leads to a private or reserved address", refuse.Quote(host))
			refusal.Detail = fmt.Sprintf("it resolves to %v; for a listed name, sink.WithPrivateNetworks can open that range", addr)
			return nil, refusal
		}
	}
	return addrs, nil
}

// dialInOrder returns the first connection that succeeds, or the error of the last address.
func (c *connector) dialInOrder(ctx context.Context, addrs []netip.Addr, port string) (net.Conn, error) {
	last := len(addrs) - 1
	for _, addr := range addrs[:last] {
		attempt, cancel := context.WithTimeout(ctx, fallbackTimeout)
		conn, err := c.dialAddr(attempt, addr, port)
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return c.dialAddr(ctx, addrs[last], port)
}

func (c *connector) dialAddr(ctx context.Context, addr netip.Addr, port string) (net.Conn, error) {
	address := net.JoinHostPort(addr.Unmap().String(), port)
	return c.Dialer.DialContext(ctx, "tcp", address)
}
