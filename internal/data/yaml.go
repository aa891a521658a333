package data

import (
	"bytes"
	"errors"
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
	// The library takes up to 2 KB for each item between brackets, and has no limit.
	if limit := max(o.MaxBytes/10, 1000); bytes.Count(src, []byte(",")) > limit {
		return Value{}, refuse.New(sinksafe.CodeTooLarge, "the YAML is over the limit of %d commas", limit)
	}
	if m := version12.FindIndex(src); m != nil {
		src = slices.Clone(src)
		src[m[1]-1] = '1'
	}
	deep := false
	limits := loaderlimits.New(loaderlimits.DepthFunc(func(depth int, _ *loaderlimits.DepthContext) error {
		if deep = depth > o.MaxDepth; deep {
			return o.tooDeep()
		}
		return nil
	}))
	loader, err := yaml.NewLoader(bytes.NewReader(src), yaml.WithPlugin(limits))
	if err != nil {
		return Value{}, err
	}

	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := loader.Load(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return Value{}, nil
		case errors.Is(err, io.EOF):
			c := yamlConverter{opts: o, anchors: map[*yaml.Node]converted{}}
			tree, err := c.convert(root, 0)
			return tree.Value, err
		case deep:
			return Value{}, o.tooDeep()
		case err != nil:
			return Value{}, explainYAML(err, src)
		case root != nil:
			return Value{}, at(&doc, sinksafe.CodeSyntax, "a second document starts here; send only one")
		}
		root = doc.Content[0]
		if root.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && documentMarker.MatchString(root.Value+"\n") {
			return Value{}, at(root, sinksafe.CodeUnsupported, "a document that is one block of text cannot hold --- or ...; put the text under a key")
		}
	}
}

func explainYAML(err error, src []byte) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case !ok:
		r := refuse.New(sinksafe.CodeSyntax, "invalid YAML")
		r.Detail = err.Error()
		return r
	case e.Stage == yaml.ReaderStage:
		return refuse.New(sinksafe.CodeSyntax, "the YAML is not plain UTF-8 text: %s", e.Message)
	case e.Mark.Index >= utf8.RuneCount(src) && (strings.Contains(e.ContextMsg, "flow") || strings.Contains(e.ContextMsg, "quoted")):
		return refuse.New(sinksafe.CodeTruncated, "the YAML is cut short, with a quote or bracket open; send all of it again")
	case strings.Contains(e.Message, "incompatible YAML document"), strings.Contains(e.Message, "unknown directive"):
		return refuse.New(sinksafe.CodeUnsupported, "YAML line %d: this directive is not supported; remove the line", e.Mark.Line)
	}
	cause := refuse.Clip(strings.TrimSpace(e.Message+" "+e.ContextMsg), 160)
	if oddAnchor.Match(lineOf(src, e.Mark.Line)) {
		cause += "; quote text that starts with & or *, and name anchors with letters, digits, - and _"
	}
	return refuse.New(sinksafe.CodeSyntax, "invalid YAML at line %d, column %d: %s", e.Mark.Line, e.Mark.Column, cause)
}

func lineOf(src []byte, number int) []byte {
	for line := range bytes.Lines(src) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}

func at(n *yaml.Node, code, format string, args ...any) error {
	return refuse.New(code, "YAML line %d: "+format, append([]any{n.Line}, args...)...)
}
