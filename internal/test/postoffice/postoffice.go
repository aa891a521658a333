// Package postoffice is a mail server on loopback, for the example and the tests. It
// keeps what it is sent, and delivers nothing.
package postoffice

import (
	"io"
	"net"
	"slices"
	"sync"

	"github.com/emersion/go-smtp"
)

// A Letter is one message, with the recipients of its envelope.
type Letter struct {
	To   []string
	Text string
}

// An Office accepts mail until it is closed.
type Office struct {
	Address string
	server  *smtp.Server

	mu      sync.Mutex
	letters []Letter
}

// Open starts a server.
func Open() (*Office, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	o := &Office{Address: listener.Addr().String()}
	o.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{office: o}, nil }))
	go func() { _ = o.server.Serve(listener) }()
	return o, nil
}

// Close stops the server.
func (o *Office) Close() { _ = o.server.Close() }

// Letters returns what has arrived.
func (o *Office) Letters() []Letter {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.letters)
}

type session struct {
	office *Office
	to     []string
}

func (s *session) Reset()                             { s.to = nil }
func (*session) Logout() error                        { return nil }
func (*session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	s.office.mu.Lock()
	defer s.office.mu.Unlock()
	s.office.letters = append(s.office.letters, Letter{s.to, string(text)})
	return err
}
