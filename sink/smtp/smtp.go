// Package smtp is the transport that delivers a sink.Mail's messages to a mail server.
//
//	server, err := smtp.New("smtp.example.com:587", smtp.WithLogin(user, password))
//	mail := sink.NewMail("Shop <help@example.com>", server)
package smtp

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/sinksafe/sinksafe/sink"
)

const (
	implicitTLSPort = 465
	// quitTimeout is how long a server may take over QUIT, when the outcome is already known.
	quitTimeout = time.Second
)

// A Server is a sink.Transport. It is safe for concurrent use.
type Server struct {
	address     string
	host        string
	login       *login      // nil for none
	tls         *tls.Config // nil on loopback, where none is required
	implicitTLS bool        // as opposed to STARTTLS
	dial        func(ctx context.Context, network, address string) (net.Conn, error)
}

type login struct{ user, password string }

// An Option changes how a [Server] connects.
type Option struct{ apply func(*Server) }

// WithLogin authenticates, by the strongest method that the server offers.
func WithLogin(user, password string) Option {
	return Option{func(s *Server) { s.login = &login{user, password} }}
}

// WithTLSConfig sets the TLS settings, such as a private certificate authority, and
// requires TLS even on loopback.
func WithTLSConfig(config *tls.Config) Option {
	if config == nil {
		config = new(tls.Config)
	}
	return Option{func(s *Server) { s.tls = config.Clone() }}
}

// New returns the transport for a "host:port". It uses TLS from the start on port 465,
// and otherwise requires STARTTLS, unless the host is localhost or a loopback address.
func New(address string, opts ...Option) (*Server, error) {
	host, port, err := splitAddress(address)
	if err != nil {
		return nil, fmt.Errorf("smtp: %w", err)
	}
	s := &Server{address: address, host: host, implicitTLS: port == implicitTLSPort, dial: dialLoopback}
	if s.implicitTLS || !isLoopback(host) {
		s.tls = new(tls.Config)
	}
	for _, opt := range opts {
		opt.apply(s)
	}
	if s.tls != nil {
		s.tls.ServerName = cmp.Or(s.tls.ServerName, host)
		s.dial = new(net.Dialer).DialContext
	}
	if _, err := s.client(context.Background()); err != nil { // the library checks the settings
		return nil, fmt.Errorf("smtp: %w", err)
	}
	return s, nil
}

func splitAddress(address string) (host string, port uint64, err error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, fmt.Errorf("%q is not a host and a port", address)
	}
	if host == "" {
		return "", 0, fmt.Errorf("%q has no host", address)
	}
	port, err = strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 {
		return "", 0, fmt.Errorf("the port of %q is not from 1 to 65535", address)
	}
	return host, port, nil
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Send delivers one message, on a connection of its own that ends with ctx. It returns nil
// once the server has accepted the message, whatever then becomes of the connection: an
// error would invite a second copy.
func (s *Server) Send(ctx context.Context, m sink.Message) error {
	message, err := newMessage(m)
	if err != nil {
		return &unsentError{"an address is not valid", err}
	}

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := s.client(ctx)
	if err != nil {
		return &unsentError{"the settings for the mail server are not valid", err}
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return &unsentError{"cannot connect or log in to the mail server", err}
	}
	sendErr := client.SendWithSMTPClient(session, message)

	timer := time.AfterFunc(quitTimeout, hangUp)
	defer timer.Stop()
	_ = client.CloseWithSMTPClient(session) // QUIT cannot change the outcome
	return markIfUnsent(sendErr)
}

func newMessage(m sink.Message) (*mail.Msg, error) {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	err := errors.Join(
		message.From(m.From),
		message.To(m.To...),
		message.Cc(m.Cc...),
		message.Bcc(m.Bcc...),
	)
	if err != nil {
		return nil, err
	}
	mediaType, _, _ := strings.Cut(m.ContentType, ";") // the library adds the charset
	message.Subject(m.Subject)
	message.SetBodyString(mail.ContentType(mediaType), m.Body)
	return message, nil
}
