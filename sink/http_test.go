package sink_test

import (
	"bufio"
	"compress/gzip"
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
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// public is never contacted: whatever address is dialled, the test's own server answers.
const public = "11.0.0.1"

// An internet is a fake resolver and dialler in front of one loopback server.
type internet struct {
	*sink.HTTP
	t      *testing.T
	server *httptest.Server

	mu      sync.Mutex
	answers []string // for each lookup, its addresses; the last one repeats
	dialled []string
}

func newInternet(t *testing.T, answers []string, opts ...sink.HTTPOption) *internet {
	n := &internet{t: t, server: httptest.NewServer(http.HandlerFunc(serve)), answers: answers}
	n.HTTP = sink.NewHTTP(append(opts, sink.WithResolver(n), sink.WithDialer(n))...)
	t.Cleanup(func() { n.server.Close() })
	return n
}

func (n *internet) LookupNetIP(context.Context, string, string) (addrs []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for text := range strings.FieldsSeq(n.answers[0]) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	n.answers = n.answers[min(1, len(n.answers)-1):]
	return addrs, nil
}

func (n *internet) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.dialled = append(n.dialled, address)
	return new(net.Dialer).DialContext(ctx, network, n.server.Listener.Addr().String())
}

func (n *internet) get(raw string, origins ...string) (string, error) {
	hosts := allowlist.MustHosts(origins...)
	return body(n.Get(n.t.Context(), capability.New(n.AllowGet(hosts)), must.Get(hosts.Check(raw))))
}

func serve(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("size"))
	switch {
	case query.Has("to"):
		w.Header().Set("Connection", "close")
		http.Redirect(w, r, query.Get("to"), http.StatusTemporaryRedirect)
	case r.URL.Path == "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case r.URL.Path == "/gzip":
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = z.Write(make([]byte, size))
		_ = z.Close()
	case r.URL.Path == "/plain":
		_, _ = w.Write(make([]byte, size))
	case r.URL.Path == "/raw":
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, query.Get("reply"))
		_, _ = io.Copy(io.Discard, conn)
	case r.URL.Path == "/stall":
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	default:
		sent, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Method, r.Host+r.URL.RequestURI(), string(sent))
		_ = r.Header.Write(w)
	}
}

func TestGetJudgesWhatANameResolvesTo(t *testing.T) {
	n := newInternet(t, []string{public})
	assert.Contains(t, must.Get(n.get("http://BÜCHER.example:80/a b", "http://xn--bcher-kva.example")), "GET xn--bcher-kva.example/a%20b")
	assert.Equal(t, []string{public + ":80"}, n.dialled)

	tests := []struct{ name, answer string }{
		{"loopback", "127.0.0.1"},
		{"private", "10.0.0.1"},
		{"link-local", "169.254.1.1"},
		{"IPv6 loopback", "::1"},
		{"mapped", "::ffff:10.0.0.1"},
		{"NAT64", "64:ff9b::a00:1"},
		{"public and private", public + " 10.0.0.1"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, origin := range []string{"http://a.example", allowlist.AnyPublicHost} {
				n := newInternet(t, []string{tt.answer})
				refusal := testenv.Refused(t, errOf(n.get("http://a.example", origin)), sinksafe.CodeAddressDenied, origin)
				assert.NotContains(t, refusal.Error(), tt.answer)
				assert.Empty(t, n.dialled)
			}
		})
	}
}

func TestGetReachesAPrivateAddressOnlyByName(t *testing.T) {
	n := newInternet(t, []string{"10.20.0.5", "10.20.0.5", "10.21.0.5"}, sink.WithPrivateNetworks(netip.MustParsePrefix("10.20.0.0/16")))
	require.NoError(t, errOf(n.get("http://wiki.example", "http://wiki.example")))
	testenv.Refused(t, errOf(n.get("http://wiki.example", allowlist.AnyPublicHost)), sinksafe.CodeAddressDenied, "not even on the open connection")
	testenv.Refused(t, errOf(n.get("http://other.example", "http://other.example")), sinksafe.CodeAddressDenied)
	require.NoError(t, errOf(n.get("http://0xc0.168.1:8080", "http://192.168.0.1:8080")))
	assert.Equal(t, []string{"10.20.0.5:80", "192.168.0.1:8080"}, n.dialled)
}

