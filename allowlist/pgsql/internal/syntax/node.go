// Package syntax parses a query with Postgres's own grammar, and gives its tree. It decides
// nothing of what a query may do, but it refuses one that would overflow the parser's stack.
//
// It is the only package that links pg_query_go. Start at [Parse] and [Node].
package syntax

import "strconv"

// A Node is part of the parser's JSON: a field of an object, or an item of a list.
//
// Where a field can hold several kinds of node, an object with one capitalised key wraps it,
// as in {"ColumnRef": {"fields": […]}}. Fields that are empty, false or zero are left out.
type Node struct {
	Key   string // empty for an item of a list
	Text  string // of a string or a number
	Items []Node // of an object or a list
}

// absent stands for a field that was left out.
var absent = new(Node)

// Field returns one of an object's fields, or an empty node if it was left out.
func (n *Node) Field(key string) *Node {
	for i := range n.Items {
		if n.Items[i].Key == key {
			return &n.Items[i]
		}
	}
	return absent
}

// Has reports whether an object has a field.
func (n *Node) Has(key string) bool { return n.Field(key) != absent }

// Get returns the text of a field.
func (n *Node) Get(key string) string { return n.Field(key).Text }

// List returns the items of a field.
func (n *Node) List(key string) []Node { return n.Field(key).Items }

// Location returns the offset in bytes at which a node starts, or -1 if it is not in the text.
func (n *Node) Location() int {
	offset, _ := strconv.Atoi(n.Get("location")) // zero is left out
	return offset
}

// Unwrap returns the node in a wrapper. Its Key is its kind.
func (n *Node) Unwrap() *Node {
	if len(n.Items) != 1 {
		return absent
	}
	return &n.Items[0]
}

// Child returns the node that a field wraps.
func (n *Node) Child(key string) *Node { return n.Field(key).Unwrap() }

// IsKind reports whether n's Key is a kind of node, and not the name of a field.
func (n *Node) IsKind() bool { return n.Key != "" && n.Key[0] <= 'Z' }

// Walk visits n and all that is in it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for i := range n.Items {
		n.Items[i].Walk(visit)
	}
}

// Star is what [Node.Names] gives for a * or a subscript. No identifier is empty.
const Star = ""

// Names reads a list of names, such as the parts of schema.table.column.
func (n *Node) Names() []string {
	names := make([]string, len(n.Items))
	for i := range n.Items {
		names[i] = n.Items[i].Unwrap().Get("sval")
	}
	return names
}

// LastName returns the last of [Node.Names], without allocating.
func (n *Node) LastName() string {
	if len(n.Items) == 0 {
		return ""
	}
	return n.Items[len(n.Items)-1].Unwrap().Get("sval")
}

// BareName returns the name in a wrapper if that is a reference with no qualifier, and otherwise "".
func (n *Node) BareName() string {
	reference := n.Unwrap()
	if reference.Key != "ColumnRef" || len(reference.List("fields")) != 1 {
		return ""
	}
	return reference.Field("fields").LastName()
}

// Alias returns the alias of an item of FROM, or "".
func (n *Node) Alias() string { return n.Field("alias").Get("aliasname") }

// ColumnAliases returns the names in AS alias(a, b) of an item of FROM.
func (n *Node) ColumnAliases() []string { return n.Field("alias").Field("colnames").Names() }

// IsSetOperation reports whether a SELECT is a UNION, an INTERSECT or an EXCEPT of "larg" and "rarg".
func (n *Node) IsSetOperation() bool { return n.Has("larg") }
