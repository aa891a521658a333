// Package safehttp is the engine of sink.HTTP. It sends requests for URLs that a policy has
// accepted, and prevents the SSRF that a URL's text does not show: by a name that resolves to a
// private address, by DNS rebinding, and by a redirect.
//
// Start at [Sender.Send], which makes one round trip. dial.go decides which addresses it may
// connect to, and body.go limits the response. [CheckRequest] checks each request of an
// http.Client, and so each hop of a redirect.
package safehttp

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/ctxerr"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Config holds the options of a [Sender].
type Config struct {
	Timeout          time.Duration // for a request, its redirects and its response's body
	MaxResponseBytes int64

	Resolver interface {
		LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	}
	Dialer interface {
		DialContext(ctx context.Context, network, address string) (net.Conn, error)
	}
	PrivateNetworks []netip.Prefix // into which listed names may resolve
	Proxy           *url.URL       // nil for none
	ProxyResolves   bool           // names are left to the proxy, and not checked here
	TLS             *tls.Config
}

// A Sender sends requests. It is safe for concurrent use.
type Sender struct {
	timeout          time.Duration
	maxResponseBytes int64
	// There are two pools of connections, so that a request that only AnyPublicHost allows
	// never reuses a connection to a private address.
	listed *http.Transport
	public *http.Transport
}

// NewSender returns the sender for a config.
func NewSender(config Config) *Sender {
	publicOnly := config
	publicOnly.PrivateNetworks = nil
	return &Sender{
		timeout:          config.Timeout,
		maxResponseBytes: config.MaxResponseBytes,
		listed:           newTransport(config),
		public:           newTransport(publicOnly),
	}
}

// A Permission is the authority under which a response is read. It can end midway.
type Permission interface {
	// Check returns an error once the permission has ended.
	Check() error
	// Report is told why the rest of a body was refused.
	Report(ctx context.Context, refusal error)
}

// Send makes one round trip, and follows no redirect. The URL of req must be that of target.
// Send may change req's header.
func (s *Sender) Send(req *http.Request, target netname.Target, permission Permission) (*http.Response, error) {
	removeAcceptEncoding(req.Header)
	ctx, cancel := context.WithDeadline(req.Context(), s.deadlineFor(req))
	req = req.WithContext(ctx)
	if isStream(req) {
		req.Body = closeWhenDone(ctx, req.Body)
	}

	resp, err := s.transportFor(target).RoundTrip(req)
	if err != nil {
		err = withoutAddresses(err)
		err = ctxerr.Wrap(ctx, err) // before cancel, which would look like the cause
		cancel()
		return nil, explainFailure(err)
	}
	if err := s.checkResponse(req, resp); err != nil {
		_ = resp.Body.Close()
		cancel()
		return nil, err
	}
	resp.Body = &limitedBody{
		body:       resp.Body,
		limit:      s.maxResponseBytes,
		permission: permission,
		ctx:        ctx,
		cancel:     cancel,
	}
	return resp, nil
}

// Transport returns what sends requests for target under the rules for addresses alone, with no
// limit on time or size.
func (s *Sender) Transport(target netname.Target) http.RoundTripper { return s.transportFor(target) }

// Dial connects to target's host and port, under the rules for addresses.
func (s *Sender) Dial(ctx context.Context, target netname.Target) (net.Conn, error) {
	host := strings.Trim(target.Host, "[]")
	address := net.JoinHostPort(host, strconv.Itoa(int(target.Port)))
	return s.transportFor(target).DialContext(ctx, "tcp", address)
}

// CloseIdleConnections closes the connections that are kept for reuse.
func (s *Sender) CloseIdleConnections() {
	s.listed.CloseIdleConnections()
	s.public.CloseIdleConnections()
}

// removeAcceptEncoding leaves decompression to the transport, so that the limit counts what
// comes out of it. Otherwise the caller could inflate a small body past the limit.
func removeAcceptEncoding(header http.Header) {
	for name := range header {
		if strings.EqualFold(name, "Accept-Encoding") {
			delete(header, name)
		}
	}
}

// deadlineFor gives a redirect the time that the last hop has left.
func (s *Sender) deadlineFor(req *http.Request) time.Time {
	if !isRedirect(req) {
		return time.Now().Add(s.timeout)
	}
	deadline, _ := previousHop(req).Context().Deadline()
	return deadline
}

func (s *Sender) transportFor(target netname.Target) *http.Transport {
	if target.Listed {
		return s.listed
	}
	return s.public
}

// checkResponse refuses a response by its header.
func (s *Sender) checkResponse(req *http.Request, resp *http.Response) error {
	if resp.StatusCode == http.StatusSwitchingProtocols { // its body is the bare connection, which no deadline covers
		return refuse.New(sinksafe.CodeUnsupported, "the server switched to another protocol; only plain HTTP is available")
	}
	if resp.ContentLength > s.maxResponseBytes && req.Method != http.MethodHead {
		return responseTooLarge(s.maxResponseBytes)
	}
	return nil
}
