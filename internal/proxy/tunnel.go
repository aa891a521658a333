package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// connect answers a CONNECT, which it takes to ask for the whole of an https site.
func (p *Proxy) connect(w http.ResponseWriter, req *http.Request) {
	server, target, err := p.dial("https://" + req.URL.Host)
	if err != nil {
		p.answerError(w, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	p.tunnel(client, io.MultiReader(bytes.NewReader(early), client), server, target)
}

// serveTLS takes each connection to listener as a CONNECT for the origin.
func (p *Proxy) serveTLS(listener net.Listener, origin string) {
	listener = netutil.LimitListener(listener, maxConnections)
	context.AfterFunc(p.closed, func() { _ = listener.Close() })
	p.serving.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.serving.Go(func() { p.tunnelTo(origin, client) })
		}
	})
}

func (p *Proxy) tunnelTo(origin string, client net.Conn) {
	defer client.Close()
	server, target, err := p.dial(origin)
	if err != nil {
		p.report(err)
		return
	}
	defer server.Close()
	p.tunnel(client, client, server, target)
}

// dial connects to an origin, if it is listed and its addresses may be reached.
func (p *Proxy) dial(origin string) (net.Conn, netname.Target, error) {
	target, err := p.origins.Check(origin)
	if err != nil {
		return nil, target, err
	}
	server, err := p.sender.Dial(p.closed, target)
	return server, target, err
}

// tunnel passes bytes both ways until the server has finished, if the client starts TLS for the
// target's name. The server gets nothing before that.
func (p *Proxy) tunnel(client net.Conn, fromClient io.Reader, server net.Conn, target netname.Target) {
	hangUp := func() {
		_ = client.Close()
		_ = server.Close()
	}
	defer context.AfterFunc(p.closed, hangUp)()

	var hello bytes.Buffer
	_ = client.SetReadDeadline(time.Now().Add(connectTimeout))
	name, err := readServerName(client, io.TeeReader(fromClient, &hello))
	if hello.Len() == 0 { // a client may open more connections than it uses
		return
	}
	if err == nil {
		err = checkServerName(name, target)
	}
	if err != nil {
		p.report(err)
		return
	}
	_ = client.SetReadDeadline(time.Time{})

	go func() {
		defer hangUp() // TLS has no use for a connection that is half closed
		_, _ = io.Copy(server, io.MultiReader(&hello, fromClient))
	}()
	_, _ = io.Copy(client, server)
}

// checkServerName keeps a client from asking a listed site's server for another site that it hosts.
func checkServerName(name string, target netname.Target) error {
	isForAddress := name == "" && target.Addr.IsValid() // TLS sends no name for one
	if isForAddress || strings.EqualFold(name, target.Name()) {
		return nil
	}
	return refuse.New(sinksafe.CodeURLDenied, "the connection to %s asks for the TLS name %s; the two must be the same",
		refuse.Quote(target.Origin()), refuse.Quote(name))
}

var errHelloRead = errors.New("the hello has been read")

// readServerName has crypto/tls read a ClientHello from r, and stops it there.
func readServerName(client net.Conn, r io.Reader) (string, error) {
	var name string
	config := &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name = hello.ServerName
		return nil, errHelloRead
	}}
	err := tls.Server(readOnlyConn{client, r}, config).Handshake()
	if !errors.Is(err, errHelloRead) {
		return "", refuse.New(sinksafe.CodeUnsupported, "a tunnel carries only TLS; use an https URL")
	}
	return name, nil
}

// A readOnlyConn reads from reader, and drops what is written.
type readOnlyConn struct {
	net.Conn
	reader io.Reader
}

func (c readOnlyConn) Read(p []byte) (int, error)  { return c.reader.Read(p) }
func (c readOnlyConn) Write(p []byte) (int, error) { return len(p), nil }
