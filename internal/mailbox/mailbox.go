// Package mailbox reads an email address into a form that every server routes the same way.
package mailbox

import (
	"errors"
	"net/mail"
	"regexp"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/weburl"
)

// plainLocal leaves out %, !, | and quotes, by which some servers send mail on to
// another host or to a program.
var plainLocal = regexp.MustCompile(`\A[A-Za-z0-9_][A-Za-z0-9._+'=&#-]{0,63}\z`)

// Parse returns the bare address, with its domain in lower case and ASCII. The text of
// an error fits after the address.
func Parse(text string) (string, error) {
	if len(text) > 1000 || strings.ContainsFunc(strings.TrimSpace(text), unicode.IsControl) {
		return "", errors.New("is too long, or has a control character")
	}
	parsed, err := mail.ParseAddress(strings.TrimSpace(text))
	if err != nil {
		return "", errors.New("must be one address, such as ann@example.com")
	}
	at := strings.LastIndex(parsed.Address, "@")
	local, domain := parsed.Address[:at], parsed.Address[at+1:]
	u, err := weburl.Parse("https://" + domain)
	switch {
	case !plainLocal.MatchString(local) || strings.Contains(local, "..") || strings.HasSuffix(local, "."):
		return "", errors.New("must have only ASCII letters, digits and . _ + - ' before its @")
	case err != nil || u.Addr.IsValid() || strings.ContainsAny(domain, "/?#:") || !strings.Contains(u.Name(), "."):
		return "", errors.New("must end in a domain name")
	}
	return local + "@" + u.Name(), nil
}

// Inbox returns the same text for the addresses that commonly reach one inbox: those that
// differ by letter case or a +tag, and at Gmail by their dots. It takes what Parse returns.
func Inbox(address string) string {
	local, domain, _ := strings.Cut(strings.ToLower(address), "@")
	local, _, _ = strings.Cut(local, "+")
	if domain == "gmail.com" || domain == "googlemail.com" {
		return strings.ReplaceAll(local, ".", "") + "@gmail.com"
	}
	return local + "@" + domain
}
