// Package smtp is the transport that delivers a sink.Mail's messages to a mail server.
//
//	server, err := smtp.New("smtp.example.com:587", smtp.WithLogin(user, password))
//	mail := sink.NewMail("Shop <help@example.com>", server)
package smtp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/sinksafe/sinksafe/sink"
)

// A Server is a sink.Transport. It is safe for concurrent use.
type Server struct {
	host string
	opts []mail.Option
}

// An Option changes how a [Server] connects.
type Option struct{ opts []mail.Option }

// WithLogin authenticates, by the strongest method that the server offers.
func WithLogin(user, password string) Option {
	return Option{[]mail.Option{mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithUsername(user), mail.WithPassword(password)}}
}

// WithTLSConfig sets the TLS settings, such as a private certificate authority, and
// requires TLS even on loopback. They must name the server.
func WithTLSConfig(config *tls.Config) Option {
	return Option{[]mail.Option{mail.WithTLSConfig(config.Clone()), mail.WithTLSPolicy(mail.TLSMandatory)}}
}

// New returns the transport for a "host:port". It uses TLS from the start on port 465,
// and otherwise requires STARTTLS, unless the host is localhost or a loopback address.
func New(address string, opts ...Option) (*Server, error) {
	host, digits, err := net.SplitHostPort(address)
	port, portErr := strconv.Atoi(digits)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("smtp: %q is not a host and a port", address)
	}
	s := &Server{host, []mail.Option{mail.WithPort(port)}}
	if ip, _ := netip.ParseAddr(host); port == 465 {
		s.opts = append(s.opts, mail.WithSSL())
	} else if ip.IsLoopback() || host == "localhost" {
		s.opts = append(s.opts, mail.WithTLSPolicy(mail.NoTLS))
	}
	for _, opt := range opts {
		s.opts = append(s.opts, opt.opts...)
	}
	if _, err := mail.NewClient(host, s.opts...); err != nil {
		return nil, fmt.Errorf("smtp: %w", err)
	}
	return s, nil
}

// Send delivers one message, on a connection of its own.
func (s *Server) Send(ctx context.Context, m sink.Message) error {
	msg := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(msg.From(m.From), msg.To(m.To...), msg.Cc(m.Cc...), msg.Bcc(m.Bcc...)); err != nil {
		return err
	}
	mediaType, _, _ := strings.Cut(m.ContentType, ";")
	msg.Subject(m.Subject)
	msg.SetBodyString(mail.ContentType(mediaType), m.Body)
	client, err := mail.NewClient(s.host, s.opts...)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- client.DialAndSendWithContext(ctx, msg) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done(): // the library heeds ctx only while it dials, and then has its own deadlines
		return ctx.Err()
	}
}