func TestGetChecksEachRedirect(t *testing.T) {
	const start = "http://a.example/docs/?to="
	tests := []struct{ name, to, code string }{
		{"another host", "http://c.example/", sinksafe.CodeURLDenied},
		{"another port", "http://a.example:81/docs/", sinksafe.CodeURLDenied},
		{"another path", "/admin", sinksafe.CodeURLDenied},
		{"path traversal", "/docs/%2e%2e/admin", sinksafe.CodeURLDenied},
		{"a password", "http://u:p@a.example/docs/", sinksafe.CodeInvalidURL},
		{"a file", "file:///a", sinksafe.CodeInvalidURL},
		{"DNS rebinding", "/docs/again", sinksafe.CodeAddressDenied},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			n := newInternet(t, []string{public, "10.0.0.1"})
			testenv.Refused(t, errOf(n.get(start+url.QueryEscape(tt.to), "http://a.example/docs/")), tt.code)
			assert.Len(t, n.dialled, 1)
		})
	}

	n := newInternet(t, []string{public})
	assert.Contains(t, must.Get(n.get(start+"http://b.example/x", "http://a.example", "http://b.example")), "GET b.example/x")
	testenv.Refused(t, errOf(n.get("http://a.example/loop", "http://a.example")), sinksafe.CodeTooDeep)
	testenv.Refused(t, errOf(n.get(start+"http://10.0.0.1/", allowlist.AnyPublicHost)), sinksafe.CodeAddressDenied)
}

func TestClient(t *testing.T) {
	n, hosts := newInternet(t, []string{public}), allowlist.MustHosts("http://a.example", "http://*.a.example")
	client := n.Client(capability.New(n.AllowGet(hosts), n.AllowMethod(http.MethodPost, hosts)), hosts)
	send := func(method, raw, content, host string) (string, error) {
		req := must.Get(http.NewRequestWithContext(t.Context(), method, raw, strings.NewReader(content)))
		req.Header = http.Header{"Authorization": {"private"}, "X-Api-Key": {"private"}, "Cookie": {"private"}, "Accept": {"text/csv"}}
		req.Host = host
		return body(client.Do(req))
	}

	assert.Equal(t, 4, strings.Count(must.Get(send("POST", "http://a.example/?to=/next", "private", "")), "private"))
	for _, to := range []string{"http://b.a.example/", "http://b.a.example/?to=http://a.example/"} {
		seen := must.Get(send("GET", "http://a.example/?private&to="+url.QueryEscape(to), "", ""))
		assert.NotContains(t, seen, "private")
		assert.Contains(t, seen, "text/csv")
	}
	testenv.Refused(t, errOf(send("POST", "http://a.example/?to=http://b.a.example/", "private", "")), sinksafe.CodeURLDenied)
	testenv.Refused(t, errOf(send("GET", "http://a.example/", "", "admin.example")), sinksafe.CodeURLDenied)
	testenv.Refused(t, errOf(send("GET", "http://c.example/", "", "")), sinksafe.CodeURLDenied)
	testenv.Refused(t, errOf(send("DELETE", "http://a.example/", "", "")), sinksafe.CodeNotGranted)
}

func TestResponseLimits(t *testing.T) {
	n := newInternet(t, []string{public}, sink.WithMaxResponseBytes(1000))
	for _, path := range []string{"/plain", "/gzip"} {
		assert.Len(t, must.Get(n.get("http://a.example"+path+"?size=1000", "http://a.example")), 1000)
		for _, size := range []string{"1001", "500000"} {
			text, err := n.get("http://a.example"+path+"?size="+size, "http://a.example")
			testenv.Refused(t, err, sinksafe.CodeTooLarge)
			assert.LessOrEqual(t, len(text), 1000)
		}
	}

	hosts := allowlist.MustHosts("http://a.example")
	grant := capability.New(n.AllowGet(hosts))
	req := must.Get(http.NewRequest(http.MethodGet, "http://a.example/gzip?size=500000", nil))
	req.Header.Set("Accept-Encoding", "gzip")
	testenv.Refused(t, errOf(body(n.Client(grant, hosts).Do(req))), sinksafe.CodeTooLarge)

	resp, err := n.Get(t.Context(), grant, must.Get(hosts.Check("http://a.example/")))
	grant.Revoke()
	testenv.Refused(t, errOf(body(resp, err)), sinksafe.CodeRevoked)

	slow := newInternet(t, []string{public}, sink.WithTimeout(50*time.Millisecond))
	assert.ErrorIs(t, errOf(slow.get("http://a.example/stall", "http://a.example")), context.DeadlineExceeded)
}

