package shape

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
)

// A Purpose says what a value is filled for.
type Purpose uint8

const (
	// Call fills a tool's arguments. A field that is not optional must be given, and the tree
	// is rewritten to hold each number as the value holds it, for whoever judges the call next.
	Call Purpose = iota
	// Copy fills them again, from a tree that Call has accepted. No rule runs.
	Copy
	// Document fills a value that may hold defaults. A missing field keeps its value if that
	// meets its rules, and null is what an encoder writes for a nil slice or map.
	Document
)

// Mode holds the choices that differ between uses of Fill.
type Mode struct {
	Purpose Purpose
	// QuotedNumbers lets a string that is exactly a number fill a number.
	QuotedNumbers bool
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
	return data.InvalidFields(f.faults)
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

func (f *filler) full() bool { return len(f.faults) >= data.MaxFaults }

func (f *filler) check(s *Shape, value, parent reflect.Value) {
	if f.Purpose != Copy && s.Check != nil && !f.full() {
		f.judge(s.Check(value, parent))
	}
}

// fill reports whether v had the right type, though what it holds may not.
func (f *filler) fill(s *Shape, dst reflect.Value, v *data.Value) bool {
	if f.full() {
		return false
	}
	if f.isNil(s, v) {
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
	if !f.judge(scalar(s, dst, v, f.QuotedNumbers || s.quoted)) {
		return false
	}
	if f.Purpose == Call && s.Kind == Float {
		v.Round(s.Type.Bits())
	}
	return true
}

// isNil reports whether v is a null that stands for the nil value of s.
func (f *filler) isNil(s *Shape, v *data.Value) bool {
	if v.Kind != data.Null {
		return false
	}
	collection := s.Kind != Custom && (s.Type.Kind() == reflect.Slice || s.Type.Kind() == reflect.Map)
	spelt := v.Text != "" // a YAML key with nothing after it is an empty collection
	return s.Kind == Pointer || f.Purpose == Document && collection && spelt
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
			if f.Purpose == Call && (s.Key.Kind == Int || s.Key.Kind == Uint) {
				member.Key = integerText(key) // 7.0 is the key 7
			}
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

func integerText(v reflect.Value) string {
	if v.CanUint() {
		return strconv.FormatUint(v.Uint(), 10)
	}
	return strconv.FormatInt(v.Int(), 10)
}
