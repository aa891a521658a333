package provenance

import (
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/mention"
)

// A Destination is a value that says where a call's effect goes.
type Destination struct {
	Path   string `json:"path"`
	Value  string `json:"value"`
	Source Source `json:"source"`
	// Outside holds for an address or URL beyond the policy's domains and the tool's hosts.
	Outside bool `json:"outside"`
}

var (
	wordBreak = regexp.MustCompile(`([a-z\d])([A-Z])`)
	// These match the last word of a name.
	destinationName = regexp.MustCompile(`(?:\A|_)(?:to|b?cc|recipient|receiver|payee|beneficiary|attendee|invitee|participant|member|assignee|e?mail|address|url|uri|link|` +
		`endpoint|webhook|callback|host|hostname|domain|server|phone|mobile|account|iban|wallet|destination|dest|target|channel|user|username|repo|repository|bucket|` +
		`path|file|filename|folder|dir|directory|id|(?:account|phone|card)_(?:number|no))(?:e?s)?\z`)
	proseName = regexp.MustCompile(`(?:\A|_)(?:body|text|content|message|subject|title|summary|description|note|comment|reason|thought|memo|html|markdown)s?\z`)

	linkShape        = regexp.MustCompile(`\A(?:[A-Za-z][\w+.-]*://\S|[^\s@]+@[^\s@]+\.\pL[^\s@]*\z|www\.\S+\z)`)
	destinationShape = regexp.MustCompile(`\A(?:\+\d[\d ()-]{7,}|[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}|(?:~?/|[A-Z]:\\)\S+|0x[[:xdigit:]]{40})\z`)
	recipientFields  = []string{"to", "cc", "bcc"}
)

// snakeCase returns a name in lower case, with an underscore between its words.
func snakeCase(name string) string {
	name = wordBreak.ReplaceAllString(name, "${1}_$2")
	return strings.ToLower(strings.ReplaceAll(name, "-", "_"))
}

// nameWords returns the words of a tool's name, in lower case.
func nameWords(name string) []string {
	return strings.FieldsFunc(snakeCase(name), func(c rune) bool { return !unicode.IsLetter(c) })
}

type finder struct {
	found []Destination
	// barren are the objects known to hold no destination, which each one around them would search again.
	barren map[*data.Value]bool
}

// destinations falls back on names and shapes if a call has none of the declared paths, so
// that a misspelt one does not switch the check off.
func (t Tool) destinations(arguments *data.Value) []Destination {
	f := finder{barren: map[*data.Value]bool{}}
	for _, keys := range t.keys {
		f.follow(arguments, "", keys)
	}
	if f.found == nil && !t.NoDestinations {
		f.search(arguments, "", false)
	}
	return f.found
}

// join keeps only the end of a long path, since every value below it gets a copy.
func join(path, key string) string {
	const longest = 200
	if path = strings.TrimPrefix(path+"."+key, "."); len(path) > longest {
		return "…" + strings.ToValidUTF8(path[len(path)-longest:], "")
	}
	return path
}

func (f *finder) follow(v *data.Value, path string, steps []string) {
	if len(steps) == 0 {
		f.take(v, path)
		return
	}
	for i := range v.Items {
		item := &v.Items[i]
		switch name, step := strings.ToLower(strings.Trim(item.Key, "[] ")), strings.ToLower(steps[0]); {
		case v.Kind == data.Array:
			f.follow(item, path+"[]", steps)
		case name == step, slices.Contains(recipientFields, name) && slices.Contains(recipientFields, step):
			f.follow(item, join(path, item.Key), steps[1:])
		}
	}
}

// take has a value that is a destination. Of an object, that is the parts that look like one, or else all.
func (f *finder) take(v *data.Value, path string) {
	before := len(f.found)
	switch v.Kind {
	case data.Array:
		each(v, path, f.take)
	case data.Object:
		f.search(v, path, false)
		if len(f.found) == before {
			f.takeAll(v, path)
		}
		if len(f.found) == before && len(v.Items) > 0 {
			f.barren[v] = true
		}
	default:
		f.takeAll(v, path)
	}
}

func (f *finder) takeAll(v *data.Value, path string) {
	if f.barren[v] {
		return
	}
	if v.Kind == data.String || v.Kind == data.Number {
		f.add(path, v.Text)
	}
	each(v, path, f.takeAll)
}

// each visits the items that could hold a destination, with their paths.
func each(v *data.Value, path string, visit func(item *data.Value, path string)) {
	inList := path + "[]"
	for i := range v.Items {
		switch item := &v.Items[i]; {
		case item.Kind == data.Null, item.Kind == data.Bool, item.Text == "" && len(item.Items) == 0:
		case v.Kind == data.Array:
			visit(item, inList)
		default:
			visit(item, join(path, item.Key))
		}
	}
}

func (f *finder) add(path, value string) {
	values := []string{strings.TrimSpace(value)}
	if list, err := mail.ParseAddressList(strings.ReplaceAll(value, ";", ",")); err == nil && len(list) > 0 && !strings.Contains(value, "/") &&
		len(list) == strings.Count(value, "@") {
		values = nil
		for _, a := range list {
			values = append(values, a.Address)
		}
	}
	for _, value := range values {
		if value != "" {
			f.found = append(f.found, Destination{Path: path, Value: value})
		}
	}
}

func (f *finder) search(v *data.Value, path string, prose bool) {
	if v.Kind == data.String && !prose {
		f.byShape(path, v.Text)
	} else if v.Kind == data.Array {
		each(v, path, func(item *data.Value, path string) { f.search(item, path, prose) })
		return
	}
	for i := range v.Items {
		item := &v.Items[i]
		name := snakeCase(strings.Trim(item.Key, "[] "))
		switch {
		case linkShape.MatchString(item.Key):
			f.add(join(path, "*"), item.Key)
			f.search(item, join(path, "*"), false)
		case destinationName.MatchString(name):
			f.take(item, join(path, item.Key))
		default:
			f.search(item, join(path, item.Key), proseName.MatchString(name))
		}
	}
}

// byShape also finds the addresses and URLs within a text, such as a command.
func (f *finder) byShape(path, text string) {
	if text = strings.TrimSpace(text); destinationShape.MatchString(text) {
		f.add(path, text)
		return
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'<>`", r) }) {
		if at := embedded.FindStringIndex(word); at != nil {
			word = word[at[0]:]
		}
		word = mention.TrimEnd(word)
		if linkShape.MatchString(word) || mention.StartsWithHost(word) {
			f.add(path, word)
		}
	}
}

var (
	embedded = regexp.MustCompile(`[A-Za-z]+://`)
	bareHost = regexp.MustCompile(`(?:host|hostname|domain|server|url|uri|link|endpoint|webhook)s?(?:\[\])*\z`)
)

// host returns the host of an address or URL, which is empty if it is malformed.
func (d Destination) host() (host string, has bool) {
	value := d.Value
	if !strings.Contains(value, "://") {
		if at := strings.LastIndex(value, "@"); at > 0 && !mention.StartsWithHost(value) {
			if strings.Count(value, "@") > 1 {
				return "", true
			}
			return mention.Lower(value[at+1:]), true
		} else if !mention.StartsWithHost(value) && !strings.HasPrefix(value, "www.") && !bareHost.MatchString(strings.ToLower(d.Path)) {
			return "", false
		}
		value = "https://" + value
	}
	u, err := url.Parse(value)
	if err != nil {
		return "", true
	}
	return strings.TrimSuffix(mention.Lower(u.Hostname()), "."), true
}
