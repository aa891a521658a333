package main

import (
	"io"
	"net"

	"github.com/emersion/go-smtp"
)

// A mailServer stands in for your SMTP relay. It listens on loopback, accepts every message,
// and delivers none.
type mailServer struct {
	address string
	server  *smtp.Server
}

func startMailServer() (*mailServer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := smtp.NewServer(discard{})
	go server.Serve(listener) //nolint:errcheck // it returns when the server is closed
	return &mailServer{address: listener.Addr().String(), server: server}, nil
}

func (m *mailServer) close() { _ = m.server.Close() }

// discard is the server's backend, and each of its sessions.
type discard struct{}

func (d discard) NewSession(*smtp.Conn) (smtp.Session, error) { return d, nil }

func (discard) Mail(string, *smtp.MailOptions) error { return nil }
func (discard) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (discard) Reset()                               {}
func (discard) Logout() error                        { return nil }

func (discard) Data(message io.Reader) error {
	_, err := io.Copy(io.Discard, message)
	return err
}
