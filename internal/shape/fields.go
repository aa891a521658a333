package shape

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// Fields are the fields of a struct type, with those of embedded structs.
type Fields struct {
	list    []*Field
	byName  map[string]int
	unknown string // the reason given for any other key
}

// All returns the fields in the order of their declaration.
func (fs *Fields) All() iter.Seq[*Field] { return slices.Values(fs.list) }

// A Field is one key of an object.
type Field struct {
	Name  string
	Go    reflect.StructField // its Index leads from the outermost struct
	Shape *Shape
	// Optional means that null counts as absent. It starts out true for a
	// pointer and for the tag options omitempty and omitzero.
	Optional bool
	// Required means that its rules ask for it, which matters where fields may otherwise be missing.
	Required bool
	// Presence, if set, judges whether the field may be present or absent in
	// the filled struct. It returns why not, or "".
	Presence func(present bool, parent reflect.Value) string
}

func (c *Compiler) fields(t reflect.Type) (*Fields, error) {
	if fs, ok := c.structs[t]; ok {
		return fs, nil
	}
	fs := &Fields{byName: map[string]int{}}
	c.structs[t] = fs
	if err := c.collect(fs, t, nil); err != nil {
		return nil, err
	}
	var names []string
	for _, f := range fs.list {
		names = append(names, f.Name)
		if c.Visit == nil {
			continue
		}
		if err := c.Visit(t, f); err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Go.Name, err)
		}
	}
	fs.unknown = data.UnknownField(names)
	return fs, nil
}

func (c *Compiler) collect(fs *Fields, t reflect.Type, index []int) error {
	for sf := range t.Fields() {
		sf.Index = slices.Concat(index, sf.Index)
		if err := c.add(fs, sf); err != nil {
			return fmt.Errorf("field %s: %w", sf.Name, err)
		}
	}
	return nil
}

func (c *Compiler) add(fs *Fields, sf reflect.StructField) error {
	tag := sf.Tag.Get("json")
	if yaml, ok := sf.Tag.Lookup("yaml"); ok && c.YAML {
		tag = yaml
	}
	name, rest, _ := strings.Cut(tag, ",")
	options := strings.Split(rest, ",")
	inline := sf.Anonymous && name == "" || slices.Contains(options, "inline")
	switch {
	case tag == "-":
		return nil
	case inline && sf.Type.Kind() == reflect.Struct && (sf.Anonymous || sf.IsExported()):
		return c.collect(fs, sf.Type, sf.Index)
	case inline && (sf.Type.Kind() == reflect.Pointer || !sf.Anonymous):
		return fmt.Errorf("only a struct value can be embedded or inline, not %v", sf.Type)
	case !sf.IsExported():
		return nil
	}

	s, err := c.compile(sf.Type, nil)
	if err != nil {
		return err
	}
	s.Deref().quoted = slices.Contains(options, "string")
	names := []string{name}
	if name == "" {
		names = []string{sf.Name}
		if lower := strings.ToLower(sf.Name); c.YAML && lower != sf.Name {
			names = []string{lower, sf.Name} // what YAML and JSON encoders write for it
		}
	}
	for _, name := range names {
		if _, taken := fs.byName[name]; taken {
			return fmt.Errorf("another field is also named %q", name)
		}
		fs.byName[name] = len(fs.list)
	}
	fs.list = append(fs.list, &Field{
		Name: names[0], Go: sf, Shape: s,
		Optional: s.Kind == Pointer || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
	})
	return nil
}
