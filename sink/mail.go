package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/param"
)

const maxSubjectBytes = 900

// A Transport delivers messages. Package sink/smtp has one; write your own for a
// provider's API.
//
// An error is taken to mean that the message may have been sent, unless it has a method
// ForModel() string that says what became of it.
type Transport interface {
	Send(ctx context.Context, m Message) error
}

// A Message is what a [Transport] delivers. No field but Body holds a line break.
// The addresses in Bcc must appear in no header.
type Message struct {
	From        string
	To, Cc, Bcc []string
	Subject     string // not yet encoded
	ContentType string // "text/html; charset=utf-8" or "text/plain; charset=utf-8"
	Body        string
}

// Mail sends email.
type Mail struct {
	core      *core
	from      string
	transport Transport
}

// NewMail returns a sink that sends from one address, such as "Shop <help@example.com>".
func NewMail(from string, t Transport, opts ...Option) *Mail { return &Mail{newCore(opts), from, t} }

// AllowSend permits Send to the addresses that r accepts.
func (m *Mail) AllowSend(r allowlist.Recipients) capability.Permit {
	return capability.NewPermit(m.core, "mail.send", r)
}

// AllowBody lets the pages of tmpl be a message's body.
func (m *Mail) AllowBody(tmpl param.Template) capability.Permit {
	return capability.NewPermit(m.core, "mail.body", tmpl)
}

// AllowMarkup lets what markup made be part of a body.
func (m *Mail) AllowMarkup(markup allowlist.Markup) capability.Permit {
	return capability.NewPermit(m.core, "mail.markup", markup)
}

// Send sends one message, and needs the permits for both its recipients and its body.
// The subject is one line of at most 900 bytes. The error that Send returns wraps the
// transport's, and its text says only whether the message may have been sent, and if not, why.
func (m *Mail) Send(ctx context.Context, g capability.Grant, to allowlist.Addresses, subject string, body param.Page) error {
	recipients := refuse.Clip(strings.Join(slices.Concat(to.To(), to.Cc(), to.Bcc()), " "), 1000)
	return do(ctx, call{m.core, g, m.AllowSend(to.Policy()), recipients}, func() error {
		if err := cmp.Or(g.Check(m.AllowBody(body.Policy())), checkMarkups(g, body, m.AllowMarkup), checkSubject(subject)); err != nil {
			return err
		}
		from, err := mail.ParseAddress(m.from)
		if err != nil {
			return fmt.Errorf("sink: the sender is not an address: %w", err)
		}
		ctx, cancel := context.WithTimeout(ctx, m.core.timeout)
		defer cancel()
		message := Message{from.String(), to.To(), to.Cc(), to.Bcc(), string(invisible.Clean(subject)), body.ContentType(), body.String()}
		if err := m.transport.Send(ctx, message); err != nil {
			return &plainError{whatBecameOfIt(err), interrupted(ctx, err)}
		}
		return nil
	})
}

// whatBecameOfIt words a transport's error. In doubt, it must not invite a second copy.
func whatBecameOfIt(err error) string {
	var explained interface{ ForModel() string }
	if errors.As(err, &explained) {
		return explained.ForModel()
	}
	return "the message may have been sent; do not send it again, and tell the user"
}

// encodedWord is what a mail reader would decode into other text.
var encodedWord = regexp.MustCompile(`=\?[^?]*\?[bBqQ]\?`)

func checkSubject(subject string) error {
	breaks := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	switch {
	case len(subject) > maxSubjectBytes:
		return refuse.TooLarge("the subject", maxSubjectBytes)
	case !utf8.ValidString(subject) || strings.ContainsFunc(subject, breaks) || encodedWord.Match(invisible.Clean(subject)):
		return refuse.New(sinksafe.CodeInvalidValue, "the subject must be one line of plain text")
	}
	return nil
}
