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
	// quitPatience is how long a server may take over QUIT, when the outcome is already known.
	quitPatience = time.Second
)

// A Server is a sink.Transport. It is safe for concurrent use.
type Server struct {
	address, host string
	login         *login      // nil for none
	tls           *tls.Config // nil on loopback, where none is required
	tlsFirst      bool        // as opposed to STARTTLS
	dial          func(ctx context.Context, network, address string) (net.Conn, error)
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
	return Option{func(s *Server) { s.tls = cmp.Or(config, new(tls.Config)).Clone() }}
}

// New returns the transport for a "host:port". It uses TLS from the start on port 465,
// and otherwise requires STARTTLS, unless the host is localhost or a loopback address.
func New(address string, opts ...Option) (*Server, error) {
	host, digits, err := net.SplitHostPort(address)
	if err != nil || host == "" {
		return nil, fmt.Errorf("smtp: %q is not a host and a port", address)
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 {
		return nil, fmt.Errorf("smtp: the port of %q is not from 1 to 65535", address)
	}
	s := &Server{address: address, host: host, tlsFirst: port == implicitTLSPort, dial: dialLoopback}
	if s.tlsFirst || !isLoopback(host) {
		s.tls = new(tls.Config)
	}
	for _, opt := range opts {
		opt.apply(s)
	}
	if s.tls != nil {
		s.tls.ServerName = cmp.Or(s.tls.ServerName, host)
		s.dial = new(net.Dialer).DialContext
	}
	if _, err := s.client(context.Background()); err != nil {
		return nil, fmt.Errorf("smtp: %w", err)
	}
	return s, nil
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Send delivers one message, on a connection of its own that ends with ctx. It returns nil
// once the server has accepted the message, whatever then becomes of the connection: an
// error would invite a second copy.
func (s *Server) Send(ctx context.Context, m sink.Message) error {
	msg := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(msg.From(m.From), msg.To(m.To...), msg.Cc(m.Cc...), msg.Bcc(m.Bcc...)); err != nil {
		return &unsentError{"an address is not valid", err}
	}
	mediaType, _, _ := strings.Cut(m.ContentType, ";")
	msg.Subject(m.Subject)
	msg.SetBodyString(mail.ContentType(mediaType), m.Body)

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
	err = client.SendWithSMTPClient(session, msg)

	impatience := time.AfterFunc(quitPatience, hangUp)
	defer impatience.Stop()
	_ = client.CloseWithSMTPClient(session) // a courtesy, which cannot change the outcome
	return explain(err)
}
