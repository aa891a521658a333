package toolschema

import (
	"fmt"
	"reflect"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/export"
	"github.com/sinksafe/sinksafe/internal/shape"
	"github.com/sinksafe/sinksafe/internal/tags"
)

// A typeChecker checks arguments against the tags of T.
type typeChecker[T any] struct {
	shape   *shape.Shape
	options data.Options
}

// ForType returns the checker that the tags of T declare, or an error if a rule could not work.
func ForType[T any](options data.Options, policies shape.Policies) (Checker[T], error) {
	t := reflect.TypeFor[T]()
	compiled, err := tags.Compile(t, tags.Options{ClosedText: true, Policies: policies})
	if err != nil {
		return nil, fmt.Errorf("%v: %w", t, err)
	}
	return &typeChecker[T]{shape: compiled, options: options}, nil
}

func (c *typeChecker[T]) Check(value *T, tree *data.Value) (shape.Proofs, error) {
	if tree.Kind == data.Null {
		tree.Kind = data.Object // null arguments are read as {}
	}
	mode := shape.Mode{Purpose: shape.Call, QuotedNumbers: c.options.QuotedNumbers, QuotedValues: c.options.QuotedValues, MaxDepth: c.options.MaxDepth}
	return c.shape.Fill(reflect.ValueOf(value).Elem(), tree, mode)
}

func (c *typeChecker[T]) Copy(value *T, tree *data.Value, proofs shape.Proofs) {
	mode := shape.Mode{Purpose: shape.Copy, QuotedNumbers: c.options.QuotedNumbers, Proofs: proofs}
	_, _ = c.shape.Fill(reflect.ValueOf(value).Elem(), tree, mode) // Check has filled a T from this tree
}

func (c *typeChecker[T]) Describe() export.Source { return export.Describe(c.shape) }
