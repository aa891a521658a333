package templating

import (
	"fmt"
	htmltemplate "html/template"
	"reflect"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxDataDepth  = 64
	maxDataValues = 1_000_000
)

// unescapedTypesPackage holds the types, such as template.HTML, that switch escaping off.
var unescapedTypesPackage = reflect.TypeFor[htmltemplate.HTML]().PkgPath()

// checkData makes sure that a template which has these names in its source can reach nothing
// but plain data. It returns the values of proofTypes that it has found.
func checkData(data any, names map[string]bool, proofTypes []reflect.Type) ([]any, error) {
	checker := dataChecker{names: names, proofTypes: proofTypes, checkedTypes: map[reflect.Type]bool{}}
	if err := checker.checkValue(reflect.ValueOf(data), 0); err != nil {
		return nil, err
	}
	return checker.proofs, nil
}

type dataChecker struct {
	names      map[string]bool
	proofTypes []reflect.Type

	checkedTypes map[reflect.Type]bool
	valueCount   int
	proofs       []any
}

func (c *dataChecker) checkValue(value reflect.Value, depth int) error {
	c.valueCount++
	switch {
	case depth > maxDataDepth:
		return refuse.New(sinksafe.CodeTooDeep, "the data is nested more than %d levels deep", maxDataDepth)
	case c.valueCount > maxDataValues:
		return refuse.New(sinksafe.CodeTooLarge, "the data is over the limit of %d values", maxDataValues)
	case !value.IsValid(): // nil
		return nil
	case value.Kind() == reflect.Interface:
		return c.checkValue(value.Elem(), depth)
	}
	if err := c.checkType(value.Type()); err != nil {
		return err
	}
	if slices.Contains(c.proofTypes, value.Type()) {
		c.noteProof(value)
		return nil // a template can reach none of its fields
	}

	switch value.Kind() {
	case reflect.Pointer:
		return c.checkValue(value.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		return c.checkElements(value, depth+1)
	case reflect.Map:
		return c.checkEntries(value, depth+1)
	case reflect.Struct:
		return c.checkFields(value, depth+1)
	default:
		return nil
	}
}

func (c *dataChecker) noteProof(proof reflect.Value) {
	if !proof.IsZero() && proof.CanInterface() { // a zero one prints nothing
		c.proofs = append(c.proofs, proof.Interface())
	}
}

func (c *dataChecker) checkElements(list reflect.Value, depth int) error {
	for i := range list.Len() {
		if err := c.checkValue(list.Index(i), depth); err != nil {
			return err
		}
	}
	return nil
}

func (c *dataChecker) checkEntries(m reflect.Value, depth int) error {
	for entry := m.MapRange(); entry.Next(); {
		if err := c.checkValue(entry.Key(), depth); err != nil {
			return err
		}
		if err := c.checkValue(entry.Value(), depth); err != nil {
			return err
		}
	}
	return nil
}

// checkFields checks the fields that a template can reach: those that are exported, and those
// of an embedded struct.
func (c *dataChecker) checkFields(record reflect.Value, depth int) error {
	for i := range record.NumField() {
		field := record.Type().Field(i)
		if !field.IsExported() && !field.Anonymous {
			continue
		}
		if err := c.checkValue(record.Field(i), depth); err != nil {
			return err
		}
	}
	return nil
}

// checkType refuses a type through which a template could run code or skip escaping.
func (c *dataChecker) checkType(t reflect.Type) error {
	if c.checkedTypes[t] {
		return nil
	}
	kind := t.Kind()
	isData := kind != reflect.Func && kind != reflect.Chan && kind != reflect.UnsafePointer
	if !isData || t.PkgPath() == unescapedTypesPackage {
		return notPlainData("it holds a %v", t)
	}
	if method, ok := c.callableMethod(t); ok {
		return notPlainData("the template could call the method %s of %v; put its result in a field", method, t)
	}
	c.checkedTypes[t] = true
	if kind == reflect.Pointer { // even a nil pointer has the methods of its type
		return c.checkType(t.Elem())
	}
	return nil
}

// callableMethod finds a method of t that the template names. String and the methods of
// package time are allowed, and a template cannot call one that has no result.
func (c *dataChecker) callableMethod(t reflect.Type) (string, bool) {
	if t.PkgPath() == "time" {
		return "", false
	}
	for method := range reflect.PointerTo(t).Methods() {
		hasResult := method.Type.NumOut() > 0
		if c.names[method.Name] && hasResult && method.Name != "String" {
			return method.Name, true
		}
	}
	return "", false
}

func notPlainData(format string, args ...any) error {
	refusal := refuse.New(sinksafe.CodeInvalidValue, "the template takes only plain data")
	refusal.Detail = fmt.Sprintf(format, args...)
	return refusal
}
