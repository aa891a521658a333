package allowlist

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxRecipients = 100

type recipientsView = access.View[*netname.Recipients]

// Recipients is the policy that accepts email addresses by the address or its domain.
type Recipients struct{ recipientsView }

// NewRecipients returns a policy for the entries, each in one of these forms:
//
//	ann@a.example    that address, in any letter case
//	@a.example       every address at that domain; the @ may be left out
//	*.a.example      every address at its subdomains, but not at a.example
func NewRecipients(entries ...string) (Recipients, error) {
	parsed, err := netname.NewRecipients(entries)
	if err != nil {
		return Recipients{}, fmt.Errorf("allowlist: %w", err)
	}
	return Recipients{access.ViewOf(parsed)}, nil
}

// MustRecipients is like [NewRecipients] but panics on error.
func MustRecipients(entries ...string) Recipients { return must.Get(NewRecipients(entries...)) }

// Check accepts from 1 to 100 recipients if every one is listed. Each string holds
// one address, perhaps with a name, which is dropped. A refusal names the listed
// domains, but never the listed addresses.
//
// A refusal does not show that the mail would reach someone else. To use Recipients as a list
// of what to deny, give it to gate.RecipientsIn.
func (r Recipients) Check(to, cc, bcc []string) (Addresses, error) {
	listed := access.Read(r)
	count := len(to) + len(cc) + len(bcc)
	switch {
	case listed == nil:
		return Addresses{}, refuse.Zero()
	case count == 0:
		return Addresses{}, refuse.New(sinksafe.CodeInvalidValue, "the message needs a recipient")
	case count > maxRecipients:
		return Addresses{}, refuse.New(sinksafe.CodeTooLarge, "the message has more than %d recipients", maxRecipients)
	}

	accepted := Addresses{by: listed}
	seen := map[string]bool{}
	for field, texts := range [...][]string{fieldTo: to, fieldCc: cc, fieldBcc: bcc} {
		for _, text := range texts {
			address, err := listed.Check(text)
			if err != nil {
				return Addresses{}, err
			}
			key := strings.ToLower(address)
			if !seen[key] {
				seen[key] = true
				accepted.fields[field] = append(accepted.fields[field], address)
			}
		}
	}
	return accepted, nil
}

// The fields of a message that hold recipients.
const (
	fieldTo = iota
	fieldCc
	fieldBcc
	fieldCount
)

// Addresses is the proof that [Recipients] accepted all the recipients of a message. It
// guarantees that each is listed, appears once, and is a bare address in ASCII, which cannot
// inject a header or route the mail through another host.
//
// It does not promise who reads a mailbox, or where that mailbox forwards to.
type Addresses struct {
	by     *netname.Recipients
	fields [fieldCount][]string
}

// Policy returns the policy that accepted a.
func (a Addresses) Policy() Recipients { return Recipients{access.ViewOf(a.by)} }

// To returns a copy of the main recipients.
func (a Addresses) To() []string { return slices.Clone(a.fields[fieldTo]) }

// Cc returns a copy of the recipients of copies.
func (a Addresses) Cc() []string { return slices.Clone(a.fields[fieldCc]) }

// Bcc returns a copy of the recipients of blind copies.
func (a Addresses) Bcc() []string { return slices.Clone(a.fields[fieldBcc]) }
