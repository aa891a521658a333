package smtp

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	gosmtp "github.com/emersion/go-smtp"
	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/sink"
)

var message = sink.Message{From: "a@a.example", To: []string{"b@a.example"}, ContentType: "text/plain", Body: "Hello"}

// A session wants the password "right", and tells what it was sent once it is over.
type session struct {
	onRecipient func()
	received    bool
	over        chan<- bool
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (*session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if password != "right" {
			return errors.New("wrong")
		}
		return nil
	}), nil
}

func (*session) Reset()                                   {}
func (*session) Mail(string, *gosmtp.MailOptions) error   { return nil }
func (s *session) Rcpt(string, *gosmtp.RcptOptions) error { s.onRecipient(); return nil }
func (s *session) Logout() error                          { s.over <- s.received; return nil }

func (s *session) Data(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	s.received = err == nil
	return err
}

func TestASessionIsEncryptedAndEndsWithItsCall(t *testing.T) {
	https := httptest.NewTLSServer(nil) // for its certificate
	defer https.Close()
	trusting, certificates := https.Client().Transport.(*http.Transport).TLSClientConfig, &tls.Config{Certificates: https.TLS.Certificates}

	for _, implicitTLS := range []bool{false, true} {
		try := func(ctx context.Context, password string, onRecipient func()) (received bool, err error) {
			over, listener := make(chan bool, 1), must.Get(net.Listen("tcp", "127.0.0.1:0"))
			server := gosmtp.NewServer(gosmtp.BackendFunc(func(c *gosmtp.Conn) (gosmtp.Session, error) {
				if _, encrypted := c.TLSConnectionState(); !encrypted {
					return &session{over: make(chan bool, 1)}, nil
				}
				return &session{onRecipient: onRecipient, over: over}, nil
			}))
			if server.TLSConfig = certificates; implicitTLS {
				listener = tls.NewListener(listener, certificates)
			}
			go func() { _ = server.Serve(listener) }()
			defer server.Close()

			s := must.Get(New(listener.Addr().String(), WithTLSConfig(trusting), WithLogin("shop", password)))
			s.implicitTLS = implicitTLS
			err = s.Send(ctx, message)
			return <-over, err
		}

		received, err := try(t.Context(), "right", func() {})
		assert.True(t, received && err == nil, err)
		received, err = try(t.Context(), "other", nil)
		assert.True(t, !received && err != nil)

		ctx, cancel := context.WithCancel(t.Context())
		received, err = try(ctx, "right", func() { cancel(); time.Sleep(200 * time.Millisecond) })
		assert.True(t, !received && err != nil, "cancelled midway")
	}
}
