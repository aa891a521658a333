package markdown

import (
	"bytes"
	"crypto/rand"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// footnoteIDs matches the ids of notes and of references to them.
const footnoteIDs = `\Anote-[a-z2-7]+-fn(?:ref[0-9]*)?:[0-9]+\z`

// idPrefixKey is where a document's metadata has the start of its ids.
const idPrefixKey = "idPrefix"

func mayHaveFootnotes(source []byte) bool {
	return bytes.Contains(source, []byte("[^")) && bytes.Contains(source, []byte("]:"))
}

// chooseIDPrefix gives a document ids that the model cannot choose, and that no other part of
// the page has, not even a second copy of the same answer.
func chooseIDPrefix(document ast.Node) {
	const length = 13 // 65 bits
	random := strings.ToLower(rand.Text()[:length])
	document.OwnerDocument().AddMeta(idPrefixKey, []byte("note-"+random+"-"))
}

func idPrefixOf(node ast.Node) []byte {
	prefix, _ := node.OwnerDocument().Metadata()[idPrefixKey].([]byte)
	return prefix
}
