package sink_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// waysToRequest has each entry point of the sink, as a request that reads the whole body.
var waysToRequest = map[string]func(ctx context.Context, web *sink.HTTP, base string) error{
	"Get": func(ctx context.Context, web *sink.HTTP, base string) error {
		hosts := allowlist.MustHosts(base)
		return errOf(body(web.Get(ctx, capability.New(web.AllowGet(hosts)), must.Get(hosts.Check(base)))))
	},
	"Do": func(ctx context.Context, web *sink.HTTP, base string) error {
		endpoint := param.MustEndpoint("POST", "/", param.WithBaseURL(base))
		return errOf(body(web.Do(ctx, capability.New(web.AllowDo(endpoint)), must.Get(endpoint.Bind()))))
	},
	"Client": func(ctx context.Context, web *sink.HTTP, base string) error {
		hosts := allowlist.MustHosts(base)
		client := web.Client(capability.New(web.AllowGet(hosts)), hosts)
		return errOf(body(client.Do(must.Get(http.NewRequestWithContext(ctx, http.MethodGet, base, nil)))))
	},
}

// hangingUp returns a server that writes the reply and closes the connection.
func hangingUp(t *testing.T, reply string, reset bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		if reset {
			_ = conn.(*net.TCPConn).SetLinger(0)
		}
		fmt.Fprint(conn, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestANetworkFailureIsNoCancellation(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()

	for _, c := range []struct {
		name, base string
		cause      any
	}{
		{"a hang-up", hangingUp(t, "", false), new(error)},
		{"a reset", hangingUp(t, "", true), new(*net.OpError)},
		{"a reply that is not HTTP", hangingUp(t, "220 ready\r\n\r\n", false), new(error)},
		{"a body that is cut short", hangingUp(t, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc", false), new(error)},
		{"an unknown authority", untrusted.URL, new(*tls.CertificateVerificationError)},
	} {
		for way, request := range waysToRequest {
			t.Run(c.name+" in "+way, func(t *testing.T) {
				err := request(t.Context(), sink.NewHTTP(), c.base)
				require.ErrorAs(t, err, c.cause)
				assert.NotErrorIs(t, err, context.Canceled)
				assert.NotErrorIs(t, err, context.DeadlineExceeded)
				assert.Empty(t, sinksafe.Code(err))
			})
		}
	}
}

func TestAStoppedRequestMatchesItsContext(t *testing.T) {
	for way, request := range waysToRequest {
		t.Run(way, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				cancel()
				<-r.Context().Done()
			}))
			defer server.Close()
			assert.ErrorIs(t, request(ctx, sink.NewHTTP(), server.URL), context.Canceled)
			assert.ErrorIs(t, request(t.Context(), sink.NewHTTP(sink.WithTimeout(time.Millisecond)), server.URL), context.DeadlineExceeded)
		})
	}
}

func TestANetworkErrorNamesNoAddress(t *testing.T) {
	resetting := hangingUp(t, "", true)
	for _, c := range []struct {
		name, base string
		web        *sink.HTTP
	}{
		{"before the reply", resetting, sink.NewHTTP()},
		{"in the body", hangingUp(t, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc", true), sink.NewHTTP()},
		{"at the proxy", "https://a.example", sink.NewHTTP(sink.WithProxy(must.Get(url.Parse(resetting))), sink.WithUnsafeProxyLookup())},
	} {
		for way, request := range waysToRequest {
			t.Run(c.name+" in "+way, func(t *testing.T) {
				err := request(t.Context(), c.web, c.base)
				require.ErrorAs(t, err, new(*net.OpError))
				withoutOwnURL := strings.Replace(err.Error(), c.base, "", 1)
				assert.NotContains(t, withoutOwnURL, "127.0.0.1")
				assert.Contains(t, withoutOwnURL, "reset")
			})
		}
	}
}

// noNames is a resolver that knows no name.
type noNames struct{}

func (noNames) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	return nil, &net.DNSError{Err: "no such host", Name: host, Server: "127.0.0.1:53", IsNotFound: true}
}

// refusing is a dialer whose every connection is refused.
type refusing struct{}

func (refusing) DialContext(context.Context, string, string) (net.Conn, error) {
	return nil, &net.OpError{Op: "dial", Addr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, Err: syscall.ECONNREFUSED}
}

func TestTheModelLearnsWhyARequestFailed(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	proxy := sink.WithProxy(must.Get(url.Parse(silent.URL)))

	for _, c := range []struct {
		name, base, want string
		opts             []sink.HTTPOption
	}{
		{"a bad certificate", untrusted.URL, "certificate", nil},
		{"a refused connection", silent.URL, "refused the connection", []sink.HTTPOption{sink.WithDialer(refusing{})}},
		{"an unknown name", "https://a.example", "did not resolve", []sink.HTTPOption{sink.WithResolver(noNames{})}},
		{"a proxy that is down", silent.URL, "proxy", []sink.HTTPOption{proxy, sink.WithDialer(refusing{})}},
		{"a hang-up", hangingUp(t, "", false), "hung up", nil},
		{"a reset", hangingUp(t, "", true), "hung up", nil},
		{"a body that is cut short", hangingUp(t, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc", false), "hung up", nil},
		{"a long reply that is not HTTP", hangingUp(t, strings.Repeat("127.0.0.1", 50)+"\r\n\r\n", false), "could not be completed", nil},
		{"silence", silent.URL, "timed out", []sink.HTTPOption{sink.WithTimeout(50 * time.Millisecond)}},
	} {
		for way, request := range waysToRequest {
			t.Run(c.name+" in "+way, func(t *testing.T) {
				err := request(t.Context(), sink.NewHTTP(c.opts...), c.base)
				var explained interface{ ForModel() string }
				require.ErrorAs(t, err, &explained)
				assert.Contains(t, explained.ForModel(), c.want)
				assert.NotRegexp(t, `127\.0|a\.example`, explained.ForModel())
			})
		}
	}
}
