package param

import (
	"slices"
	"text/template/parse"
)

// survey adds to names each field or method that a template's source names. It also
// makes each turn of a loop write, so that the page's buffer can count the turns.
func survey(names map[string]bool, nodes ...parse.Node) {
	note := func(found []string) {
		for _, name := range found {
			names[name] = true
		}
	}
	branch := func(b *parse.BranchNode) { survey(names, b.Pipe, b.List, b.ElseList) }
	for _, node := range nodes {
		switch n := node.(type) {
		case *parse.FieldNode:
			note(n.Ident)
		case *parse.VariableNode:
			note(n.Ident)
		case *parse.ChainNode:
			note(n.Field)
			survey(names, n.Node)
		case *parse.ActionNode:
			survey(names, n.Pipe)
		case *parse.TemplateNode:
			survey(names, n.Pipe)
		case *parse.IfNode:
			branch(&n.BranchNode)
		case *parse.WithNode:
			branch(&n.BranchNode)
		case *parse.RangeNode:
			n.List.Nodes = slices.Insert(n.List.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
			branch(&n.BranchNode)
		case *parse.ListNode:
			if n != nil {
				survey(names, n.Nodes...)
			}
		case *parse.PipeNode:
			for i := 0; n != nil && i < len(n.Cmds); i++ {
				survey(names, n.Cmds[i].Args...)
			}
		}
	}
}
