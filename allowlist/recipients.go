package allowlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/mailbox"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

const maxRecipients = 100

// Recipients is the policy that accepts email addresses by the address or its domain.
type Recipients struct{ r *recipientRules }

type recipientRules struct {
	addresses map[string]string // by lower case, as they were listed
	inboxes   map[string]bool   // of the addresses
	domains   []string          // "@a.example", or ".a.example" for its subdomains
}

// NewRecipients returns a policy for the entries, each in one of these forms:
//
//	ann@a.example    that address, in any letter case
//	@a.example       every address at that domain; the @ may be left out
//	*.a.example      every address at its subdomains, but not at a.example
func NewRecipients(entries ...string) (Recipients, error) {
	if len(entries) == 0 {
		return Recipients{}, errors.New("allowlist: no recipient is listed")
	}
	r := &recipientRules{addresses: map[string]string{}, inboxes: map[string]bool{}}
	for _, entry := range entries {
		if err := r.add(strings.TrimSpace(entry)); err != nil {
			return Recipients{}, fmt.Errorf("allowlist: recipient %q %w", entry, err)
		}
	}
	return Recipients{r}, nil
}

// MustRecipients is like [NewRecipients] but panics on error.
func MustRecipients(entries ...string) Recipients { return must.Get(NewRecipients(entries...)) }

func (r *recipientRules) add(entry string) error {
	entry = strings.TrimPrefix(strings.TrimPrefix(entry, "*@"), "@")
	if err := typo.InHost(entry[strings.LastIndex(entry, "@")+1:]); err != nil {
		return err
	}
	if strings.Contains(entry, "@") {
		address, err := mailbox.Parse(entry)
		r.addresses[strings.ToLower(address)] = address
		r.inboxes[mailbox.Inbox(address)] = true
		return err
	}
	name, subdomains := strings.CutPrefix(entry, "*.")
	address, err := mailbox.Parse("a@" + name)
	if err != nil {
		return errors.New("is neither an address nor a domain")
	}
	domain := address[1:]
	if subdomains {
		if suffix, icann := publicsuffix.PublicSuffix(domain[1:]); icann && suffix == domain[1:] {
			return errors.New("is a domain under which anyone can register")
		}
		domain = "." + domain[1:]
	}
	r.domains = append(r.domains, domain)
	return nil
}

// Check accepts from 1 to 100 recipients if every one is listed. Each string holds
// one address, perhaps with a name, which is dropped. A refusal names the listed
// domains, but never the listed addresses.
func (r Recipients) Check(to, cc, bcc []string) (Addresses, error) {
	switch n := len(to) + len(cc) + len(bcc); {
	case r.r == nil:
		return Addresses{}, refuse.Zero()
	case n == 0:
		return Addresses{}, refuse.New(sinksafe.CodeInvalidValue, "the message needs a recipient")
	case n > maxRecipients:
		return Addresses{}, refuse.New(sinksafe.CodeTooLarge, "the message has more than %d recipients", maxRecipients)
	}
	a, seen := Addresses{by: r.r}, map[string]bool{}
	for i, list := range [][]string{to, cc, bcc} {
		for _, text := range list {
			address, err := r.r.accept(text)
			if err != nil {
				return Addresses{}, err
			}
			if key := strings.ToLower(address); !seen[key] {
				a.lists[i], seen[key] = append(a.lists[i], address), true
			}
		}
	}
	return a, nil
}

// IsAmbiguous reports whether mail programs could differ on whether r covers a recipient,
// if they are given its text as it is. It is for using r as a list of what to deny.
//
// That is so of a text that Check cannot parse, of one whose display name holds another
// address, and of another address of a listed inbox, such as one with a +tag.
func (r Recipients) IsAmbiguous(recipient string) bool {
	address, err := mailbox.Parse(recipient)
	if r.r == nil || err != nil {
		return true
	}
	mentioned := strings.Count(recipient, "@")
	if mentioned > 1 && mentioned != strings.Count(strings.ToLower(recipient), strings.ToLower(address)) {
		return true
	}
	_, err = r.r.accept(address)
	return err != nil && r.r.inboxes[mailbox.Inbox(address)]
}

func (r *recipientRules) accept(text string) (string, error) {
	address, err := mailbox.Parse(text)
	if err != nil {
		return "", refuse.New(sinksafe.CodeInvalidValue, "the recipient %s %v", refuse.Quote(text), err)
	}
	if listed, ok := r.addresses[strings.ToLower(address)]; ok {
		return listed, nil // a server may tell Ann from ann
	}
	if slices.ContainsFunc(r.domains, func(domain string) bool { return strings.HasSuffix(address, domain) }) {
		return address, nil
	}
	hint := "write only to the people whom this conversation is about"
	if len(r.domains) > 0 {
		hint = "use an address that ends in " + refuse.List(r.domains)
	}
	return "", refuse.New(sinksafe.CodeNotListed, "the recipient %s is not allowed; %s", refuse.Quote(address), hint)
}

// Addresses is the proof that [Recipients] accepted all the recipients of a message.
// Each is a bare address in ASCII, and appears once.
type Addresses struct {
	by    *recipientRules
	lists [3][]string
}

// Policy returns the policy that accepted a.
func (a Addresses) Policy() Recipients { return Recipients{a.by} }

// To returns a copy of the main recipients.
func (a Addresses) To() []string { return slices.Clone(a.lists[0]) }

// Cc returns a copy of the recipients of copies.
func (a Addresses) Cc() []string { return slices.Clone(a.lists[1]) }

// Bcc returns a copy of the recipients of blind copies.
func (a Addresses) Bcc() []string { return slices.Clone(a.lists[2]) }
