package param

import (
	"slices"
	"text/template/parse"
)

// survey adds to names each field or method that a template's source names. It also
// makes each turn of a loop write, so that the page's buffer can count the turns.
func survey(names map[string]bool, root parse.Node) {
	walk(func(node parse.Node) {
		var found []string
		switch n := node.(type) {
		case *parse.FieldNode:
			found = n.Ident
		case *parse.VariableNode:
			found = n.Ident
		case *parse.ChainNode:
			found = n.Field
		case *parse.RangeNode:
			n.List.Nodes = slices.Insert(n.List.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
		}
		for _, name := range found {
			names[name] = true
		}
	}, root)
}

// walk visits the nodes and all that is in them.
func walk(visit func(parse.Node), nodes ...parse.Node) {
	branch := func(b *parse.BranchNode) { walk(visit, b.Pipe, b.List, b.ElseList) }
	for _, node := range nodes {
		switch visit(node); n := node.(type) {
		case *parse.ChainNode:
			walk(visit, n.Node)
		case *parse.ActionNode:
			walk(visit, n.Pipe)
		case *parse.TemplateNode:
			walk(visit, n.Pipe)
		case *parse.IfNode:
			branch(&n.BranchNode)
		case *parse.WithNode:
			branch(&n.BranchNode)
		case *parse.RangeNode:
			branch(&n.BranchNode)
		case *parse.ListNode:
			if n != nil {
				walk(visit, n.Nodes...)
			}
		case *parse.PipeNode:
			for i := 0; n != nil && i < len(n.Cmds); i++ {
				walk(visit, n.Cmds[i].Args...)
			}
		}
	}
}
