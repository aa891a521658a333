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
	"slices"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/sinksafe/sinksafe/sink"
)

// A Server is a sink.Transport. It is safe for concurrent use.
type Server struct {
	host     string
	tls      *tls.Config // nil for none
	tlsFirst bool        // as opposed to STARTTLS
	opts     []mail.Option
}

// An Option changes how a [Server] connects.
type Option struct{ apply func(*Server) }

// WithLogin authenticates, by the strongest method that the server offers.
func WithLogin(user, password string) Option {
	return Option{func(s *Server) {
		s.opts = append(s.opts, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithUsername(user), mail.WithPassword(password))
	}}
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
	port, portErr := strconv.Atoi(digits)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("smtp: %q is not a host and a port", address)
	}
	s := &Server{host: host, tlsFirst: port == 465, opts: []mail.Option{mail.WithPort(port)}}
	if ip, _ := netip.ParseAddr(host); s.tlsFirst || !ip.IsLoopback() && host != "localhost" {
		s.tls = new(tls.Config)
	}
	for _, opt := range opts {
		opt.apply(s)
	}
	if s.tls != nil {
		s.tls.ServerName = cmp.Or(s.tls.ServerName, host)
		s.opts = append(s.opts, mail.WithTLSConfig(s.tls))
	}
	if _, err := s.client(context.Background()); err != nil {
		return nil, fmt.Errorf("smtp: %w", err)
	}
	return s, nil
}

// Send delivers one message, on a connection of its own that ends with ctx.
func (s *Server) Send(ctx context.Context, m sink.Message) error {
	msg := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(msg.From(m.From), msg.To(m.To...), msg.Cc(m.Cc...), msg.Bcc(m.Bcc...)); err != nil {
		return err
	}
	mediaType, _, _ := strings.Cut(m.ContentType, ";")
	msg.Subject(m.Subject)
	msg.SetBodyString(mail.ContentType(mediaType), m.Body)

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := s.client(ctx)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, msg)
}

// client dials for itself, since the library heeds a context only until it has connected,
// and leaves the connection open when a login fails.
func (s *Server) client(session context.Context) (*mail.Client, error) {
	policy, dial := mail.TLSMandatory, new(net.Dialer).DialContext
	if s.tls == nil {
		policy = mail.NoTLS
	} else if s.tlsFirst { // under this policy the library notices that the connection is encrypted
		policy, dial = mail.TLSOpportunistic, (&tls.Dialer{Config: s.tls}).DialContext
	}
	return mail.NewClient(s.host, append(slices.Clip(s.opts), mail.WithTLSPolicy(policy),
		mail.WithDialContextFunc(func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err == nil {
				context.AfterFunc(session, func() { _ = conn.Close() })
			}
			return conn, err
		}))...)
}
