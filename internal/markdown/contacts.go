package markdown

import (
	"net/url"
	"regexp"
	"strings"
)

const (
	mailScheme  = "mailto:"
	phoneScheme = "tel:"
)

var (
	// contactLink has in its groups the scheme of a link to a person, and the address or number.
	contactLink = regexp.MustCompile(`(?i)\A\s*(mailto:|tel:|sms:)(?://)?([^?#]*)`)
	// plainAddress matches an address that needs no escaping in a URL.
	plainAddress = regexp.MustCompile(`\A[A-Za-z0-9._+-]+@[A-Za-z0-9.-]+\z`)
	phoneNumber  = regexp.MustCompile(`\A\+?[0-9]{3,15}\z`)
	// showableContact matches as much of an address or a number as is safe to write unescaped.
	showableContact = regexp.MustCompile(`\A[\pL\pN+(][\pL\pN ._+@,;=()'-]*`)

	withoutSeparators = strings.NewReplacer(" ", "", "-", "", ".", "", "(", "", ")", "")
)

// CanonicalPhone returns a phone number without its separators, and reports whether it is one.
func CanonicalPhone(written string) (string, bool) {
	number := withoutSeparators.Replace(written)
	return number, phoneNumber.MatchString(number)
}

// parseContact splits a mailto:, tel: or sms: link. It drops the query, in which a message could
// be written and more recipients named.
func parseContact(destination string) (scheme, contact string, ok bool) {
	if hasPrefixFold(destination, "http") { // spares most links the pattern
		return "", "", false
	}
	groups := contactLink.FindStringSubmatch(destination)
	if groups == nil {
		return "", "", false
	}
	contact, _ = url.PathUnescape(groups[2]) // "" if an escape is invalid
	return strings.ToLower(groups[1]), strings.TrimSpace(contact), true
}

// contactURL returns the URL to write for an address or a number, or "" if that is not listed.
func (p *Policy) contactURL(scheme, contact string) string {
	switch scheme {
	case mailScheme:
		address, err := p.config.Mail.Check(contact)
		if err == nil && plainAddress.MatchString(address) {
			return mailScheme + address
		}
	case phoneScheme:
		if number, _ := CanonicalPhone(contact); p.config.Phones[number] {
			return phoneScheme + number
		}
	}
	return ""
}

// destinationToShow returns what the reader sees of an unlisted destination: its address or
// number, or else its host. The result needs no escaping in markdown's code.
func destinationToShow(destination string) string {
	_, contact, isContact := parseContact(destination)
	if !isContact {
		return hostToShow(destination)
	}
	const maxShownContact = 254 // the longest address
	shown := showableContact.FindString(contact[:min(len(contact), maxShownContact)])
	return strings.TrimSpace(shown)
}

// shownAfter is destinationToShow for a link with text. It is "" if the text is already the
// address or the number.
func shownAfter(text, destination string) string {
	shown := destinationToShow(destination)
	if _, _, isContact := parseContact(destination); !isContact {
		return shown
	}
	number, isNumber := CanonicalPhone(shown)
	if text == shown || isNumber && withoutSeparators.Replace(text) == number {
		return ""
	}
	return shown
}

// autolinkContactURL returns the URL for <ann@a.example> or <tel:…>, or "" if that is not listed.
func (p *Policy) autolinkContactURL(inside string) string {
	if plainAddress.MatchString(inside) {
		return p.contactURL(mailScheme, inside)
	}
	scheme, contact, _ := parseContact(inside)
	return p.contactURL(scheme, contact)
}
