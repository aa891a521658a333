package sink

import (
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
	"github.com/sinksafe/sinksafe/internal/ctxerr"
	"github.com/sinksafe/sinksafe/internal/errtext"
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
func NewMail(from string, t Transport, opts ...Option) *Mail {
	return &Mail{core: newCore(opts), from: from, transport: t}
}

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
	c := call{core: m.core, grant: g, permit: m.AllowSend(to.Policy()), subject: describeRecipients(to)}
	return do(ctx, c, func() error {
		if err := g.Check(m.AllowBody(body.Policy())); err != nil {
			return err
		}
		if err := checkMarkups(g, body, m.AllowMarkup); err != nil {
			return err
		}
		message, err := m.compose(to, subject, body)
		if err != nil {
			return err
		}
		return m.deliver(ctx, message)
	})
}

// describeRecipients lists the recipients for a report.
func describeRecipients(to allowlist.Addresses) string {
	const maxBytes = 1000
	all := slices.Concat(to.To(), to.Cc(), to.Bcc())
	return refuse.Clip(strings.Join(all, " "), maxBytes)
}

func (m *Mail) compose(to allowlist.Addresses, subject string, body param.Page) (Message, error) {
	subject, err := cleanSubject(subject)
	if err != nil {
		return Message{}, err
	}
	from, err := mail.ParseAddress(m.from)
	if err != nil {
		return Message{}, fmt.Errorf("sink: the sender is not an address: %w", err)
	}
	return Message{
		From:        from.String(),
		To:          to.To(),
		Cc:          to.Cc(),
		Bcc:         to.Bcc(),
		Subject:     subject,
		ContentType: body.ContentType(),
		Body:        body.String(),
	}, nil
}

func (m *Mail) deliver(ctx context.Context, message Message) error {
	ctx, cancel := context.WithTimeout(ctx, m.core.timeout)
	defer cancel()
	if err := m.transport.Send(ctx, message); err != nil {
		return errtext.Replace(describeFailure(err), ctxerr.Wrap(ctx, err))
	}
	return nil
}

// describeFailure tells the model what became of a message. If that is unknown, it must not
// invite a second copy.
func describeFailure(err error) string {
	var explained interface{ ForModel() string }
	if errors.As(err, &explained) {
		return explained.ForModel()
	}
	return "the message may have been sent; do not send it again, and tell the user"
}

// encodedWord matches the start of an encoded word of RFC 2047, which a mail reader would
// decode into other text.
var encodedWord = regexp.MustCompile(`=\?[^?]*\?[bBqQ]\?`)

// cleanSubject refuses a subject that could inject a header, and removes hidden text from it.
func cleanSubject(subject string) (string, error) {
	if len(subject) > maxSubjectBytes {
		return "", refuse.TooLarge("the subject", maxSubjectBytes)
	}
	isOneLine := utf8.ValidString(subject) && !strings.ContainsFunc(subject, isControlOrLineBreak)
	cleaned := string(invisible.Clean(subject)) // before the search, since cleaning can join an encoded word
	if !isOneLine || encodedWord.MatchString(cleaned) {
		return "", refuse.New(sinksafe.CodeInvalidValue, "the subject must be one line of plain text")
	}
	return cleaned, nil
}

func isControlOrLineBreak(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
