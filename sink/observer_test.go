package sink_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func TestAnObserverCannotChangeARefusal(t *testing.T) {
	refusal := func() *sinksafe.Rejection {
		fields := []sinksafe.FieldError{{Path: "to", Reason: "is not listed"}}
		return &sinksafe.Rejection{Code: sinksafe.CodeNotListed, Reason: "correct it", Fields: fields, Detail: "private"}
	}
	var observed *sinksafe.Rejection
	rewriter := sinksafe.ObserverFunc(func(_ context.Context, event sinksafe.Event) {
		observed = event.(sinksafe.Effect).Rejection
		assert.Equal(t, refusal(), observed)
		observed.Reason = observed.Detail
		observed.Fields[0].Reason = observed.Detail
	})
	noArguments := schema.MustFor[struct{}]()
	refuses := func(context.Context, struct{}) (string, error) { return "", refusal() }
	tool := sink.NewTool("act", noArguments, refuses, sink.WithObserver(rewriter))

	_, err := tool.Call(t.Context(), capability.New(tool.AllowCall()), must.Get(noArguments.Parse([]byte("{}"))))
	require.NotNil(t, observed)
	assert.Equal(t, refusal(), err)
}
