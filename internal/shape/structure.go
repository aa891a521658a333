package shape

import (
	"reflect"

	"github.com/sinksafe/sinksafe/internal/data"
)

// What the document had for a field.
type state uint8

const (
	missing state = iota
	null
	bad
	filled
)

const reasonRequired = "is required"

func (f *filler) structure(fs *Fields, dst reflect.Value, v *data.Value) {
	states := make([]state, len(fs.list))
	for i := range v.Items {
		member := &v.Items[i]
		f.enter(data.Step{Key: member.Key})
		n, known := fs.byName[member.Key]
		switch {
		case !known:
			f.judge(fs.unknown)
		case states[n] != missing:
			f.judge(reasonTwice)
		default:
			states[n] = f.field(fs.list[n], dst.FieldByIndex(fs.list[n].Go.Index), member)
		}
		f.leave()
	}
	if f.Purpose == Copy {
		return
	}

	// Rules run once the struct is whole, because some compare its fields.
	for n, field := range fs.list {
		f.enter(data.Step{Key: field.Name})
		f.checkField(field, states[n], dst)
		f.leave()
	}
}

func (f *filler) field(field *Field, dst reflect.Value, v *data.Value) state {
	isNull := v.Kind == data.Null
	if f.isNil(field.Shape, v) || isNull && field.Optional && field.Shape.Kind == Any {
		dst.SetZero()
		return null
	}
	if isNull && field.Optional {
		return null
	}
	if !f.fill(field.Shape, dst, v) {
		return bad
	}
	return filled
}

func (f *filler) checkField(field *Field, had state, parent reflect.Value) {
	if had == bad {
		return
	}
	value := parent.FieldByIndex(field.Go.Index)
	if had != filled && !f.mayLack(field, value, parent) {
		f.judge(reasonRequired)
		return
	}
	if field.Presence != nil {
		f.judge(field.Presence(had == filled || !value.IsZero(), parent))
	}
	if had == filled {
		f.check(field.Shape, value, parent)
	} else if !field.Optional && field.Shape.Kind == Struct {
		f.structure(field.Shape.Fields, value, &data.Value{Kind: data.Object}) // for the rules of its fields
	}
}

// mayLack reports whether a field can do without a value, and keep the one that it has.
func (f *filler) mayLack(field *Field, kept, parent reflect.Value) bool {
	switch {
	case field.Optional:
		return true
	case f.Purpose != Document, field.Required && kept.IsZero():
		return false
	}
	return field.Shape.Check == nil || field.Shape.Check(kept, parent) == ""
}
