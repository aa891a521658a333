package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/label"
)

// spanning has the secrets of a JSON document that no single token shows: a value that its
// name gives away, and a private key that comes as a list of its lines.
type spanning struct {
	rules    *RuleSet
	document []byte

	// These have offsets in the document, and lose their front as the tokens go by.
	keys   []Match
	values []label.Value

	previous token
}

// findSpanning scans a document as it is written.
func findSpanning(rules *RuleSet, document []byte) (spanning, error) {
	keys, err := findKeys(rules, document)
	if err != nil {
		return spanning{}, err
	}
	found := spanning{rules: rules, document: document, keys: keys}
	if rules.hasLabels() {
		found.values, _ = new(label.Scanner).Scan(document, true)
	}
	return found, nil
}

func findKeys(rules *RuleSet, document []byte) ([]Match, error) {
	if !bytes.Contains(document, []byte("PRIVATE KEY")) {
		return nil, nil
	}
	var keys []Match
	_, err := Text(rules, string(document), func(m Match) {
		if m.Rule.SpansStrings && m.Rule.Action == Mask {
			keys = append(keys, m)
		}
	})
	slices.SortStableFunc(keys, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	return keys, err
}

// partsIn returns the parts of those secrets that lie in t, with offsets in its text. It must be
// given each token in turn.
func (s *spanning) partsIn(t token) []Match {
	parts := slices.Concat(s.labelledIn(t), s.keyIn(t), s.memberIn(t))
	s.previous = t
	return parts
}

// labelledIn returns the parts of a token that a label before it gives away.
func (s *spanning) labelledIn(t token) []Match {
	for len(s.values) > 0 && s.values[0].End <= t.start {
		s.values = s.values[1:]
	}
	if t.isName {
		return nil
	}
	var parts []Match
	offsets := newDecodedOffsets(s.document, t)
	for _, value := range s.values {
		if value.Start >= t.end {
			break
		}
		rule := s.rules.byLabel[value.Kind]
		isLabelledFromOutside := value.Label < t.start && value.Start >= t.start
		if rule == nil || !isLabelledFromOutside {
			continue
		}
		start := offsets.of(value.Start)
		end := offsets.of(value.End)
		if start < end {
			parts = append(parts, Match{rule, start, end})
		}
	}
	return parts
}

// keyIn returns a string that is one part of a private key, up to the end of the key's last line.
func (s *spanning) keyIn(t token) []Match {
	for len(s.keys) > 0 && s.keys[0].End <= t.start {
		s.keys = s.keys[1:]
	}
	isStringValue := t.isString && !t.isName
	if !isStringValue || t.text == "" || len(s.keys) == 0 {
		return nil
	}
	key := s.keys[0]
	isWithinToken := t.start <= key.Start && key.End <= t.end
	if key.Start >= t.end || isWithinToken {
		return nil
	}

	end := len(t.text)
	hasLastLine := s.document[key.End-1] == '-'
	if hasLastLine {
		offsets := newDecodedOffsets(s.document, t)
		end = offsets.of(key.End)
	}
	return []Match{{key.Rule, 0, end}}
}

// memberIn applies the patterns that span a name and its value. Each such name has the word "secret".
func (s *spanning) memberIn(t token) []Match {
	if !s.previous.isName || !strings.Contains(strings.ToLower(s.previous.text), "secret") {
		return nil
	}
	name := s.previous.text + ": "
	member := scanner{rules: s.rules, text: []byte(name + t.text)}
	member.scan(true)

	var parts []Match
	for _, m := range member.matches {
		if m.Rule.SpansMember && m.Start == len(name) {
			parts = append(parts, Match{m.Rule, 0, m.End - len(name)})
		}
	}
	return parts
}
