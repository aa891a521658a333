package param

import (
	"fmt"
	html "html/template"
	"reflect"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxDataDepth  = 64
	maxDataValues = 1_000_000
)

// A plainCopier rebuilds template data from built-in types alone.
type plainCopier struct{ values int }

func copyPlain(data any) (any, error) {
	return new(plainCopier).copy(reflect.ValueOf(data), 0)
}

func (c *plainCopier) copy(v reflect.Value, depth int) (any, error) {
	c.values++
	switch {
	case depth > maxDataDepth:
		return nil, refuse.New(sinksafe.CodeTooDeep, "the data is nested more than %d levels deep", maxDataDepth)
	case c.values > maxDataValues:
		return nil, refuse.New(sinksafe.CodeTooLarge, "the data is over the limit of %d values", maxDataValues)
	case !v.IsValid(), (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil():
		return nil, nil
	case v.Kind() == reflect.Interface:
		return c.copy(v.Elem(), depth)
	}

	switch x := v.Interface().(type) {
	case html.HTML, html.HTMLAttr, html.JS, html.JSStr, html.CSS, html.URL, html.Srcset:
		return nil, notPlain(v)
	case time.Time:
		return x, nil
	case *time.Time:
		return *x, nil
	case fmt.Stringer:
		if len(exportedFields(reflect.Indirect(v).Type())) == 0 {
			return x.String(), nil
		}
	}

	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return v.Bool(), nil
	case kind == reflect.String:
		return v.String(), nil
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint():
		return v.Uint(), nil
	case kind == reflect.Float32: // as a float64 it would print more digits
		return float32(v.Float()), nil
	case kind == reflect.Float64:
		return v.Float(), nil
	case kind == reflect.Pointer:
		return c.copy(v.Elem(), depth+1)
	case kind == reflect.Slice, kind == reflect.Array:
		return c.list(v, depth+1)
	case kind == reflect.Struct:
		return c.structure(v, depth+1)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return copyMap(c, v, reflect.Value.String, depth+1)
	case kind == reflect.Map && reflect.Zero(v.Type().Key()).CanInt():
		return copyMap(c, v, reflect.Value.Int, depth+1)
	}
	return nil, notPlain(v)
}

func notPlain(v reflect.Value) error {
	r := refuse.New(sinksafe.CodeInvalidValue, "the template takes only plain data")
	r.Detail = "it holds a " + v.Type().String()
	return r
}

func (c *plainCopier) list(v reflect.Value, depth int) ([]any, error) {
	list := []any{}
	for _, item := range v.Seq2() {
		plain, err := c.copy(item, depth)
		if err != nil {
			return nil, err
		}
		list = append(list, plain)
	}
	return list, nil
}

func (c *plainCopier) structure(v reflect.Value, depth int) (map[string]any, error) {
	m := map[string]any{}
	for _, f := range exportedFields(v.Type()) {
		field, _ := v.FieldByIndexErr(f.Index) // behind a nil embedded pointer, it is nil
		plain, err := c.copy(field, depth)
		if err != nil {
			return nil, err
		}
		m[f.Name] = plain
	}
	return m, nil
}

func copyMap[K comparable](c *plainCopier, v reflect.Value, key func(reflect.Value) K, depth int) (map[K]any, error) {
	m := map[K]any{}
	for k, item := range v.Seq2() {
		plain, err := c.copy(item, depth)
		if err != nil {
			return nil, err
		}
		m[key(k)] = plain
	}
	return m, nil
}

func exportedFields(t reflect.Type) []reflect.StructField {
	if t.Kind() != reflect.Struct {
		return nil
	}
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() })
}
