package sink

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"net/url"
)

// An HTTPOption is an [Option] or a setting for [HTTP] alone.
type HTTPOption interface{ applyHTTP(*HTTP) }

type httpOption func(*HTTP)

func (o httpOption) applyHTTP(h *HTTP) { o(h) }
func (o Option) applyHTTP(h *HTTP)     { o.apply(h.core) }

// WithMaxResponseBytes replaces the limit of 16 MiB on a response's body.
func WithMaxResponseBytes(n int64) HTTPOption {
	return httpOption(func(h *HTTP) { setLimit(&h.maxBytes, min(n, 1<<62)) })
}

// WithPrivateNetworks lets listed names resolve into these ranges, such as
// 10.20.0.0/16 for the company's own services. It opens nothing to AnyPublicHost.
func WithPrivateNetworks(networks ...netip.Prefix) HTTPOption {
	return httpOption(func(h *HTTP) { h.network.private = append(h.network.private, networks...) })
}

// WithProxy sends every request through the operator's proxy, which may be on any
// address. The environment's proxy settings are never read.
//
// Each name is still resolved and judged here first. The proxy then resolves it
// again, so only the proxy can refuse an answer that has changed in between.
func WithProxy(proxy *url.URL) HTTPOption {
	return httpOption(func(h *HTTP) {
		if proxy != nil {
			h.network.proxy = new(*proxy)
		}
	})
}

// WithUnsafeProxyLookup leaves names to the proxy alone, for a network where only
// the proxy can resolve them. The proxy must then refuse private addresses. Without
// [WithProxy] it does nothing.
func WithUnsafeProxyLookup() HTTPOption {
	return httpOption(func(h *HTTP) { h.network.proxyLooksUp = true })
}

// WithTLSConfig sets the TLS settings, such as a private certificate authority.
func WithTLSConfig(config *tls.Config) HTTPOption {
	return httpOption(func(h *HTTP) { h.network.tls = config.Clone() })
}

// A Resolver looks up names, as a *net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// WithResolver replaces [net.DefaultResolver].
func WithResolver(r Resolver) HTTPOption { return httpOption(func(h *HTTP) { h.network.resolver = r }) }

// A Dialer makes connections, as a *net.Dialer does.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// WithDialer replaces the dialer. It is given only the proxy's address, or an IP
// address that has passed the checks.
func WithDialer(d Dialer) HTTPOption { return httpOption(func(h *HTTP) { h.network.dialer = d }) }
