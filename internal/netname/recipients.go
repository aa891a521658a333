package netname

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// Recipients is a list of allowed email addresses and domains. It never changes, and a nil
// *Recipients allows nothing.
type Recipients struct {
	addresses map[string]string // from lower case to the listed spelling
	inboxes   map[string]bool   // inboxOf each address
	suffixes  []string          // "@a.example" for a domain, ".a.example" for its subdomains
}

// NewRecipients parses entries in the forms that allowlist.NewRecipients describes.
func NewRecipients(entries []string) (*Recipients, error) {
	if len(entries) == 0 {
		return nil, errors.New("no recipient is listed")
	}
	r := &Recipients{addresses: map[string]string{}, inboxes: map[string]bool{}}
	for _, entry := range entries {
		if err := r.add(entry); err != nil {
			return nil, fmt.Errorf("recipient %q %w", entry, err)
		}
	}
	return r, nil
}

func (r *Recipients) add(entry string) error {
	// *@a.example, @a.example and a.example all mean the domain.
	entry = strings.TrimSpace(entry)
	entry = strings.TrimPrefix(entry, "*@")
	entry = strings.TrimPrefix(entry, "@")

	at := strings.LastIndex(entry, "@")
	domain := entry[at+1:]
	if err := typo.InHost(domain); err != nil {
		return err
	}
	if at < 0 {
		return r.addDomain(domain)
	}
	return r.addAddress(entry)
}

func (r *Recipients) addAddress(entry string) error {
	address, err := parseMailbox(entry)
	if err != nil {
		return err
	}
	r.addresses[strings.ToLower(address)] = address
	r.inboxes[inboxOf(address)] = true
	return nil
}

func (r *Recipients) addDomain(entry string) error {
	// The domain is parsed within an address, so that it is spelled as in those it will match.
	const anyUser = "a@"
	name, subdomains := strings.CutPrefix(entry, "*.")
	address, err := parseMailbox(anyUser + name)
	if err != nil {
		return errors.New("is neither an address nor a domain")
	}
	domain := strings.TrimPrefix(address, anyUser)
	if !subdomains {
		r.suffixes = append(r.suffixes, "@"+domain)
		return nil
	}
	if isPublicSuffix(domain) {
		return errors.New("is a domain under which anyone can register")
	}
	r.suffixes = append(r.suffixes, "."+domain)
	return nil
}

// Check returns the bare address in text if that is allowed. Its errors are rejections, which
// name the listed domains but never the listed addresses.
func (r *Recipients) Check(text string) (string, error) {
	if r == nil {
		return "", refuse.Zero()
	}
	address, err := parseMailbox(text)
	if err != nil {
		return "", refuse.New(sinksafe.CodeInvalidValue, "the recipient %s %v", refuse.Quote(text), err)
	}
	if allowed, ok := r.find(address); ok {
		return allowed, nil
	}
	hint := "write only to the people whom this conversation is about"
	if len(r.suffixes) > 0 {
		hint = "use an address that ends in " + refuse.List(r.suffixes)
	}
	return "", refuse.New(sinksafe.CodeNotListed, "the recipient %s is not allowed; %s", refuse.Quote(address), hint)
}

// find returns the spelling under which a parsed address is allowed.
func (r *Recipients) find(address string) (string, bool) {
	if listed, ok := r.addresses[strings.ToLower(address)]; ok {
		return listed, true // the listed spelling, since a server may tell Ann from ann
	}
	for _, suffix := range r.suffixes {
		if strings.HasSuffix(address, suffix) {
			return address, true
		}
	}
	return "", false
}

// Match reports whether r covers a recipient whose text another program will read as it is.
//
// The result is in doubt if mail programs could disagree. That is so of a text that does not
// parse, of one whose display name holds another address, and of another address of a listed
// inbox, such as one with a +tag.
func (r *Recipients) Match(text string) match.Result {
	if r == nil {
		return match.InDoubt
	}
	address, err := parseMailbox(text)
	if err != nil || mentionsOtherAddress(text, address) {
		return match.InDoubt
	}
	if _, ok := r.find(address); ok {
		return match.Yes
	}
	if r.inboxes[inboxOf(address)] {
		return match.InDoubt
	}
	return match.No
}

// mentionsOtherAddress reports whether text, which parses as address, has a further @ that is
// not in a repeat of that address.
func mentionsOtherAddress(text, address string) bool {
	mentions := strings.Count(text, "@")
	if mentions <= 1 {
		return false
	}
	repeats := strings.Count(strings.ToLower(text), strings.ToLower(address))
	return mentions != repeats
}
