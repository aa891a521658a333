package destination

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/mention"
)

var (
	// These match the last word of a key in snake case.
	destinationKey = regexp.MustCompile(`(?:\A|_)(?:to|b?cc|recipient|receiver|payee|beneficiary|attendee|invitee|participant|member|assignee|e?mail|address|url|uri|link|` +
		`endpoint|webhook|callback|host|hostname|domain|server|phone|mobile|account|iban|wallet|destination|dest|target|channel|user|username|repo|repository|bucket|` +
		`path|file|filename|folder|dir|directory|id|(?:account|phone|card)_(?:number|no))(?:e?s)?\z`)
	proseKey = regexp.MustCompile(`(?:\A|_)(?:body|text|content|message|subject|title|summary|description|note|comment|reason|thought|memo|html|markdown)s?\z`)

	urlOrMailbox = regexp.MustCompile(`\A(?:` +
		`[A-Za-z][\w+.-]*://\S|` + // a URL
		`[^\s@]+@[^\s@]+\.\pL[^\s@]*\z|` + // a mailbox
		`www\.\S+\z)`)
	numberOrPath = regexp.MustCompile(`\A(?:` +
		`\+\d[\d ()-]{7,}|` + // a phone number
		`[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}|` + // an IBAN
		`(?:~?/|[A-Z]:\\)\S+|` + // an absolute path
		`0x[[:xdigit:]]{40})\z`) // an Ethereum address
	urlScheme = regexp.MustCompile(`[A-Za-z]+://`)
)

// search adds what looks like a destination in v, by its key or by its shape.
func (f *finder) search(v *data.Value, path string) {
	switch v.Kind {
	case data.String:
		f.searchText(v.Text, path)
	case data.Array:
		forEachItem(v, path, f.search)
	case data.Object:
		f.searchMembers(v, path)
	}
}

// searchProse is search for a field such as a message's body, whose text may name anything.
func (f *finder) searchProse(v *data.Value, path string) {
	switch v.Kind {
	case data.Array:
		forEachItem(v, path, f.searchProse)
	case data.Object:
		f.searchMembers(v, path)
	}
}

func (f *finder) searchMembers(object *data.Value, path string) {
	for i := range object.Items {
		member := &object.Items[i]
		key := mention.SnakeCase(bareKey(member.Key))
		switch {
		case urlOrMailbox.MatchString(member.Key): // a map keyed by destination
			f.add(join(path, "*"), member.Key)
			f.search(member, join(path, "*"))
		case destinationKey.MatchString(key):
			f.take(member, join(path, member.Key))
		case proseKey.MatchString(key):
			f.searchProse(member, join(path, member.Key))
		default:
			f.search(member, join(path, member.Key))
		}
	}
}

// searchText adds a text that has the shape of a destination, or else the mailboxes and URLs
// within it, as in a command line.
func (f *finder) searchText(text, path string) {
	text = strings.TrimSpace(text)
	if numberOrPath.MatchString(text) {
		f.add(path, text)
		return
	}
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if scheme := urlScheme.FindStringIndex(word); scheme != nil {
			word = word[scheme[0]:] // as in --url=https://…
		}
		word = mention.TrimEnd(word)
		if urlOrMailbox.MatchString(word) || mention.StartsWithHost(word) {
			f.add(path, word)
		}
	}
}

func endsWord(c rune) bool { return strings.ContainsRune(" \t\r\n\"'<>`", c) }
