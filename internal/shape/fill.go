package shape

import (
	"fmt"
	"reflect"
	"slices"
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
	// QuotedValues replaces a string in the tree by the JSON that it is, where a number, a boolean,
	// a list or an object is wanted. The tree then is at most MaxDepth deep.
	QuotedValues bool
	MaxDepth     int
	// Proofs are, for a Copy, those that the Call returned.
	Proofs Proofs
}

// A filler walks a tree beside a Go value, and collects the faults that it meets.
//
// Its fill methods report whether the tree's value had the right type, so that the rules on it
// can run. What that value holds may still have faults.
type filler struct {
	Mode
	path   data.Path
	faults []sinksafe.FieldError

	// proofs are those that the policies have made; in a copy, those that are yet to be placed.
	proofs   Proofs
	refusals []*sinksafe.Rejection // by the policies, each of which is also a fault
}

// Fill sets dst from v, or returns a rejection that lists the bad fields. Fields
// that v lacks keep their values. Fill never writes through a pointer, slice or
// map that dst already holds, so a shallow copy of dst is enough to undo it.
func (s *Shape) Fill(dst reflect.Value, v *data.Value, mode Mode) (Proofs, error) {
	const usualDepth = 4
	f := filler{Mode: mode, path: make(data.Path, 0, usualDepth), proofs: mode.Proofs}
	f.fillAndCheck(s, dst, v)
	if f.faults != nil {
		return nil, f.rejection()
	}
	return f.proofs, nil
}

func (f *filler) enter(step data.Step) { f.path = append(f.path, step) }

func (f *filler) leave() { f.path = f.path[:len(f.path)-1] }

// hasEnoughFaults reports whether the walk should stop.
func (f *filler) hasEnoughFaults() bool { return len(f.faults) >= data.MaxFaults }

// fail records a fault at the current path.
func (f *filler) fail(reason string) {
	if !f.hasEnoughFaults() {
		f.faults = append(f.faults, sinksafe.FieldError{Path: f.path.String(), Reason: reason})
	}
}

// checkRules runs the rules of s on a filled value. For a field, parent is its struct.
func (f *filler) checkRules(s *Shape, value, parent reflect.Value) {
	if s.Check == nil || f.Purpose == Copy || f.hasEnoughFaults() {
		return
	}
	if reason := s.Check(value, parent); reason != "" {
		f.fail(reason)
	}
}

// fillAndCheck is for a value that is no field of a struct, so that its rules can run at once.
func (f *filler) fillAndCheck(s *Shape, dst reflect.Value, v *data.Value) bool {
	if !f.fill(s, dst, v) {
		return false
	}
	f.checkRules(s, dst, reflect.Value{})
	return true
}

func (f *filler) fill(s *Shape, dst reflect.Value, v *data.Value) bool {
	if f.hasEnoughFaults() {
		return false
	}
	if f.meansNil(s, v) {
		dst.SetZero()
		return true
	}
	if f.QuotedValues {
		f.unquote(s, v)
	}
	switch s.Kind {
	case Pointer:
		return f.fillPointer(s, dst, v)
	case Struct:
		return f.fillStruct(s.Fields, dst, v)
	case Map:
		return f.fillMap(s, dst, v)
	case List:
		return f.fillList(s, dst, v)
	case Any:
		return f.fillAny(dst, v)
	case Proof:
		return f.fillProof(s, dst, v)
	case Custom:
		return f.fillCustom(dst, v)
	}
	return f.fillScalar(s, dst, v)
}

// unquote leaves a string as it is for a shape that reads strings.
func (f *filler) unquote(s *Shape, v *data.Value) {
	takesNoString := slices.Contains([]Kind{Bool, Int, Uint, Float, Number, List, Map, Struct}, s.Kind)
	if !takesNoString || s.quoted {
		return
	}
	if value := v.Unquoted(f.MaxDepth - len(f.path)); value != nil {
		*v = *value
	}
}

// meansNil reports whether v is a null that stands for the nil value of s.
func (f *filler) meansNil(s *Shape, v *data.Value) bool {
	if v.Kind != data.Null {
		return false
	}
	if s.Kind == Pointer {
		return true
	}
	isCollection := s.Kind != Custom && s.Kind != Proof && (s.Type.Kind() == reflect.Slice || s.Type.Kind() == reflect.Map)
	isSpeltOut := v.Text != "" // a YAML key with nothing after it is an empty collection
	return f.Purpose == Document && isCollection && isSpeltOut
}

// isContainer reports whether v is a container of the kind. A YAML key with nothing after it
// is an empty one.
func isContainer(v *data.Value, kind data.Kind) bool {
	isBlank := v.Bare && v.Text == ""
	return v.Kind == kind || isBlank
}

// fillPointer fills a copy of what dst points to, which its caller may share.
func (f *filler) fillPointer(s *Shape, dst reflect.Value, v *data.Value) bool {
	fresh := reflect.New(s.Elem.Type)
	if !dst.IsNil() {
		fresh.Elem().Set(dst.Elem())
	}
	dst.Set(fresh)
	return f.fill(s.Elem, fresh.Elem(), v)
}

func (f *filler) fillList(s *Shape, dst reflect.Value, v *data.Value) bool {
	if !isContainer(v, data.Array) {
		f.fail("must be a list")
		return false
	}
	length := len(v.Items)
	if s.Type.Kind() == reflect.Slice {
		dst.Set(reflect.MakeSlice(s.Type, length, length))
	}
	if dst.Len() != length { // an array's length is fixed
		f.fail(fmt.Sprintf("must have exactly %d items", dst.Len()))
		return false
	}
	for i := range v.Items {
		f.enter(data.Step{InArray: true, Index: i})
		f.fillAndCheck(s.Elem, dst.Index(i), &v.Items[i])
		f.leave()
	}
	return true
}

const (
	reasonNotObject = "must be an object"
	reasonRepeated  = "repeats another key in a different spelling"
)

func (f *filler) fillMap(s *Shape, dst reflect.Value, v *data.Value) bool {
	if !isContainer(v, data.Object) {
		f.fail(reasonNotObject)
		return false
	}
	dst.Set(reflect.MakeMapWithSize(s.Type, len(v.Items)))
	key := reflect.New(s.Key.Type).Elem()
	elem := reflect.New(s.Elem.Type).Elem()
	for i := range v.Items {
		member := &v.Items[i]
		f.enter(data.Step{Key: member.Key})
		if f.fillKey(s.Key, key, member) {
			if dst.MapIndex(key).IsValid() {
				f.fail(reasonRepeated)
			}
			elem.SetZero()
			f.fillAndCheck(s.Elem, elem, member)
			dst.SetMapIndex(key, elem)
		}
		f.leave()
	}
	return true
}

// fillKey sets a map's key from a member's. In a call it rewrites the member's key to the one
// that the map holds: "7.0" is the key 7.
func (f *filler) fillKey(s *Shape, key reflect.Value, member *data.Value) bool {
	if !f.fillAndCheck(s, key, &data.Value{Kind: data.String, Text: member.Key}) {
		return false
	}
	if f.Purpose != Call {
		return true
	}
	switch s.Kind {
	case Int:
		member.Key = strconv.FormatInt(key.Int(), 10)
	case Uint:
		member.Key = strconv.FormatUint(key.Uint(), 10)
	}
	return true
}
