package starter

import (
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	readingVerbs = strings.Fields("get list read search find describe show view count")

	changingVerbs = strings.Fields(`add append apply approve cancel clear create delete deploy destroy drop edit
		exec execute insert install kill mark modify move pay publish purge put remove rename replace reset
		restart revoke save send set submit update upload upsert write`)

	// outwardArguments let a tool that changes nothing carry data out, or run what the model has written.
	outwardArguments = strings.Fields("url urls uri sql command script")

	word = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
)

// IsReading reports whether a tool seems only to read. Its server's annotations must say so or,
// where it has none, the verb that its name starts with. Doubt counts against it.
func IsReading(tool *mcp.Tool) bool {
	words := wordsOf(tool.Name)
	if hasAny(words, changingVerbs) || hasAny(argumentWords(tool), outwardArguments) {
		return false
	}
	if tool.Annotations != nil {
		return tool.Annotations.ReadOnlyHint
	}
	if hasAny(words, []string{"and", "or", "query"}) { // which may hide anything
		return false
	}
	return hasAny(words[:min(len(words), 1)], readingVerbs)
}

func wordsOf(name string) []string {
	var words []string
	for _, found := range word.FindAllString(name, -1) {
		words = append(words, strings.ToLower(found))
	}
	return words
}

func argumentWords(tool *mcp.Tool) []string {
	document, _ := tool.InputSchema.(map[string]any)
	properties, _ := document["properties"].(map[string]any)
	var words []string
	for name := range properties {
		words = append(words, wordsOf(name)...)
	}
	return words
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(wanted, w) })
}
