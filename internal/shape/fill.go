package shape

import (
	"fmt"
	"reflect"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
)

// maxFaults is how many bad fields are found before filling stops.
const maxFaults = 1000

// Mode holds the choices that differ between uses of Fill.
type Mode struct {
	// QuotedNumbers lets a string that is exactly a number fill a number.
	QuotedNumbers bool
	// Rules runs each Check and Presence.
	Rules bool
}

type filler struct {
	Mode
	path   data.Path
	faults []sinksafe.FieldError
}

// Fill sets dst from v, or returns a rejection that lists the bad fields. Fields
// that v lacks keep their values. Fill never writes through a pointer, slice or
// map that dst already holds, so a shallow copy of dst is enough to undo it.
func (s *Shape) Fill(dst reflect.Value, v *data.Value, mode Mode) error {
	f := filler{Mode: mode, path: make(data.Path, 0, 4)}
	if f.fill(s, dst, v) {
		f.check(s, dst, reflect.Value{})
	}
	if f.faults == nil {
		return nil
	}
	return &sinksafe.Rejection{Code: sinksafe.CodeInvalidFields, Reason: "correct these fields", Fields: f.faults}
}

func (f *filler) enter(step data.Step) { f.path = append(f.path, step) }
func (f *filler) leave()               { f.path = f.path[:len(f.path)-1] }

// judge records the reason as a fault at the current path, unless it is empty.
func (f *filler) judge(reason string) (ok bool) {
	if reason != "" && !f.full() {
		f.faults = append(f.faults, sinksafe.FieldError{Path: f.path.String(), Reason: reason})
	}
	return reason == ""
}

func (f *filler) full() bool { return len(f.faults) >= maxFaults }

func (f *filler) check(s *Shape, value, parent reflect.Value) {
	if f.Rules && s.Check != nil && !f.full() {
		f.judge(s.Check(value, parent))
	}
}

// fill reports whether v had the right type, though what it holds may not.
func (f *filler) fill(s *Shape, dst reflect.Value, v *data.Value) bool {
	if f.full() {
		return false
	}
	// Without rules, null is also what an encoder writes for a nil slice or map.
	nilable := !f.Rules && v.Text != "" && (dst.Kind() == reflect.Slice || dst.Kind() == reflect.Map) && s.Kind != Custom
	if v.Kind == data.Null && (nilable || s.Kind == Pointer) {
		dst.SetZero()
		return true
	}
	switch s.Kind {
	case Pointer:
		fresh := reflect.New(s.Elem.Type)
		if !dst.IsNil() {
			fresh.Elem().Set(dst.Elem())
		}
		dst.Set(fresh)
		return f.fill(s.Elem, fresh.Elem(), v)
	case Struct:
		if !f.is(data.Object, v, "must be an object") {
			return false
		}
		f.structure(s.Fields, dst, v)
		return true
	case Map:
		return f.is(data.Object, v, "must be an object") && f.mapping(s, dst, v)
	case List:
		return f.is(data.Array, v, "must be a list") && f.list(s, dst, v)
	case Any:
		dst.SetZero()
		if plain := f.plain(v); plain != nil {
			dst.Set(reflect.ValueOf(plain))
		}
		return true
	case Custom:
		return f.custom(dst, v)
	}
	return f.judge(scalar(s, dst, v, f.QuotedNumbers || s.quoted))
}

// is reports whether v is a container of the kind. A YAML key with nothing
// after it is an empty one.
func (f *filler) is(kind data.Kind, v *data.Value, otherwise string) bool {
	return v.Kind == kind || v.Bare && v.Text == "" || f.judge(otherwise)
}

func (f *filler) list(s *Shape, dst reflect.Value, v *data.Value) bool {
	switch n := len(v.Items); {
	case s.Type.Kind() == reflect.Array && n != dst.Len():
		return f.judge(fmt.Sprintf("must have exactly %d items", dst.Len()))
	case s.Type.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(s.Type, n, n))
	}
	for i := range v.Items {
		f.enter(data.Step{InArray: true, Index: i})
		if elem := dst.Index(i); f.fill(s.Elem, elem, &v.Items[i]) {
			f.check(s.Elem, elem, reflect.Value{})
		}
		f.leave()
	}
	return true
}

func (f *filler) mapping(s *Shape, dst reflect.Value, v *data.Value) bool {
	dst.Set(reflect.MakeMapWithSize(s.Type, len(v.Items)))
	key, elem := reflect.New(s.Key.Type).Elem(), reflect.New(s.Elem.Type).Elem()
	for i := range v.Items {
		member := &v.Items[i]
		f.enter(data.Step{Key: member.Key})
		if f.fill(s.Key, key, &data.Value{Kind: data.String, Text: member.Key}) {
			f.check(s.Key, key, reflect.Value{})
			if dst.MapIndex(key).IsValid() {
				f.judge(reasonTwice)
			}
			elem.SetZero()
			if f.fill(s.Elem, elem, member) {
				f.check(s.Elem, elem, reflect.Value{})
			}
			dst.SetMapIndex(key, elem)
		}
		f.leave()
	}
	return true
}

const reasonTwice = "repeats another key in a different spelling"

// What the document had for a field.
type state uint8

const (
	missing state = iota
	null
	bad
	filled
)

func (f *filler) structure(fs *Fields, dst reflect.Value, v *data.Value) {
	states := make([]state, len(fs.list))
	for i := range v.Items {
		member := &v.Items[i]
		f.enter(data.Step{Key: member.Key})
		switch n, known := fs.byName[member.Key]; {
		case !known:
			f.judge(fs.unknown)
		case states[n] != missing:
			f.judge(reasonTwice)
		case member.Kind == data.Null && fs.list[n].Optional:
			states[n] = null
		case f.fill(fs.list[n].Shape, dst.FieldByIndex(fs.list[n].Go.Index), member):
			states[n] = filled
		default:
			states[n] = bad
		}
		f.leave()
	}
	if !f.Rules {
		return
	}

	// Rules run once the struct is whole, because some compare its fields.
	for n, field := range fs.list {
		f.enter(data.Step{Key: field.Name})
		if states[n] != bad && field.Presence != nil {
			f.judge(field.Presence(states[n] == filled, dst))
		}
		if states[n] == filled {
			f.check(field.Shape, dst.FieldByIndex(field.Go.Index), dst)
		}
		f.leave()
	}
}
