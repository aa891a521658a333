package label

import (
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// readKubernetesData starts on the data or the stringData of a Secret. kubectl prints the
// kind after the data, too late for a stream, so there base64 tells a Secret from a ConfigMap.
func readKubernetesData(r *reader, at int) outcome {
	end := skipQuote(r, at)
	if r.at(end) != ':' {
		return outcome{}
	}
	start := startOfIdentifier(r, at)
	var c container
	c.name = name{kind: Secret, strength: strong, text: r.slice(start, at), start: start}
	if c.text != "data" && c.text != "stringData" {
		return outcome{}
	}

	before := r.slice(at-maxCommand, at)
	version := strings.LastIndex(before, "apiVersion")
	kind := lastKind(before[max(0, version):])
	isManifest := version >= 0 || strings.Contains(before, "Opaque")
	isYAML := !strings.Contains(before, "{")
	switch {
	case kind == "Secret", c.text == "stringData" && (isManifest || isYAML):
		c.holds = onlySecrets
	case isManifest && kind != "ConfigMap":
		c.holds = encodedSecrets
	default:
		return outcome{}
	}
	c.quoted = end > at
	c.line = lineBefore(r, c.startWithQuote(r))
	return outcome{resume: end, members: c.open}
}

// lastKind returns the value of the last field called kind, if there is one.
func lastKind(text string) string {
	at := strings.LastIndex(text, "kind")
	if at < 0 {
		return ""
	}
	r := &reader{text: []byte(text), final: true}
	_, value, ok := readKey(r, at)
	if !ok {
		return ""
	}
	value = skipQuote(r, value)
	return r.slice(value, r.skipWord(value))
}

// isEncoded reports whether text is the base64 of a text or of random bytes, and not a word or a hash that happens to decode.
func isEncoded(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(decoded) < minStated {
		return false
	}
	isUnprintable := func(c rune) bool { return !unicode.IsPrint(c) && !unicode.IsSpace(c) }
	if utf8.Valid(decoded) && !strings.ContainsFunc(string(decoded), isUnprintable) {
		return true
	}
	return placeholder.HasBothCases(text) && isOpaque(text) && placeholder.LooksRandom(text)
}
