package markdown

import (
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
	"golang.org/x/net/html"

	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/mermaid"
)

// diagramPolicy judges the URLs of a diagram as those of the text are judged.
type diagramPolicy struct{ policy *Policy }

func (d diagramPolicy) LinkURL(destination string) string  { return d.policy.linkURL(destination) }
func (d diagramPolicy) ImageURL(destination string) string { return d.policy.imageURL(destination) }

// A diagramFence is the state of a fence that clients draw with Mermaid.
type diagramFence struct {
	isDrawn    bool
	diagram    mermaid.Diagram
	inLongLine bool
}

// diagramLine handles a line of a diagram, or as much of it as the window holds. Clients draw
// what has arrived, so no part of a line is passed on before all of it is judged.
func (f *filter) diagramLine() int {
	end := f.lineEnd(0)
	switch {
	case f.starved:
		return 0
	case end == 0:
		f.fence.inLongLine = false
		return f.restOfCodeLine()
	case f.fence.inLongLine:
		f.emit(mermaid.RestOfLongLine(f.text[:end]))
	default:
		f.emit(f.fence.diagram.Line(diagramPolicy{f.policy}, f.text[:end]))
		f.fence.inLongLine = f.at(end) == truncated
	}
	return end
}

// editDiagram judges a block of code, if clients draw it.
func (e *treeEditor) editDiagram(block *ast.CodeBlock) {
	if mermaid.IsDiagram(block.Info.Value(e.source)) {
		judged := mermaid.Filter(diagramPolicy{e.policy}, block.Value.Str(e.source))
		block.Value = text.NewLinesFromString(judged)
	}
}

// isDiagramClass reports whether an attribute of the model's own HTML would have a client draw
// the element. Its text may be split over any number of tags, so it is not drawn at all.
func isDiagramClass(a html.Attribute) bool {
	return a.Key == "class" && mermaid.IsDiagram(invisible.WithoutBlanks(a.Val)) // since the page is cleaned later
}
