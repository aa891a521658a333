package smtp_test

import (
	"crypto/tls"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/postoffice"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
	"github.com/sinksafe/sinksafe/sink/smtp"
)

const body = "茶\r\n.\r\nRCPT TO:<spy@spy.example>\r\n"

func send(t *testing.T, server *smtp.Server, subject string) error {
	recipients, tmpl := allowlist.MustRecipients("a.example"), param.MustTextTemplate("{{.}}")
	to := must.Get(recipients.Check([]string{"Ann <ann@a.example>"}, []string{"ben@a.example"}, []string{"boss@a.example"}))
	m := sink.NewMail("Café <help@shop.example>", server)
	return m.Send(t.Context(), capability.New(m.AllowSend(recipients), m.AllowBody(tmpl)), to, subject, must.Get(tmpl.Bind(body)))
}

func TestSendRefusesASubject(t *testing.T) {
	office := must.Get(postoffice.Open())
	defer office.Close()
	server := must.Get(smtp.New(office.Address))
	tests := []struct{ name, subject, code string }{
		{"a further header", "a\r\nBcc: spy@spy.example", sinksafe.CodeInvalidValue},
		{"a line feed", "a\nb", sinksafe.CodeInvalidValue},
		{"a line separator", "a\u2028b", sinksafe.CodeInvalidValue},
		{"a NUL", "a\x00", sinksafe.CodeInvalidValue},
		{"invalid UTF-8", "\xff", sinksafe.CodeInvalidValue},
		{"an encoded word", "=?utf-8?q?a=0Ab?=", sinksafe.CodeInvalidValue},
		{"an encoded word that cleaning joins", "=\u202e?utf-8?q?a?=", sinksafe.CodeInvalidValue},
		{"too long", strings.Repeat("a", 901), sinksafe.CodeTooLarge},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			testenv.Refused(t, send(t, server, tt.subject), tt.code)
			assert.Empty(t, office.Letters())
		})
	}
}

func TestSend(t *testing.T) {
	office := must.Get(postoffice.Open())
	defer office.Close()
	server := must.Get(smtp.New(office.Address))
	assert.ErrorContains(t, send(t, must.Get(smtp.New(office.Address, smtp.WithTLSConfig(&tls.Config{ServerName: "a"}))), ""), "the message was not sent")
	require.Empty(t, office.Letters())

	const subject = "Re: your 茶 order, is x=? or 2?"
	require.NoError(t, send(t, server, subject))
	require.Len(t, office.Letters(), 1)
	letter := office.Letters()[0]
	assert.Equal(t, []string{"ann@a.example", "ben@a.example", "boss@a.example"}, letter.To)
	assert.NotContains(t, letter.Text, "boss")
	message := must.Get(mail.ReadMessage(strings.NewReader(letter.Text)))
	assert.Equal(t, subject, must.Get(new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))))
	assert.Equal(t, "text/plain; charset=UTF-8", message.Header.Get("Content-Type"))
	assert.Equal(t, body, string(must.Get(io.ReadAll(quotedprintable.NewReader(message.Body)))))

	_, err := smtp.New("smtp.example.com")
	assert.Error(t, err)
}
