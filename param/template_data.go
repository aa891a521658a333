package param

import (
	"fmt"
	html "html/template"
	"reflect"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxDataDepth  = 64
	maxDataValues = 1_000_000
)

// A dataCheck makes sure that a template can reach nothing but plain data.
type dataCheck struct {
	names   map[string]bool // that the template writes after a dot
	plain   map[reflect.Type]bool
	values  int
	markups []allowlist.Markup
	origins map[string]bool // of each allowlist.URL
}

func (c *dataCheck) value(v reflect.Value, depth int) error {
	c.values++
	switch {
	case depth > maxDataDepth:
		return refuse.New(sinksafe.CodeTooDeep, "the data is nested more than %d levels deep", maxDataDepth)
	case c.values > maxDataValues:
		return refuse.New(sinksafe.CodeTooLarge, "the data is over the limit of %d values", maxDataValues)
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.Interface:
		return c.value(v.Elem(), depth)
	}
	if err := c.vetType(v.Type()); err != nil {
		return err
	}
	if isProof(v.Type()) && !v.IsZero() && v.CanInterface() { // a zero one is empty
		if m := v.Interface().(interface{ Policy() allowlist.Markup }).Policy(); !slices.Contains(c.markups, m) {
			c.markups = append(c.markups, m)
		}
	}
	if v.Type() == reflect.TypeFor[allowlist.URL]() && !v.IsZero() && v.CanInterface() {
		c.origins[v.Interface().(allowlist.URL).Origin()] = true
	}

	var err error
	visit := func(part reflect.Value) bool {
		err = c.value(part, depth+1)
		return err == nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		visit(v.Elem())
	case reflect.Slice, reflect.Array:
		v.Seq2()(func(_, item reflect.Value) bool { return visit(item) })
	case reflect.Map:
		v.Seq2()(func(key, item reflect.Value) bool { return visit(key) && visit(item) })
	case reflect.Struct:
		v.Fields()(func(f reflect.StructField, field reflect.Value) bool {
			return !f.IsExported() && !f.Anonymous || visit(field)
		})
	}
	return err
}

func isProof(t reflect.Type) bool {
	return t == reflect.TypeFor[allowlist.HTML]() || t == reflect.TypeFor[allowlist.Markdown]()
}

func (c *dataCheck) vetType(t reflect.Type) error {
	if c.plain[t] {
		return nil
	}
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return notPlain("it holds a %v", t)
	}
	if t.PkgPath() == reflect.TypeFor[html.HTML]().PkgPath() {
		return notPlain("it holds a %v", t)
	}
	if t.PkgPath() != "time" {
		for method := range reflect.PointerTo(t).Methods() {
			if c.names[method.Name] && method.Name != "String" && method.Type.NumOut() > 0 {
				return notPlain("the template could call the method %s of %v; put its result in a field", method.Name, t)
			}
		}
	}
	// A nil pointer still has its type's methods.
	c.plain[t] = true
	if t.Kind() == reflect.Pointer {
		return c.vetType(t.Elem())
	}
	return nil
}

func notPlain(format string, args ...any) error {
	r := refuse.New(sinksafe.CodeInvalidValue, "the template takes only plain data")
	r.Detail = fmt.Sprintf(format, args...)
	return r
}
