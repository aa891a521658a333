package smtp

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"syscall"
	"time"

	"github.com/wneessen/go-mail"
)

// maxReplyTime is what RFC 5321 lets a server take over a message.
const maxReplyTime = 10 * time.Minute

// loopbackLogins are the library's methods, the strongest first. The last two send the
// password in the clear.
var loopbackLogins = []mail.SMTPAuthType{
	mail.SMTPAuthSCRAMSHA256,
	mail.SMTPAuthSCRAMSHA1,
	mail.SMTPAuthNTLM,
	mail.SMTPAuthCramMD5,
	mail.SMTPAuthPlainNoEnc,
	mail.SMTPAuthLoginNoEnc,
}

// client returns the library's client for one session, which ends with its context.
func (s *Server) client(session context.Context) (*mail.Client, error) {
	// The library has a timeout of its own, which must not end before the session does.
	timeout := maxReplyTime
	if deadline, ok := session.Deadline(); ok {
		timeout += max(time.Until(deadline), 0)
	}
	connect := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return s.connect(ctx, session, network)
	}
	opts := []mail.Option{
		mail.WithTimeout(timeout),
		mail.WithDialContextFunc(connect),
		mail.WithoutNoop(),
		mail.WithoutRset(), // it follows the message, and its failure would be reported as the message's
	}
	opts = append(opts, s.encryption()...)
	opts = append(opts, s.authentication()...)
	return mail.NewClient(s.host, opts...)
}

// connect replaces the library's dialling, which heeds a context only until it has connected,
// leaves the connection open when a login fails, and writes an IPv6 address without its
// brackets. The connection is closed when session ends.
func (s *Server) connect(ctx, session context.Context, network string) (net.Conn, error) {
	conn, err := s.dial(ctx, network, s.address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(session, func() { _ = conn.Close() })
	if s.implicitTLS {
		return tls.Client(conn, s.tls), nil
	}
	return conn, nil
}

func (s *Server) encryption() []mail.Option {
	switch {
	case s.implicitTLS: // under this policy the library notices that the connection is encrypted
		return []mail.Option{mail.WithTLSPolicy(mail.TLSOpportunistic), mail.WithTLSConfig(s.tls)}
	case s.tls != nil:
		return []mail.Option{mail.WithTLSPolicy(mail.TLSMandatory), mail.WithTLSConfig(s.tls)}
	case s.login != nil: // a local relay may offer a login only after STARTTLS, with a certificate of its own making
		unverified := &tls.Config{InsecureSkipVerify: true} //nolint:gosec // on loopback, where plain text would do
		return []mail.Option{mail.WithTLSPolicy(mail.TLSOpportunistic), mail.WithTLSConfig(unverified)}
	}
	return []mail.Option{mail.WithTLSPolicy(mail.NoTLS)}
}

func (s *Server) authentication() []mail.Option {
	if s.login == nil {
		return nil
	}
	method := mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover)
	if s.tls == nil {
		method = mail.WithOpportunisticSMTPAuth(loopbackLogins...)
	}
	return []mail.Option{method, mail.WithUsername(s.login.user), mail.WithPassword(s.login.password)}
}

// dialLoopback keeps a session without TLS on this machine, whatever "localhost" resolves to.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	requireLoopback := func(_, resolved string, _ syscall.RawConn) error {
		peer, err := netip.ParseAddrPort(resolved)
		if err != nil || !peer.Addr().IsLoopback() {
			return fmt.Errorf("smtp: %s leads to %s, which is not on loopback", address, resolved)
		}
		return nil
	}
	dialer := net.Dialer{Control: requireLoopback}
	return dialer.DialContext(ctx, network, address)
}
