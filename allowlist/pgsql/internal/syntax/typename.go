package syntax

// A Type is what a cast names. A keyword such as INTEGER has become pg_catalog.int4.
type Type struct {
	Name    Name
	IsArray bool
}

// Type returns the type in a "typeName" field.
func (n *Node) Type() Type {
	return Type{Name: n.Field("names").DottedName(), IsArray: n.Has("arrayBounds")}
}

// ParseType reads a type as a cast would write it. It returns the zero Type for other text.
func ParseType(spelling string) Type {
	tree, err := Parse("SELECT CAST(NULL AS " + spelling + ")")
	if err != nil {
		return Type{}
	}
	defer tree.Release()
	targets := tree.Statement.List("targetList")
	if len(targets) != 1 {
		return Type{}
	}
	return targets[0].Unwrap().Child("val").Field("typeName").Type()
}
