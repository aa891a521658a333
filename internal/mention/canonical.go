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
	groupedIBAN = regexp.MustCompile(`\A(?i:` + ibanShape + `(?: [A-Z\d]{1,3})?)\z`)
	ungrouped   = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", "+", "")
	// Some top-level domains are also the extensions of files, and naming such a file names no site.
	fileName  = regexp.MustCompile(`\A[^/]+\.(?:zip|md|sh|py|rs|pl|mov|so|ps|tf|pm|cab|java|pub)\z`)
	hostFirst = regexp.MustCompile(`\A[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\.?(?::\d+)?[/?]`)
)

// Canonical gives one spelling to the ways of writing a value that surely mean the same.
// What only looks alike stays different, and so is unseen.
func Canonical(value string) string {
	value = strings.TrimSpace(value)
	if value != "" && plainWordLength(value) == len(value) {
		return lowerASCII(value)
	}
	switch {
	case StartsWithHost(value):
		return canonicalURL("https://" + value)
	case strings.Contains(value, "://"):
		return canonicalURL(value)
	case strings.Contains(value, "/"), strings.Contains(value, `\`):
		return canonicalPath(value)
	case strings.Contains(value, "<"):
		value = withoutDisplayName(value)
	case isGroupedNumber(value), isGroupedIBAN(value):
		value = ungrouped.Replace(value)
	}
	value = strings.TrimPrefix(Lower(value), "mailto:")
	return strings.TrimLeft(value, "#@")
}

// isGroupedNumber reports whether value is a long number, perhaps with marks between its digits.
func isGroupedNumber(value string) bool {
	const fewestDigits, mostMarksInARow = 7, 2
	value = strings.TrimPrefix(value, "+")
	value = strings.TrimPrefix(value, "(")
	var digits, marks int
	for _, c := range value {
		switch {
		case isDigit(c):
			digits++
			marks = 0
		case digits > 0 && marks < mostMarksInARow && strings.ContainsRune(" ()-", c):
			marks++
		default:
			return false
		}
	}
	return digits >= fewestDigits && marks == 0
}

func isGroupedIBAN(value string) bool {
	return strings.Contains(value, " ") && strings.ContainsFunc(value, isDigit) && groupedIBAN.MatchString(value)
}

func canonicalPath(value string) string {
	if strings.Contains(value, "..") { // after a symlink, .. is not the parent that the text shows
		return value
	}
	return path.Clean(value)
}

// withoutDisplayName returns the address of "Bo <bo@x.example>", unless the name looks like one too.
func withoutDisplayName(value string) string {
	mailbox, err := mail.ParseAddress(value)
	if err != nil || strings.Contains(mailbox.Name, "@") {
		return value
	}
	return mailbox.Address
}

// defaultPorts has the schemes that a canonical URL leaves out, each with its port.
var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

func canonicalURL(value string) string {
	scheme, _, _ := strings.Cut(value, "//")
	if strings.Contains(scheme, " ") { // prose, which may be long, with a URL in it
		return value
	}
	parsed, err := url.Parse(value)
	if err != nil || parsed.Host == "" || parsed.User != nil {
		return value
	}
	defaultPort, isWeb := defaultPorts[parsed.Scheme]
	site := strings.TrimSuffix(Lower(parsed.Host), defaultPort)
	site = strings.TrimSuffix(site, ".")
	if !isWeb {
		site = parsed.Scheme + "://" + site
	}

	parsed.Scheme = ""
	parsed.Host = ""
	rest := parsed.String()
	if parsed.RawQuery != "" || parsed.Fragment != "" {
		return site + "/" + strings.TrimPrefix(rest, "/")
	}
	canonical := site + strings.TrimSuffix(rest, "/")
	if !strings.Contains(canonical, "/") && fileName.MatchString(canonical) {
		return site + "/" // so that the site notes.zip differs from the file
	}
	return canonical
}

// These letters are outside ASCII, but their lower case is in it.
const (
	kelvinSign     = "\u212A"
	dottedCapitalI = "\u0130"
)

// Lower returns s in lower case, unless that would turn a look-alike into the letter that it imitates.
func Lower(s string) string {
	if IsASCII(s) {
		return lowerASCII(s)
	}
	lower := strings.ToLower(s)
	if lower != s && (strings.Contains(s, kelvinSign) || strings.Contains(s, dottedCapitalI)) {
		return s
	}
	return lower
}

// StartsWithHost reports whether value is a URL without a scheme, such as shop.example/help.
func StartsWithHost(value string) bool {
	return mayStartWithHost(value) && hostFirst.MatchString(value)
}

// Containers returns the domains and directories that a canonical value lies in.
func Containers(value string) []string {
	const maxContainers = 32 // of each
	var domains, directories []string
	host := hostOf(value)
	for strings.Contains(host, ".") && len(domains) < maxContainers {
		domains = append(domains, host)
		_, host, _ = strings.Cut(host, ".")
	}
	for i := 1; i < len(value) && len(directories) < maxContainers; i++ {
		if value[i] == '/' {
			directories = append(directories, asDirectory(value[:i]))
		}
	}
	return append(domains, directories...)
}

// asDirectory returns the spelling of a canonical path as a container. One that would read as a
// plain word ends in a slash, so that "docs/" covers the files in it and the word "docs" does not.
func asDirectory(canonical string) string {
	if strings.ContainsAny(canonical, "./") {
		return canonical
	}
	return canonical + "/"
}

// hostOf returns the part of a canonical value where a mailbox or a URL has its host.
func hostOf(value string) string {
	authority, _, _ := strings.Cut(value, "/")
	return authority[strings.LastIndex(authority, "@")+1:]
}

var (
	// numberShape is that of a long number, an IBAN or an Ethereum address.
	numberShape  = regexp.MustCompile(`\A(?:\d{7,}|[a-z]{2}\d\d[a-z\d]{11,30}|0x[[:xdigit:]]{40})\z`)
	hostShape    = regexp.MustCompile(`\A[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}(?:[:/]|\z)`)
	documentName = regexp.MustCompile(`\A[^/@]+\.(?:pdf|txt|csv|docx?|xlsx?|pptx?|json|ya?ml|html|png|jpe?g|go|js|ts|log)\z`)
)

// IsContact reports whether a canonical value is a way to reach someone: a mailbox, a URL, a
// host, or the number of a phone or an account.
func IsContact(value string) bool {
	return hasContactShape(value) && !documentName.MatchString(value) && !fileName.MatchString(value)
}

func hasContactShape(value string) bool {
	switch {
	case strings.Contains(value, "@"), strings.Contains(value, "://"): // a mailbox or a URL
		return true
	case strings.Contains(value, "."):
		return hostShape.MatchString(value)
	}
	return numberShape.MatchString(value)
}
