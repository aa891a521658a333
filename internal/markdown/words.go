package markdown

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// A longer word is handled half of this at a time, so that no URL's start is missed.
const maxWord = 512

// word handles a run of ASCII that holds no other construct.
func (f *filter) word(i int) int {
	end, plain := i, true
	for c := f.at(end); end < i+maxWord && c > ' ' && c < 0x7F && !oneOf(c, "`<[]!"); c = f.at(end) {
		plain = plain && !oneOf(c, `.:/@&\`)
		if end++; c == '\\' && isPunct(f.at(end)) {
			end++
		}
	}
	stop := end
	if end >= i+maxWord {
		stop = i + maxWord/2
	}
	if plain || f.starved {
		return f.keep(i, stop)
	}

	url := startOfURL(f.text[i:min(end+1, len(f.text))])
	if url >= 0 {
		url += i
		end, stop = url, min(stop, url)
	}
	// Some renderers look for URLs after they have decoded the text.
	if text := decode(f.text[i:end]); text != f.text[i:end] {
		if at := startOfURL(text + "a"); at >= 0 {
			f.nameHost(cmp.Or(hostOf(text[at:]), "link"), end)
			return end
		}
	}
	next := f.defuse(i, stop, url)
	if next != url {
		return next
	}
	if slashes := len(f.text[i:next]) - len(strings.TrimRight(f.text[i:next], `\`)); slashes%2 == 1 {
		f.emit(`\`) // or it would escape what stands for the URL
	}
	return f.bareURL(next)
}

// startOfURL returns where GFM would start a link in s, or -1.
func startOfURL(s string) int {
	for i := range len(s) {
		if !oneOf(s[i]|0x20, "hfw") {
			continue
		}
		for _, start := range []string{"https://", "http://", "ftp://", "www."} {
			if rest := s[i:]; len(rest) > len(start) && hasPrefixFold(rest, start) && isWordy(rest[len(start)]) && (start != "www." || i == 0 || !isAlnum(s[i-1])) {
				return i
			}
		}
	}
	return -1
}

var (
	entity         = regexp.MustCompile(`&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});`)
	escapeOrEntity = regexp.MustCompile(`\\[[:punct:]]|` + entity.String())
)

// decode resolves markdown's escapes and entities.
func decode(s string) string {
	if !strings.ContainsAny(s, `\&`) {
		return s
	}
	return escapeOrEntity.ReplaceAllStringFunc(s, func(found string) string {
		if found[0] == '\\' {
			return found[1:]
		}
		if text := html.UnescapeString(found); text == ";" || !strings.HasSuffix(text, ";") { // package html also takes a prefix
			return text
		}
		return found
	})
}

// hiddenEntity returns the length of an entity at the start of s that stands for a
// hiding character, or 0.
func hiddenEntity(s string) int {
	end := strings.IndexByte(s[:min(len(s), 12)], ';') + 1
	if r, _ := utf8.DecodeRuneInString(decode(s[:end])); strings.HasPrefix(s, "&#") && (invisible.Hides(r) || r >= 0xE0100 || 0xFE00 <= r && r < 0xFE0E) {
		return end
	}
	return 0
}

// defuse emits a word with a backslash wherever a renderer might find an email
// address or a link with no scheme. That changes nothing that is shown.
func (f *filter) defuse(i, stop, url int) int {
	for i < stop {
		n := 1
		switch c := f.text[i]; {
		case c == '\\' && isPunct(f.at(i+1)):
			n = 2
		case c == '\\' && f.at(i+1) == '\n' && f.last == '\\': // goldmark would take the next line's first as escaped
			f.emit(" ")
		case c == '\\' && f.at(i+1) == cut:
			f.emit(`\`)
		case c == '&' && hiddenEntity(f.text[i:]) > 0:
			f.emit("\uFFFD")
			i += hiddenEntity(f.text[i:])
			continue
		case c == '@' && !isSpace(f.last) && !isSpace(f.at(i+1)),
			c == '.' && !isSpace(f.last) && (f.topLevelDomainAt(i+1, url) || i >= 3 && hasPrefixFold(f.text[i-3:], "www") && !isSpace(f.at(i+1))),
			c == '/' && f.last == '/' && !isSpace(f.at(i+1)) && (i < 3 || f.text[i-2] != ':' || oneOf(f.text[i-3]|0x20, "ps")):
			f.emit(`\`)
		}
		i = f.keep(i, i+n)
	}
	return i
}

// These, and those of countries, are what markdown-it links with no scheme.
var topLevelDomains = strings.Fields("biz com edu gov net org pro web xxx aero asia coop info museum name shop")

// topLevelDomainAt takes the index of the URL that follows, or -1.
func (f *filter) topLevelDomainAt(i, url int) bool {
	end := i
	for isAlnum(f.at(end)) && end-i < 8 && (end != url || end == i) {
		end++
	}
	switch name := strings.ToLower(f.text[i:end]); {
	case name == "":
		return f.at(i) == 0xD0 || f.at(i) == 0xD1 || f.at(i) == 0xC5 || f.at(i) == cut // .рф, and ſ folds to s
	case len(name) == 2:
		_, icann := publicsuffix.PublicSuffix("a." + name)
		return icann || slices.Contains([]string{"xn", "an", "bl", "bq", "eh", "mf", "tp", "um", "za"}, name)
	default:
		return slices.Contains(topLevelDomains, name)
	}
}

// simpleURL matches one that every renderer links whole.
var simpleURL = regexp.MustCompile(`\A(?:https?://)?(?:[a-z0-9]+(?:[-.][a-z0-9]+)*)(?::[0-9]+)?(?:/|/(?:[/?]?[-+=&#%]*[A-Za-z0-9]+(?:[._][A-Za-z0-9]+)*)+/?)?\z`)

// bareURL keeps a listed URL, in < > unless its ends are beyond doubt.
func (f *filter) bareURL(i int) int {
	end := f.endOfURL(i)
	raw := f.text[i:end]
	listed := f.policy.bareLink(decode(raw))
	after := f.at(f.skip(end, ".,:;!?)*"))
	switch unchanged := listed == raw || listed == "http://"+raw; {
	case listed == "" || f.at(end) == cut:
		f.nameHost(cmp.Or(hostOf(decode(raw)), "link"), end)
	case unchanged && f.inLink,
		unchanged && !f.nested && isSpace(after) && (isSpace(f.last) || oneOf(f.last, "(*")) && simpleURL.MatchString(raw) && len(hostOf(raw)) < 64:
		f.emit(raw)
	default:
		f.emit("<", encode(listed), ">")
	}
	return end
}

// endOfURL takes letters beyond ASCII only where a part starts, since Chinese text
// follows a URL with no space.
func (f *filter) endOfURL(i int) int {
	end, open := i, 0
	for c := f.at(end); c > ' ' && !oneOf(c, "<>`\"[]|") && (c != ')' || open > 0); c = f.at(end) {
		r, size := utf8.DecodeRuneInString(f.text[end:])
		if before := f.text[max(end-1, i)]; c >= 0x7F && (!unicode.In(r, unicode.L, unicode.M, unicode.N) || r >= 0x2E80 && isAlnum(before)) {
			break
		}
		if c == '\\' && isPunct(f.at(end+1)) {
			size++
		}
		open += strings.Count(string(c), "(") - strings.Count(string(c), ")")
		end += size
	}
	for oneOf(f.text[end-1], ".,:;!?*_~'(") && f.text[end-2] != '\\' && end-i > len("www.a") {
		end--
	}
	return end
}
