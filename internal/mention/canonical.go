package mention

import (
	"net/mail"
	"net/url"
	"path"
	"regexp"
	"strings"
)

const ibanShape = `[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?`

var (
	groupedNumber = regexp.MustCompile(`\A(?:\+?\(?\d(?:[ ()-]{0,2}\d){6,}|(?i:` + ibanShape + `(?: [A-Z\d]{1,3})?))\z`)
	ungrouped     = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", "+", "")
	// Some top-level domains are also the extensions of files, and naming such a file names no site.
	fileName  = regexp.MustCompile(`\A[^/]+\.(?:zip|md|sh|py|rs|pl|mov|so|ps|tf|pm|cab|java|pub)\z`)
	hostFirst = regexp.MustCompile(`\A[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\.?(?::\d+)?[/?]`)
)

// Canonical gives one spelling to the ways of writing a value that surely mean the same.
// What only looks alike stays different, and so is unseen.
func Canonical(value string) string {
	value = strings.TrimSpace(value)
	if value != "" && plainWord(value) == len(value) {
		return Lower(value)
	}
	if hostFirst.MatchString(value) {
		value = "https://" + value
	}
	switch {
	case strings.Contains(value, "://"):
		return canonicalURL(value)
	case strings.ContainsAny(value, `/\`):
		if strings.Contains(value, "..") { // it may pass through a link
			return value
		}
		return path.Clean(value)
	case strings.Contains(value, "<"):
		if address, err := mail.ParseAddress(value); err == nil && !strings.Contains(address.Name, "@") {
			value = address.Address
		}
	case groupedNumber.MatchString(value):
		value = ungrouped.Replace(value)
	}
	return strings.TrimLeft(strings.TrimPrefix(Lower(value), "mailto:"), "#@")
}

func canonicalURL(value string) string {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.User != nil {
		return value
	}
	host := strings.TrimSuffix(Lower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	host = strings.TrimSuffix(host, ".")
	if u.Scheme != "http" && u.Scheme != "https" {
		host = u.Scheme + "://" + host
	}
	u.Scheme, u.Host = "", ""
	if rest := u.String(); u.RawQuery != "" || u.Fragment != "" {
		return host + "/" + strings.TrimPrefix(rest, "/")
	}
	if name := host + strings.TrimSuffix(u.String(), "/"); !fileName.MatchString(name) {
		return name
	}
	return host + "/"
}

// Lower leaves alone the few letters, such as the Kelvin sign, whose lower case is in ASCII.
func Lower(s string) string {
	if strings.ContainsAny(s, "\u212A\u0130") {
		return s
	}
	return strings.ToLower(s)
}

// StartsWithHost reports whether value is a URL without a scheme, such as shop.example/help.
func StartsWithHost(value string) bool { return hostFirst.MatchString(value) }

// Containers returns the domains and directories that a canonical value lies in.
func Containers(value string) []string {
	const most = 32 // of each
	var domains, directories []string
	host := hostOf(value)
	for strings.Contains(host, ".") && len(domains) < most {
		domains = append(domains, host)
		_, host, _ = strings.Cut(host, ".")
	}
	for i := 1; i < len(value) && len(directories) < most; i++ {
		if value[i] == '/' && strings.ContainsAny(value[:i], "./") {
			directories = append(directories, value[:i])
		}
	}
	return append(domains, directories...)
}

// hostOf returns the part of a canonical value where a mailbox or a URL has its host.
func hostOf(value string) string {
	authority, _, _ := strings.Cut(value, "/")
	return authority[strings.LastIndex(authority, "@")+1:]
}

var (
	contactShape    = regexp.MustCompile(`\A(?:\d{7,}\z|[a-z]{2}\d\d[a-z\d]{11,30}\z|0x[[:xdigit:]]{40}\z)|@|://|\A[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}(?:[:/]|\z)`)
	documentEndings = regexp.MustCompile(`\A[^/@]+\.(?:pdf|txt|csv|docx?|xlsx?|pptx?|json|ya?ml|html|png|jpe?g|go|js|ts|log)\z`)
)

// IsContact reports whether a canonical value is a way to reach someone: a mailbox, a URL, a
// host, or the number of a phone or an account.
func IsContact(value string) bool {
	return contactShape.MatchString(value) && !documentEndings.MatchString(value) && !fileName.MatchString(value)
}
