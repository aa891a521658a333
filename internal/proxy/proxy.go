// Package proxy is the only way out of a workspace's network namespace: an HTTP proxy that reaches
// the listed origins, under the rules of package safehttp for addresses.
//
// Start reading at [Start].
//
//	forward.go   plain HTTP, where it sees and checks each request
//	tunnel.go    HTTPS, where it sees only the host, the port and the name in the TLS handshake
//	refusals.go  telling the model what was refused
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/safehttp"
)

const (
	// maxConnections keeps programs from using up this process's descriptors. More wait their turn.
	maxConnections = 256

	maxHeaderBytes = 64 << 10
	connectTimeout = 30 * time.Second // for a dial, a request's header, or a TLS hello
	idleTimeout    = 10 * time.Second // between requests
)

// A Config says what a proxy may reach.
type Config struct {
	Origins         *netname.Origins
	PrivateNetworks []netip.Prefix // into which listed names may resolve
}

// Check returns an error for what a proxy could not enforce.
func (c Config) Check() error {
	if c.Origins == nil {
		return errors.New("the Hosts are zero")
	}
	for _, entry := range c.Origins.Entries() {
		if entry.Scheme == "https" && entry.Path != "/" {
			return fmt.Errorf("%s is listed with a path, which a proxy cannot see within TLS; list the whole site, or use sink.HTTP", entry.Origin())
		}
	}
	return nil
}

// A Proxy serves one workspace. A nil Proxy is that of a workspace with no network, and can be watched and closed.
type Proxy struct {
	origins *netname.Origins
	sender  *safehttp.Sender
	address string
	server  *http.Server

	closed  context.Context
	end     context.CancelFunc
	serving sync.WaitGroup

	mu      sync.Mutex
	watches map[*Watch]bool
}

// A ListenFunc listens on the workspace's own loopback.
type ListenFunc func(netip.AddrPort) (net.Listener, error)

var loopback = netip.MustParseAddr("127.0.0.1")

// Start starts a proxy, which the caller closes.
func Start(config Config, listen ListenFunc) (*Proxy, error) {
	p := &Proxy{origins: config.Origins, watches: map[*Watch]bool{}}
	p.closed, p.end = context.WithCancel(context.Background())
	p.sender = safehttp.NewSender(safehttp.Config{
		Timeout:         connectTimeout,
		Resolver:        net.DefaultResolver,
		Dialer:          new(net.Dialer),
		PrivateNetworks: config.PrivateNetworks,
	})
	p.server = &http.Server{
		Handler:           http.HandlerFunc(p.handle),
		BaseContext:       func(net.Listener) context.Context { return p.closed },
		ReadHeaderTimeout: connectTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          quiet,
	}
	if err := p.listen(listen); err != nil {
		p.Close()
		return nil, fmt.Errorf("the proxy cannot listen: %w", err)
	}
	return p, nil
}

// quiet keeps programs from writing to this process's log.
var quiet = log.New(io.Discard, "", 0)

func (p *Proxy) listen(listen ListenFunc) error {
	if err := p.standInForLoopback(listen); err != nil {
		return err
	}
	listener, err := listen(netip.AddrPortFrom(loopback, 0))
	if err != nil {
		return err
	}
	p.address = listener.Addr().String()
	p.serveHTTP(listener)
	return nil
}

// standInForLoopback listens inside at the address of each listed origin that is on the host's
// loopback. Programs do not ask a proxy for those, or they could not reach their own servers.
func (p *Proxy) standInForLoopback(listen ListenFunc) error {
	isTaken := map[netip.AddrPort]bool{}
	for _, entry := range p.origins.Entries() {
		addr := entry.Addr.Unmap()
		if entry.Name() == "localhost" {
			addr = loopback
		}
		address := netip.AddrPortFrom(addr, entry.Port)
		if !addr.IsLoopback() || isTaken[address] {
			continue
		}
		isTaken[address] = true
		listener, err := listen(address)
		if err != nil {
			return err
		}
		if entry.Scheme == "https" {
			p.serveTLS(listener, entry.Origin())
		} else {
			p.serveHTTP(listener)
		}
	}
	return nil
}

func (p *Proxy) serveHTTP(listener net.Listener) {
	p.serving.Go(func() { _ = p.server.Serve(netutil.LimitListener(listener, maxConnections)) })
}

func (p *Proxy) handle(w http.ResponseWriter, req *http.Request) {
	if req.Method == http.MethodConnect {
		p.connect(w, req)
		return
	}
	p.forward(w, req)
}

// Environment returns the variables by which programs find the proxy.
func (p *Proxy) Environment() []string {
	const ownLoopback = "localhost,127.0.0.1,::1,0.0.0.0"
	url := "http://" + p.address
	return []string{
		"http_proxy=" + url, "https_proxy=" + url, "no_proxy=" + ownLoopback,
		"HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, "NO_PROXY=" + ownLoopback,
		"NODE_USE_ENV_PROXY=1",
	}
}

// Close ends every connection.
func (p *Proxy) Close() {
	if p == nil {
		return
	}
	p.end()
	_ = p.server.Close()
	p.serving.Wait()
	p.sender.CloseIdleConnections()
}
