package smtp_test

import (
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink/smtp"
)

// A relay is a mail server for one connection, with the habits that real ones have.
type relay struct {
	mechanism string      // of the login that it wants, if any
	startTLS  *tls.Config // if set, it offers a login only once the connection is encrypted
	verdict   string      // its answer to the message; if empty, it hangs up instead
	after     string      // its answer to each later command; if empty, it hangs up instead

	recipient string // its answer to each recipient, if not 250
}

const (
	accepted = "250 queued"
	silence  = "no answer"
)

// serve returns how many messages it accepted.
func (r relay) serve(conn net.Conn) (messages int) {
	defer conn.Close()
	text := textproto.NewConn(conn)
	ask := func(prompt string) string {
		_ = text.PrintfLine("%s", prompt)
		line, _ := text.ReadLine()
		return line
	}
	loggedIn := r.mechanism == ""
	for reply := "220 ready"; reply != ""; {
		line := ask(reply)
		verb, _, _ := strings.Cut(line, " ")
		switch {
		case line == "":
			return messages
		case messages > 0 && r.after == silence:
			_, _ = text.ReadLine()
			return messages
		case messages > 0:
			reply = r.after
		case verb == "EHLO" && r.startTLS != nil:
			reply = "250-hello\r\n250 STARTTLS"
		case verb == "EHLO" && !loggedIn:
			reply = "250-hello\r\n250 AUTH " + r.mechanism
		case verb == "STARTTLS":
			_ = text.PrintfLine("220 go on")
			text = textproto.NewConn(tls.Server(conn, r.startTLS))
			r.startTLS = nil
			_, _ = text.ReadLine()
			reply = "250-hello\r\n250 AUTH " + r.mechanism
		case verb == "AUTH":
			secret := strings.TrimPrefix(line, "AUTH PLAIN ")
			if r.mechanism == "LOGIN" {
				ask("334 VXNlcm5hbWU6")
				secret = ask("334 UGFzc3dvcmQ6")
			}
			decoded, _ := base64.StdEncoding.DecodeString(secret)
			loggedIn = strings.HasSuffix(string(decoded), "right")
			reply = map[bool]string{true: "235 welcome", false: "535 wrong"}[loggedIn]
		case !loggedIn:
			reply = "530 log in first"
		case verb == "RCPT" && r.recipient != "":
			reply = r.recipient
		case verb == "DATA":
			_ = text.PrintfLine("354 go on")
			_, _ = text.ReadDotBytes()
			reply = r.verdict
			if reply == accepted {
				messages++
			}
		default:
			reply = "250 ok"
		}
	}
	return messages
}

func TestTheResultSaysWhetherTheMessageWasAccepted(t *testing.T) {
	https := httptest.NewTLSServer(nil) // for its certificate
	defer https.Close()
	selfSigned := &tls.Config{Certificates: https.TLS.Certificates}

	const bye = "221 bye"
	for _, c := range []struct {
		name, host, password string
		relay                relay
		messages             int
	}{
		{"IPv6", "::1", "", relay{verdict: accepted, after: bye}, 1},
		{"PLAIN on loopback", "127.0.0.1", "right", relay{mechanism: "PLAIN", verdict: accepted, after: bye}, 1},
		{"LOGIN on loopback", "127.0.0.1", "right", relay{mechanism: "LOGIN", verdict: accepted, after: bye}, 1},
		{"a login on localhost", "LocalHost", "right", relay{mechanism: "PLAIN", verdict: accepted, after: bye}, 1},
		{"a login on IPv6", "::1", "right", relay{mechanism: "PLAIN", verdict: accepted, after: bye}, 1},
		{"a login on loopback after STARTTLS", "127.0.0.1", "right", relay{mechanism: "PLAIN", startTLS: selfSigned, verdict: accepted, after: bye}, 1},
		{"a hang-up after the 250", "127.0.0.1", "", relay{verdict: accepted}, 1},
		{"a 421 after the 250", "127.0.0.1", "", relay{verdict: accepted, after: "421 closing"}, 1},
		{"silence after the 250", "127.0.0.1", "", relay{verdict: accepted, after: silence}, 1},
		{"a wrong password", "127.0.0.1", "other", relay{mechanism: "PLAIN", verdict: accepted}, 0},
		{"a hang-up before the 250", "127.0.0.1", "", relay{}, 0},
		{"a rejection", "127.0.0.1", "", relay{verdict: "554 spam"}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			listener, err := net.Listen("tcp", net.JoinHostPort(c.host, "0"))
			if err != nil {
				testenv.Missing(t, "cannot listen on %s: %v", c.host, err)
			}
			messages := make(chan int, 1)
			go func() {
				defer close(messages)
				conn, err := listener.Accept()
				if err == nil {
					messages <- c.relay.serve(conn)
				}
			}()
			var opts []smtp.Option
			if c.password != "" {
				opts = append(opts, smtp.WithLogin("shop", c.password))
			}
			_, port, _ := net.SplitHostPort(listener.Addr().String())

			err = send(t, must.Get(smtp.New(net.JoinHostPort(c.host, port), opts...)), "Hello")
			require.NoError(t, listener.Close())
			assert.Equal(t, c.messages, <-messages)
			assert.Equal(t, c.messages == 1, err == nil, "error: %v", err)
		})
	}
}

func TestTheModelLearnsWhetherToSendAgain(t *testing.T) {
	for _, c := range []struct {
		name  string
		relay relay
		want  string
	}{
		{"a refused recipient", relay{recipient: "550 no boss@a.example at 10.0.0.1"}, "was not sent: the mail server refused a recipient"},
		{"greylisting", relay{recipient: "451 later"}, "was not sent: the mail server cannot take it now"},
		{"too large", relay{verdict: "552 too big"}, "was not sent: it is too large"},
		{"spam", relay{verdict: "554 spam"}, "was not sent: the mail server refused it"},
		{"no login", relay{mechanism: "PLAIN"}, "was not sent: the mail server refused it"},
		{"a broken session", relay{recipient: "what?"}, "was not sent: the connection"},
		{"a hang-up after the data", relay{}, "may have been sent; do not send it again"},
		{"nonsense after the data", relay{verdict: "what?"}, "may have been sent; do not send it again"},
	} {
		t.Run(c.name, func(t *testing.T) {
			listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
			defer listener.Close()
			go func() {
				conn, err := listener.Accept()
				if err == nil {
					c.relay.serve(conn)
				}
			}()
			err := send(t, must.Get(smtp.New(listener.Addr().String())), "Hello")
			var explained interface{ ForModel() string }
			require.ErrorAs(t, err, &explained)
			assert.Contains(t, explained.ForModel(), c.want)
			assert.NotRegexp(t, `@|\d`, explained.ForModel())
		})
	}
}
