package param

import (
	"errors"
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/netname"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A urlPattern is an endpoint's URL, with its slots.
type urlPattern struct {
	origin    string
	pieces    []string // the text around the slots
	pathSlots int      // how many are in the path; the rest are in the query
}

// slotInEscape matches a slot whose value would finish an escape, as in %2{}.
var slotInEscape = regexp.MustCompile(`%.?\{\}`)

func parseURLPattern(text string) (urlPattern, error) {
	u, err := netname.ParseURL(text) // a slot in the host or the port does not parse
	if err != nil {
		return urlPattern{}, err
	}
	path, query, _ := strings.Cut(text, "?")
	withoutSlots := strings.ReplaceAll(text, slot, "")
	switch {
	case strings.Contains(text, "#"):
		return urlPattern{}, errors.New("it has a fragment")
	case strings.ContainsAny(withoutSlots, "{}"):
		return urlPattern{}, errors.New("it has a brace that is not part of a {} slot")
	case netname.MayTraverse(path):
		return urlPattern{}, errors.New("it has a dot segment")
	case slotInEscape.MatchString(text):
		return urlPattern{}, errors.New("it has a slot inside an escape")
	case hasSlotInName(query):
		return urlPattern{}, errors.New("a slot in the query must be in a value, not in a name")
	}
	return urlPattern{
		origin:    u.Origin(),
		pieces:    strings.Split(text, slot),
		pathSlots: strings.Count(path, slot),
	}, nil
}

func hasSlotInName(query string) bool {
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		if strings.Contains(name, slot) {
			return true
		}
	}
	return false
}

// fill returns the URL with the escaped values in its slots.
func (p urlPattern) fill(values []string) (string, error) {
	if slots := len(p.pieces) - 1; len(values) != slots {
		return "", wrongCount(len(values), slots)
	}
	var filled strings.Builder
	filled.WriteString(p.pieces[0])
	for i, value := range values {
		if err := p.checkValue(i, value); err != nil {
			return "", err
		}
		filled.WriteString(netname.EscapeValue(value))
		filled.WriteString(p.pieces[i+1])
	}

	// The whole path is checked, since values and fixed text can form a dot segment together.
	path, _, _ := strings.Cut(filled.String(), "?")
	if netname.MayTraverse(path) {
		return "", refuse.New(sinksafe.CodeInvalidValue, "a value in the path must not be . or .., in any spelling")
	}
	return filled.String(), nil
}

// checkValue checks the value for the slot at index i.
func (p urlPattern) checkValue(i int, value string) error {
	if len(value) > netname.MaxURLBytes {
		return inSlot(i, refuse.TooLarge("the text", netname.MaxURLBytes))
	}
	if err := checkText(i, value); err != nil {
		return err
	}
	if i < p.pathSlots && !isOneSegment(value) {
		return invalid(i, "must be one path segment: not empty, and with no slash")
	}
	return nil
}

// isOneSegment reports whether value stays one segment on a server that decodes it again.
func isOneSegment(value string) bool {
	isBlank := strings.TrimSpace(value) == ""
	return !isBlank && !strings.ContainsAny(netname.Unescape(value), `/\`)
}
