package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// The library takes up to 2 KB for each item between brackets, and has no limit. So a
	// document may have one comma for each bytesPerComma of the size limit, or minCommaLimit.
	bytesPerComma = 10
	minCommaLimit = 1000

	// maxYAMLCauseBytes bounds what a refusal repeats of the library's message.
	maxYAMLCauseBytes = 160
)

var (
	// The library takes only the directive for 1.1. The versions differ in what
	// scalars mean, which is decided here and not there.
	version12 = regexp.MustCompile(`\A(?:[ \t]*(?:#.*)?\r?\n)*%YAML[ \t]+1\.2\b`)
	// The library takes fewer characters in an anchor's name than YAML allows.
	oddAnchor = regexp.MustCompile(`(?:^|\s)[&*][\w-]*[^\w\s,\]}-]`)
	// The library reads past these when the whole document is an unindented block of text.
	documentMarker = regexp.MustCompile(`(?:^|\s)(?:---|\.\.\.)\s`)
)

// ParseYAML parses at most one YAML document, from the result of Unwrap. With
// none, the value is null.
//
// The library is asked only for its syntax tree: building Go values from that is
// where its aliases and duplicate keys become costly.
func (o *Options) ParseYAML(src []byte) (Value, error) {
	maxCommas := max(o.MaxBytes/bytesPerComma, minCommaLimit)
	if bytes.Count(src, []byte(",")) > maxCommas {
		return Value{}, refuse.New(sinksafe.CodeTooLarge, "the YAML is over the limit of %d commas", maxCommas)
	}
	root, err := o.loadYAML(asVersion11(src))
	if err != nil || root == nil {
		return Value{}, err
	}
	c := yamlConverter{opts: o, anchors: map[*yaml.Node]converted{}}
	tree, err := c.convert(root, 0)
	return tree.Value, err
}

// asVersion11 returns src with a directive for YAML 1.2 changed to one for 1.1.
func asVersion11(src []byte) []byte {
	directive := version12.Find(src)
	if directive == nil {
		return src
	}
	changed := slices.Clone(src)
	changed[len(directive)-1] = '1'
	return changed
}

// loadYAML returns the syntax tree of the one document in src, or nil if there is none.
func (o *Options) loadYAML(src []byte) (*yaml.Node, error) {
	isTooDeep := false // kept here, since the library rewords the error
	limitDepth := func(depth int, _ *loaderlimits.DepthContext) error {
		isTooDeep = depth > o.MaxDepth
		if isTooDeep {
			return o.tooDeep()
		}
		return nil
	}
	limits := loaderlimits.New(loaderlimits.DepthFunc(limitDepth))
	loader, err := yaml.NewLoader(bytes.NewReader(src), yaml.WithPlugin(limits))
	if err != nil {
		return nil, err
	}

	var root *yaml.Node
	for {
		var document yaml.Node
		err := loader.Load(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case isTooDeep:
			return nil, o.tooDeep()
		case err != nil:
			return nil, explainYAML(err, src)
		case root != nil:
			return nil, refuseAt(&document, sinksafe.CodeSyntax, "a second document starts here; send only one")
		}
		root = document.Content[0]
		if isBlockText(root) && documentMarker.MatchString(root.Value+"\n") {
			return nil, refuseAt(root, sinksafe.CodeUnsupported, "a document that is one block of text cannot hold --- or ...; put the text under a key")
		}
	}
}

// isBlockText reports whether n is a scalar that starts with | or >.
func isBlockText(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// explainYAML turns the library's error into a rejection.
func explainYAML(err error, src []byte) error {
	loadErr, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		rejection := refuse.New(sinksafe.CodeSyntax, "invalid YAML")
		rejection.Detail = err.Error()
		return rejection
	}
	isAtEnd := loadErr.Mark.Index >= utf8.RuneCount(src)
	isUnclosed := strings.Contains(loadErr.ContextMsg, "flow") || strings.Contains(loadErr.ContextMsg, "quoted")
	isDirective := strings.Contains(loadErr.Message, "incompatible YAML document") || strings.Contains(loadErr.Message, "unknown directive")
	switch {
	case loadErr.Stage == yaml.ReaderStage:
		return refuse.New(sinksafe.CodeSyntax, "the YAML is not plain UTF-8 text: %s", loadErr.Message)
	case isAtEnd && isUnclosed:
		rejection := refuse.New(sinksafe.CodeTruncated, "the YAML is cut short, with a quote or bracket open; send all of it again")
		lastLine := 1 + bytes.Count(bytes.TrimRight(src, " \t\r\n"), []byte("\n"))
		rejection.Detail = fmt.Sprintf("line %d: the file ends with a quote or bracket still open", min(loadErr.ContextMark.Line, lastLine))
		return rejection
	case isDirective:
		return refuse.New(sinksafe.CodeUnsupported, "YAML line %d: this directive is not supported; remove the line", loadErr.Mark.Line)
	}
	message := strings.TrimSpace(loadErr.Message + " " + loadErr.ContextMsg)
	cause := refuse.Clip(message, maxYAMLCauseBytes)
	if isUnclosed && loadErr.ContextMark.Line < loadErr.Mark.Line {
		cause += fmt.Sprintf(" that starts at line %d", loadErr.ContextMark.Line)
	}
	cause += likelyCause(src, loadErr.Mark.Line)
	return refuse.New(sinksafe.CodeSyntax, "invalid YAML at line %d, column %d: %s", loadErr.Mark.Line, loadErr.Mark.Column, cause)
}

var (
	tabIndent = regexp.MustCompile(`\A *\t`)
	// oddSeparator matches a space that YAML does not count as one, where it needs one.
	oddSeparator = regexp.MustCompile(`(?:\A *-?|:)[\x{A0}\x{2007}\x{202F}\x{3000}]`)
	// reservedStart matches a value that starts with a character which YAML keeps for itself.
	reservedStart = regexp.MustCompile("(?:[-:] |[\\[{,]) *[@`%]")
)

// likelyCause names what a person cannot see of a syntax error, or returns "". The parser can
// notice such a fault a line late.
func likelyCause(src []byte, number int) string {
	line := lineOf(src, number)
	if tabIndent.Match(line) {
		return "; the line is indented with a tab, so use spaces"
	}
	for _, suspect := range []int{number, number - 1} {
		if oddSeparator.Match(lineOf(src, suspect)) {
			return fmt.Sprintf("; line %d has a no-break or wide space, so type a plain one", suspect)
		}
	}
	if reservedStart.Match(line) {
		return "; quote text that starts with @, ` or %"
	}
	if oddAnchor.Match(line) {
		return "; quote text that starts with & or *, and name anchors with letters, digits, - and _"
	}
	return ""
}

// lineOf returns the line with that number, counted from 1, or nil.
func lineOf(src []byte, number int) []byte {
	current := 0
	for line := range bytes.Lines(src) {
		current++
		if current == number {
			return line
		}
	}
	return nil
}

// refuseAt returns a rejection that names the line of n.
func refuseAt(n *yaml.Node, code, format string, args ...any) error {
	return refuse.New(code, "YAML line %d: %s", n.Line, fmt.Sprintf(format, args...))
}
