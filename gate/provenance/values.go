package provenance

import (
	"bytes"
	"iter"
	"net/mail"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const ibanShape = `[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?`

var (
	groupedNumber = regexp.MustCompile(`\A(?:\+?\(?\d(?:[ ()-]{0,2}\d){6,}|(?i:` + ibanShape + `(?: [A-Z\d]{1,3})?))\z`)
	ungrouped     = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", "+", "")
	// Some top-level domains are also the extensions of files, and naming such a file names no site.
	fileName  = regexp.MustCompile(`\A[^/]+\.(?:zip|md|sh|py|rs|pl|mov|so|ps|tf|pm|cab|java|pub)\z`)
	hostFirst = regexp.MustCompile(`\A[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\.?(?::\d+)?[/?]`)
)

// canonical gives one spelling to the ways of writing a value that surely mean the same.
// What only looks alike stays different, and so is unseen.
func canonical(value string) string {
	if value = strings.TrimSpace(value); value != "" && plainWord(value) == len(value) {
		return lower(value)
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
	return strings.TrimLeft(strings.TrimPrefix(lower(value), "mailto:"), "#@")
}

func canonicalURL(value string) string {
	u, err := url.Parse(value)
	if err != nil || u.Host == "" || u.User != nil {
		return value
	}
	host := strings.TrimSuffix(lower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	if host = strings.TrimSuffix(host, "."); u.Scheme != "http" && u.Scheme != "https" {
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

// lower leaves alone the few letters, such as the Kelvin sign, whose lower case is in ASCII.
func lower(s string) string {
	if strings.ContainsAny(s, "\u212A\u0130") {
		return s
	}
	return strings.ToLower(s)
}

// containers returns the domains and folders that a canonical value lies in.
func containers(value string) (all []string) {
	const most = 32
	host, _, _ := strings.Cut(value, "/")
	for host = host[strings.LastIndex(host, "@")+1:]; strings.Contains(host, ".") && len(all) < most; _, host, _ = strings.Cut(host, ".") {
		all = append(all, host)
	}
	for i := 1; i < len(value) && len(all) < 2*most; i++ {
		if value[i] == '/' && strings.ContainsAny(value[:i], "./") {
			all = append(all, value[:i])
		}
	}
	return all
}

var (
	numberLike = regexp.MustCompile(`\d[\d .-]*\d`)
	notDigits  = regexp.MustCompile(`\D`)
)

// tidied returns what a tool could make of its arguments before it repeats them.
func tidied(arguments string) string {
	all := escape.ReplaceAllStringFunc(arguments, func(s string) string {
		decoded, _ := url.PathUnescape(s) // it is well formed
		return decoded
	})
	return all + " " + numberLike.ReplaceAllStringFunc(arguments, func(s string) string { return strings.TrimLeft(notDigits.ReplaceAllString(s, ""), "0") })
}

var escape = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// keysIn returns the first values of a text, up to room. A tool's output can be far larger
// than a call, so it keeps no tree and no list of tokens.
func keysIn(text string, room int) map[key]bool {
	keys := map[key]bool{}
	for part := range partsOf(text) {
		keys[keyOf(canonical(part))] = true
		for token := range tokenize(part) {
			if len(keys) > room {
				return keys
			}
			for _, value := range token.values {
				keys[keyOf(value)] = true
			}
		}
	}
	return keys
}

// partsOf yields each string, name and number of JSON, or else the whole text.
func partsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		document := jsontext.Value(text)
		if text != "" && !document.IsValid() {
			yield(text)
			return
		}
		dec := jsontext.NewDecoder(bytes.NewBuffer(document))
		for token, err := dec.ReadToken(); err == nil; token, err = dec.ReadToken() {
			if part := token.String(); part != "" && (token.Kind() == '"' || token.Kind() == '0') && !yield(part) {
				return
			}
		}
	}
}
