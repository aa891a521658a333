// Package destination finds the values in a call that say where its effect goes, for package
// provenance. Start at [Find].
//
// It errs towards finding too much, since a destination that is missed is not checked. So a
// declared path is matched more loosely than data.Selector matches a rule's: in any letter
// case, and through lists wherever they are met.
package destination

import (
	"net/mail"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A Destination is a value in a call, with the path that leads to it.
type Destination struct {
	Path  string
	Value string
}

// A Path is the keys that lead to a declared destination.
type Path []string

// ParsePath reads a path such as a.b or to[], and reports whether it is one.
func ParsePath(written string) (Path, bool) {
	selector, err := data.ParseSelector(written)
	if err != nil || selector.Optional || strings.Contains(selector.Steps[0], "$") {
		return nil, false
	}
	isListStep := func(step string) bool { return step == data.EveryElement }
	return slices.DeleteFunc(selector.Steps, isListStep), true
}

// Find returns the destinations at the declared paths. If there are none, it searches by name
// and shape, so that a misspelt path does not switch the check off.
func Find(arguments *data.Value, declared []Path) []Destination {
	f := finder{empty: map[*data.Value]bool{}}
	for _, keys := range declared {
		f.follow(arguments, "", keys)
	}
	if f.found == nil {
		f.search(arguments, "")
	}
	return f.found
}

// A finder collects destinations. Each of its methods takes a value and the path to it.
type finder struct {
	found []Destination
	// empty has the objects known to hold no destination, which each one around them would search again.
	empty map[*data.Value]bool
}

// follow takes what lies at the end of the keys.
func (f *finder) follow(v *data.Value, path string, keys Path) {
	if len(keys) == 0 {
		f.take(v, path)
		return
	}
	for i := range v.Items {
		item := &v.Items[i]
		switch {
		case v.Kind == data.Array:
			f.follow(item, path+"[]", keys)
		case matchesKey(item.Key, keys[0]):
			f.follow(item, join(path, item.Key), keys[1:])
		}
	}
}

// recipientKeys stand for one another: to declare one is to declare all.
var recipientKeys = []string{"to", "cc", "bcc"}

func matchesKey(written, declared string) bool {
	written = strings.ToLower(bareKey(written))
	declared = strings.ToLower(declared)
	areRecipients := slices.Contains(recipientKeys, written) && slices.Contains(recipientKeys, declared)
	return written == declared || areRecipients
}

// bareKey removes the brackets of a form's key, such as "to[]".
func bareKey(key string) string { return strings.Trim(key, "[] ") }

// take adds a value that is known to be a destination. Of an object it adds the parts that look
// like one, or else all.
func (f *finder) take(v *data.Value, path string) {
	switch v.Kind {
	case data.Array:
		forEachItem(v, path, f.take)
	case data.Object:
		f.takeObject(v, path)
	default:
		f.takeAll(v, path)
	}
}

func (f *finder) takeObject(v *data.Value, path string) {
	before := len(f.found)
	f.search(v, path)
	if len(f.found) > before {
		return
	}
	f.takeAll(v, path)
	if len(f.found) == before && len(v.Items) > 0 {
		f.empty[v] = true
	}
}

// takeAll adds every string and number in v.
func (f *finder) takeAll(v *data.Value, path string) {
	if f.empty[v] {
		return
	}
	if v.Kind == data.String || v.Kind == data.Number {
		f.add(path, v.Text)
	}
	forEachItem(v, path, f.takeAll)
}

// add adds one value, or each address if it is a list of them.
func (f *finder) add(path, text string) {
	values := mailboxesIn(text)
	if values == nil {
		values = []string{strings.TrimSpace(text)}
	}
	for _, value := range values {
		if value != "" {
			f.found = append(f.found, Destination{Path: path, Value: value})
		}
	}
}

// mailboxesIn returns the addresses of a text that is surely a list of mailboxes, or else nil.
func mailboxesIn(text string) []string {
	list, err := mail.ParseAddressList(strings.ReplaceAll(text, ";", ","))
	if err != nil {
		return nil
	}
	mayBeURL := strings.Contains(text, "/")
	hidesAddress := len(list) != strings.Count(text, "@") // as in a display name or a comment
	if mayBeURL || hidesAddress {
		return nil
	}
	var addresses []string
	for _, mailbox := range list {
		addresses = append(addresses, mailbox.Address)
	}
	return addresses
}

// forEachItem visits the items of v that could hold a destination, with their paths.
func forEachItem(v *data.Value, path string, visit func(item *data.Value, path string)) {
	listPath := path + "[]"
	for i := range v.Items {
		item := &v.Items[i]
		isEmpty := item.Text == "" && len(item.Items) == 0
		if isEmpty || item.Kind == data.Null || item.Kind == data.Bool {
			continue
		}
		if v.Kind == data.Array {
			visit(item, listPath)
		} else {
			visit(item, join(path, item.Key))
		}
	}
}

// join keeps only the end of a long path, since every value below it gets a copy.
func join(path, key string) string {
	const maxPathBytes = 200
	joined := strings.TrimPrefix(path+"."+key, ".")
	if len(joined) <= maxPathBytes {
		return joined
	}
	end := joined[len(joined)-maxPathBytes:]
	return "…" + strings.ToValidUTF8(end, "")
}
