package markdown

import (
	"bytes"
)

// escapes has the character references that html.EscapeString writes, and so bluemonday too.
var escapes = [256]string{'&': "&amp;", '\'': "&#39;", '<': "&lt;", '>': "&gt;", '"': "&#34;", '\r': "&#13;"}

// writeEscaped writes what html.EscapeString would return, and needs no copy of the text.
func writeEscaped(out *bytes.Buffer, text string) {
	for {
		length := literalLength(text)
		out.WriteString(text[:length])
		if length == len(text) {
			return
		}
		out.WriteString(escapes[text[length]])
		text = text[length+1:]
	}
}

// literalLength counts the bytes at the start of text that need no escape.
func literalLength(text string) int {
	for i := range len(text) {
		if escapes[text[i]] != "" {
			return i
		}
	}
	return len(text)
}
