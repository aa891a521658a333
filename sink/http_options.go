package sink

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"net/url"

	"github.com/sinksafe/sinksafe/internal/safehttp"
)

const (
	defaultMaxResponseBytes = 16 << 20
	// highestMaxResponseBytes leaves room to count one byte past the limit.
	highestMaxResponseBytes = 1 << 62
)

// An HTTPOption is an [Option] or a setting for [HTTP] alone.
type HTTPOption interface{ applyHTTP(*httpSettings) }

type httpSettings struct {
	core   *core
	config safehttp.Config
}

type httpOption func(*safehttp.Config)

func (o httpOption) applyHTTP(s *httpSettings) { o(&s.config) }
func (o Option) applyHTTP(s *httpSettings)     { o.apply(s.core) }

// WithMaxResponseBytes replaces the limit of 16 MiB on a response's body.
func WithMaxResponseBytes(n int64) HTTPOption {
	return httpOption(func(c *safehttp.Config) {
		setLimit(&c.MaxResponseBytes, min(n, highestMaxResponseBytes))
	})
}

// WithPrivateNetworks lets listed names resolve into these ranges, such as
// 10.20.0.0/16 for the company's own services. It opens nothing to AnyPublicHost.
func WithPrivateNetworks(networks ...netip.Prefix) HTTPOption {
	return httpOption(func(c *safehttp.Config) {
		c.PrivateNetworks = append(c.PrivateNetworks, networks...)
	})
}

// WithProxy sends every request through the operator's proxy, which may be on any
// address. The environment's proxy settings are never read.
//
// Each name is still resolved and judged here first. The proxy then resolves it
// again, so only the proxy can refuse an answer that has changed in between.
func WithProxy(proxy *url.URL) HTTPOption {
	return httpOption(func(c *safehttp.Config) {
		if proxy != nil {
			c.Proxy = new(*proxy)
		}
	})
}

// WithUnsafeProxyLookup leaves names to the proxy alone, for a network where only
// the proxy can resolve them. The proxy must then refuse private addresses. Without
// [WithProxy] it does nothing.
func WithUnsafeProxyLookup() HTTPOption {
	return httpOption(func(c *safehttp.Config) { c.ProxyResolves = true })
}

// WithTLSConfig sets the TLS settings, such as a private certificate authority.
func WithTLSConfig(config *tls.Config) HTTPOption {
	return httpOption(func(c *safehttp.Config) { c.TLS = config.Clone() })
}

// A Resolver looks up names, as a *net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// WithResolver replaces [net.DefaultResolver].
func WithResolver(r Resolver) HTTPOption {
	return httpOption(func(c *safehttp.Config) { c.Resolver = r })
}

// A Dialer makes connections, as a *net.Dialer does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// WithDialer replaces the dialer. It is given only the proxy's address, or an IP
// address that has passed the checks.
func WithDialer(d Dialer) HTTPOption {
	return httpOption(func(c *safehttp.Config) { c.Dialer = d })
}
