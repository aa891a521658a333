package pgsql

// A node is part of the parser's JSON. Where a field can hold several kinds of
// node, an object with one capitalised key wraps it: {"ColumnRef": {"fields": […]}}.
// Fields that are empty, false or zero are left out.
type node struct {
	Key, Text string
	Items     []node
}

// absent stands for a field that was left out.
var absent = new(node)

func field(n *node, key string) *node {
	for i := range n.Items {
		if n.Items[i].Key == key {
			return &n.Items[i]
		}
	}
	return absent
}

func has(n *node, key string) bool    { return field(n, key) != absent }
func text(n *node, key string) string { return field(n, key).Text }
func list(n *node, key string) []node { return field(n, key).Items }

// unwrap returns the node in a wrapper. Its Key is its kind.
func unwrap(wrapper *node) *node {
	if len(wrapper.Items) != 1 {
		return absent
	}
	return &wrapper.Items[0]
}

// walk visits n and all that is in it.
func walk(n *node, visit func(*node)) {
	visit(n)
	for i := range n.Items {
		walk(&n.Items[i], visit)
	}
}

// words reads a list of names. A star is the empty name, which no identifier is.
func words(wrappers []node) []string {
	names := make([]string, len(wrappers))
	for i := range wrappers {
		names[i] = text(unwrap(&wrappers[i]), "sval")
	}
	return names
}

func lastWord(wrappers []node) string {
	if len(wrappers) == 0 {
		return ""
	}
	return text(unwrap(&wrappers[len(wrappers)-1]), "sval")
}