func TestOddReplies(t *testing.T) {
	n := newInternet(t, []string{public})
	const upgrade = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
	testenv.Refused(t, errOf(n.get("http://a.example/raw?reply="+url.QueryEscape(upgrade), "http://a.example")), sinksafe.CodeUnsupported)

	wordy, e := strings.Repeat("a", 5000)+"\r\n", param.MustEndpoint("GET", "http://a.example/raw?reply={}")
	for _, err := range []error{
		errOf(n.get("http://a.example/raw?reply="+url.QueryEscape(wordy), "http://a.example")),
		errOf(body(n.Do(t.Context(), capability.New(n.AllowDo(e)), must.Get(e.Bind(wordy))))),
	} {
		require.ErrorContains(t, err, "malformed HTTP response")
		assert.Less(t, len(err.Error()), 300)
	}
}

func TestAWaitingReadGetsNothingAfterARevoke(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		web, hosts := sink.NewHTTP(sink.WithDialer(oneConn{near})), allowlist.MustHosts("http://127.0.0.1")
		grant := capability.New(web.AllowGet(hosts))
		go func() {
			defer far.Close()
			must.Get(http.ReadRequest(bufio.NewReader(far)))
			fmt.Fprint(far, "HTTP/1.1 200 OK\r\n\r\nbefore")
			synctest.Wait() // until the client is reading again
			grant.Revoke()
			fmt.Fprint(far, "after")
		}()
		text, err := body(web.Get(t.Context(), grant, must.Get(hosts.Check("http://127.0.0.1/"))))
		testenv.Refused(t, err, sinksafe.CodeRevoked)
		assert.Equal(t, "before", text)
	})
}

type oneConn struct{ net.Conn }

func (c oneConn) DialContext(context.Context, string, string) (net.Conn, error) { return c.Conn, nil }

func TestProxy(t *testing.T) {
	proxy := sink.WithProxy(must.Get(url.Parse("http://127.0.0.1:3128")))
	n := newInternet(t, []string{public, "127.0.0.1"}, proxy)
	assert.Contains(t, must.Get(n.get("http://a.example/x", "http://a.example")), "GET a.example/x")
	testenv.Refused(t, errOf(n.get("http://a.example:3128", allowlist.AnyPublicHost)), sinksafe.CodeAddressDenied)
	assert.Equal(t, []string{"127.0.0.1:3128"}, n.dialled)

	n = newInternet(t, []string{""}, proxy, sink.WithUnsafeProxyLookup())
	require.NoError(t, errOf(n.get("http://a.example", "http://a.example")))

	t.Setenv("HTTP_PROXY", "http://127.0.0.1:3128")
	n = newInternet(t, []string{public, "10.0.0.1"}, sink.WithUnsafeProxyLookup())
	require.NoError(t, errOf(n.get("http://a.example", "http://a.example")))
	testenv.Refused(t, errOf(n.get("http://b.example", "http://b.example")), sinksafe.CodeAddressDenied)
	assert.Equal(t, []string{public + ":80"}, n.dialled)
}

func TestTLSIsVerifiedAgainstTheName(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	roots := server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	n := newInternet(t, []string{public}, sink.WithTLSConfig(&tls.Config{RootCAs: roots}))
	n.server.Close()
	n.server = server
	require.NoError(t, errOf(n.get("https://example.com", "https://example.com")))
	var bad *tls.CertificateVerificationError
	assert.ErrorAs(t, errOf(n.get("https://a.example", "https://a.example")), &bad)
}

func TestDo(t *testing.T) {
	n := newInternet(t, []string{public, public, "10.0.0.1"})
	do := func(e param.Endpoint, values ...string) (string, error) {
		return body(n.Do(t.Context(), capability.New(n.AllowDo(e)), must.Get(e.BindJSON(order{7}, values...))))
	}
	seen := must.Get(do(param.MustEndpoint("POST", "http://a.example/orders/{}?q={}", param.WithHeader("X-Key", "k")), "a?b", "c&d=e"))
	for _, want := range []string{`POST a.example/orders/a%3Fb?q=c%26d%3De {"id":7}`, "X-Key: k", "Content-Type: application/json"} {
		assert.Contains(t, seen, want)
	}
	assert.Empty(t, must.Get(do(param.MustEndpoint("POST", "http://b.example/?to=/admin"))), "a redirect is not followed")
	testenv.Refused(t, errOf(do(param.MustEndpoint("POST", "http://c.example/"))), sinksafe.CodeAddressDenied)
}
