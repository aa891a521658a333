package sink_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

type order struct {
	ID int64 `json:"id"`
}

func callTool[R any](t *testing.T, fn func(context.Context, order) (R, error), opts ...sink.Option) (R, error) {
	tool := sink.NewTool("lookup", schema.MustFor[order](), fn, opts...)
	return tool.Call(t.Context(), capability.New(tool.AllowCall()), must.Get(tool.Schema().Parse([]byte(`{"id":9100000000000001}`))))
}

func TestToolGetsTheCheckedValueAndTheGrant(t *testing.T) {
	id, err := callTool(t, func(ctx context.Context, o order) (int64, error) {
		assert.NotZero(t, capability.FromContext(ctx))
		return o.ID, nil
	})
	require.NoError(t, err)
	assert.Equal(t, int64(9100000000000001), id)
}

func TestToolPanicIsAnErrorWithoutItsValue(t *testing.T) {
	_, err := callTool(t, func(context.Context, order) (int, error) { panic("the password") })
	var p *sink.PanicError
	require.ErrorAs(t, err, &p)
	assert.Equal(t, "the password", p.Value)
	assert.EqualError(t, err, "the tool lookup failed")
}

func TestToolTimeout(t *testing.T) {
	_, err := callTool(t, func(ctx context.Context, _ order) (int, error) {
		<-ctx.Done()
		return 0, ctx.Err()
	}, sink.WithTimeout(time.Millisecond))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
