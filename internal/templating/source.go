package templating

import (
	"slices"
	"strings"
	"text/template/parse"
)

// sourceFacts is what the checks need to know of a template's source.
type sourceFacts struct {
	names    map[string]bool // the fields and methods that it names
	literals []string        // the fixed start of each of its quoted strings
}

// add records the facts of one parse tree.
func (s *sourceFacts) add(root parse.Node) {
	if s.names == nil {
		s.names = map[string]bool{}
	}
	walk(root, func(node parse.Node) {
		for _, name := range namesIn(node) {
			s.names[name] = true
		}
		if quoted, ok := node.(*parse.StringNode); ok {
			beforeVerb, _, _ := strings.Cut(quoted.Text, "%") // it may be a format of printf
			s.literals = append(s.literals, beforeVerb)
		}
	})
}

// namesIn returns the names in a node such as .A.B, $x.A or (f).A.
func namesIn(node parse.Node) []string {
	switch node := node.(type) {
	case *parse.FieldNode:
		return node.Ident
	case *parse.VariableNode:
		return node.Ident
	case *parse.ChainNode:
		return node.Field
	default:
		return nil
	}
}

// addSignals makes a template announce each turn of a loop, and each action that prints.
func addSignals(root parse.Node, signalFor func(*parse.ActionNode) signal) {
	walk(root, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.RangeNode:
			node.List.Nodes = slices.Insert(node.List.Nodes, 0, loopTurns.node())
		case *parse.ListNode:
			node.Nodes = announceActions(node.Nodes, signalFor)
		}
	})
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

func signalInText(*parse.ActionNode) signal { return contentFollows }

func signalInHTML(action *parse.ActionNode) signal {
	if printsContent(action) {
		return contentFollows
	}
	return markupFollows
}

// walk visits a node, and then all that is in it. visit may change the node's children.
func walk(node parse.Node, visit func(parse.Node)) {
	visit(node)
	for _, child := range childrenOf(node) {
		walk(child, visit)
	}
}

func childrenOf(node parse.Node) []parse.Node {
	switch node := node.(type) {
	case *parse.ListNode:
		return node.Nodes
	case *parse.ActionNode:
		return []parse.Node{node.Pipe}
	case *parse.PipeNode:
		var arguments []parse.Node
		for _, command := range node.Cmds {
			arguments = append(arguments, command.Args...)
		}
		return arguments
	case *parse.ChainNode:
		return []parse.Node{node.Node}
	case *parse.IfNode:
		return childrenOfBranch(&node.BranchNode)
	case *parse.WithNode:
		return childrenOfBranch(&node.BranchNode)
	case *parse.RangeNode:
		return childrenOfBranch(&node.BranchNode)
	case *parse.TemplateNode:
		if node.Pipe != nil {
			return []parse.Node{node.Pipe}
		}
	}
	return nil
}

func childrenOfBranch(branch *parse.BranchNode) []parse.Node {
	children := []parse.Node{branch.Pipe, branch.List}
	if branch.ElseList != nil {
		children = append(children, branch.ElseList)
	}
	return children
}
