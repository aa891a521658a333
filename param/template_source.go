package param

import (
	"slices"
	"strings"
	"text/template/parse"
)

// survey notes the fields, methods and quoted strings that a template's source has.
func (r *templateRules) survey(root parse.Node) {
	walk(func(node parse.Node) {
		var names []string
		switch n := node.(type) {
		case *parse.FieldNode:
			names = n.Ident
		case *parse.VariableNode:
			names = n.Ident
		case *parse.ChainNode:
			names = n.Field
		case *parse.StringNode:
			beforeVerb, _, _ := strings.Cut(n.Text, "%") // it may be a format of printf
			r.literals = append(r.literals, beforeVerb)
		}
		for _, name := range names {
			r.names[name] = true
		}
	}, root)
}

// addSignals makes a template announce each turn of a loop, and each action that prints.
func addSignals(root parse.Node, signalFor func(*parse.ActionNode) signal) {
	walk(func(node parse.Node) {
		switch n := node.(type) {
		case *parse.RangeNode:
			n.List.Nodes = slices.Insert(n.List.Nodes, 0, loopTurns.node())
		case *parse.ListNode:
			if n != nil {
				n.Nodes = announceActions(n.Nodes, signalFor)
			}
		}
	}, root)
}

func announceActions(nodes []parse.Node, signalFor func(*parse.ActionNode) signal) []parse.Node {
	var announced []parse.Node
	for _, node := range nodes {
		action, isAction := node.(*parse.ActionNode)
		if isAction && len(action.Pipe.Decl) == 0 { // one that sets a variable prints nothing
			announced = append(announced, signalFor(action).node())
		}
		announced = append(announced, node)
	}
	return announced
}

// walk visits the nodes and all that is in them.
func walk(visit func(parse.Node), nodes ...parse.Node) {
	branch := func(b *parse.BranchNode) { walk(visit, b.Pipe, b.List, b.ElseList) }
	for _, node := range nodes {
		visit(node)
		switch n := node.(type) {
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
