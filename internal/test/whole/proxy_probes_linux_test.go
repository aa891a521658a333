//go:build !race

package whole

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/proxy"
)

// A pipeListener hands out the ends of pipes, on which a fake clock can run.
type pipeListener struct {
	net.Listener // has only the methods below

	ends  chan net.Conn
	close func()
}

func (l pipeListener) Accept() (net.Conn, error) {
	end, isOpen := <-l.ends
	if !isOpen {
		return nil, net.ErrClosed
	}
	return end, nil
}

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipeListener) Close() error {
	l.close()
	return nil
}

// unlistedRequest is one that the proxy answers by itself. It lacks the blank line that ends it.
const unlistedRequest = "GET http://unlisted.example/ HTTP/1.1\r\nHost: unlisted.example\r\n"

// withProxy gives use a way to connect to a proxy for one origin, on a fake clock.
func withProxy(t *testing.T, origin string, use func(connect func() net.Conn) error) (err error) {
	const backlog = 10_000
	synctest.Test(t, func(t *testing.T) {
		var listeners []pipeListener
		listen := func(netip.AddrPort) (net.Listener, error) {
			ends := make(chan net.Conn, backlog)
			listener := pipeListener{ends: ends, close: sync.OnceFunc(func() { close(ends) })}
			listeners = append(listeners, listener)
			return listener, nil
		}
		p := must.Get(proxy.Start(proxy.Config{Origins: must.Get(netname.NewOrigins([]string{origin}))}, listen))
		defer p.Close()
		err = use(func() net.Conn {
			client, server := net.Pipe()
			t.Cleanup(func() { _ = client.Close() })
			listeners[len(listeners)-1].ends <- server
			return client
		})
	})
	return err
}

// ask sends text, and returns the status of the answer, or 0 if none comes within a second.
func ask(conn net.Conn, text string) int {
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	go func() { _, _ = io.WriteString(conn, text) }() // the proxy may answer before it has read all
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// isOpenAfter waits for n seconds less a moment, and reports whether the proxy has not hung up.
func isOpenAfter(conn net.Conn, n int) bool {
	_ = conn.SetDeadline(time.Now().Add(time.Duration(n)*time.Second - time.Millisecond))
	_, err := io.Copy(io.Discard, conn)
	return os.IsTimeout(err)
}

func proxyProbes() map[string]probe {
	const listed = "https://listed.example"
	return map[string]probe{
		"Connections to the proxy": func(t *testing.T, n int) error {
			return withProxy(t, listed, func(connect func() net.Conn) error {
				var others []net.Conn
				for range n - 1 {
					others = append(others, connect())
				}
				last := connect()
				if ask(last, unlistedRequest+"\r\n") == http.StatusForbidden {
					return nil
				}
				for _, other := range others {
					_ = other.Close()
				}
				require.Equal(t, http.StatusForbidden, ask(last, unlistedRequest+"\r\n"), "it gets its turn")
				return errOver
			})
		},
		"A request's header at the proxy": func(t *testing.T, n int) error {
			return withProxy(t, listed, func(connect func() net.Conn) error {
				status := ask(connect(), pad(unlistedRequest+"X-A: ", "a", "\r\n\r\n", n))
				time.Sleep(time.Second) // the server lingers after it has refused
				require.Contains(t, []int{http.StatusForbidden, http.StatusRequestHeaderFieldsTooLarge}, status)
				return overIf(status != http.StatusForbidden, nil)
			})
		},
		"A header at the workspace's proxy": func(t *testing.T, n int) error {
			return withProxy(t, listed, func(connect func() net.Conn) error {
				conn := connect()
				must.Get(io.WriteString(conn, unlistedRequest))
				return overIf(!isOpenAfter(conn, n), nil)
			})
		},
		"A TLS hello at that proxy": func(t *testing.T, n int) error {
			site := must.Get(new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0"))
			defer site.Close()
			address := site.Addr().String()
			return withProxy(t, "https://"+address, func(connect func() net.Conn) error {
				conn := connect()
				must.Get(io.WriteString(conn, "CONNECT "+address+" HTTP/1.1\r\nHost: "+address+"\r\n\r\n"))
				require.Contains(t, must.Get(bufio.NewReader(conn).ReadString('\n')), " 200 ")
				return overIf(!isOpenAfter(conn, n), nil)
			})
		},
		"A pause between requests at that proxy": func(t *testing.T, n int) error {
			return withProxy(t, listed, func(connect func() net.Conn) error {
				conn := connect()
				require.Equal(t, http.StatusForbidden, ask(conn, unlistedRequest+"\r\n"))
				return overIf(!isOpenAfter(conn, n), nil)
			})
		},
	}
}
