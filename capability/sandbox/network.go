package sandbox

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/proxy"
)

// WithNetwork lets the workspace's programs reach hosts, and nothing else, through a proxy that they
// find in http_proxy and https_proxy. As in sink.HTTP, a name that resolves to a private or reserved
// address is refused, while an origin listed as an IP literal means that address.
//
// Every method is allowed, so a program can send the whole copy to any listed host. The proxy does
// not open TLS. It holds a connection to the listed host, port and TLS name, but cannot see a
// path, so NewWorkspace fails for an https origin that has one. It also fails where namespaces
// cannot be had.
func WithNetwork(hosts allowlist.Hosts) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error {
		if s.network.Origins != nil {
			return errors.New("WithNetwork is given twice; list all the origins in one Hosts")
		}
		s.network.Origins = access.Read(hosts)
		if err := s.network.Check(); err != nil {
			return fmt.Errorf("WithNetwork: %w", err)
		}
		return nil
	}}
}

// WithPrivateNetworks lets the names that [WithNetwork] lists resolve into these ranges, such as
// 10.20.0.0/16 for the company's package mirror. It opens nothing to AnyPublicHost.
func WithPrivateNetworks(networks ...netip.Prefix) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error {
		s.network.PrivateNetworks = append(s.network.PrivateNetworks, networks...)
		return nil
	}}
}

// proxyConfig returns nil without WithNetwork.
func (s *workspaceSettings) proxyConfig() *proxy.Config {
	if s.network.Origins == nil {
		return nil
	}
	return &s.network
}
