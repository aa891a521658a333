package redisstore_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/redisstore"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/redistest"
)

// A lossyConn, once armed, breaks when the server has answered the next script.
type lossyConn struct {
	net.Conn
	armed  *atomic.Bool
	losing bool
}

func (c *lossyConn) Write(p []byte) (int, error) {
	c.losing = bytes.Contains(p, []byte("eval")) && c.armed.CompareAndSwap(true, false)
	return c.Conn.Write(p)
}

func (c *lossyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.losing {
		_ = c.Close()
		return 0, io.EOF
	}
	return n, err
}

// lossyShop returns a shop whose budget has 1,000 cents left, and the switch that loses a reply.
func lossyShop(t *testing.T, retries int) (*gatetest.Shop, *atomic.Bool) {
	server, armed := redistest.Start(t, redistest.Durable...), new(atomic.Bool)
	options := server.Options()
	options.MaxRetries = retries
	options.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return &lossyConn{Conn: conn, armed: armed}, err
	}
	s := shopOn(redisstore.New(server.ConnectWith(options), ""))
	require.Empty(t, s.Try("refund", `{"cents":0}`).Code, "this loads the script")
	return s, armed
}

func TestALostReply(t *testing.T) {
	for _, c := range []struct {
		name    string
		retries int
		codes   []string // of the attempts that the application needs
	}{
		{"the client retries", 3, []string{""}},
		{"the application retries", -1, []string{sinksafe.CodeUnavailable, ""}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, armed := lossyShop(t, c.retries)
			refund := gate.Call{ID: "1", Name: "refund", Arguments: []byte(`{"cents":400}`)}
			armed.Store(true)
			for _, code := range c.codes {
				assert.Equal(t, code, s.Call(t.Context(), s.Alice, refund).Code)
			}
			assert.False(t, armed.Load(), "a reply was lost")
			assert.Equal(t, sinksafe.CodeDuplicateCall, s.Call(t.Context(), s.Alice, refund).Code)
			assert.Empty(t, s.Try("refund", `{"cents":600}`).Code, "it was charged only once")
			assert.Equal(t, sinksafe.CodeOverBudget, s.Try("refund", `{"cents":1}`).Code, "it was charged")

			pending := *s.Try("send", "").Pending
			armed.Store(true)
			for _, code := range c.codes {
				assert.Equal(t, code, s.Resume(t.Context(), s.Alice, pending, true).Code)
			}
			assert.Equal(t, sinksafe.CodeNotApproved, s.Resume(t.Context(), s.Alice, pending, true).Code)
			assert.EqualValues(t, 4, s.Runs.Load())
		})
	}
}

func TestAStalledServerDoesNotHoldACallOrChargeIt(t *testing.T) {
	server := redistest.Start(t, redistest.Durable...)
	s, admin := shopOn(redisstore.New(server.Connect(), "")), server.Connect()
	require.Empty(t, s.Try("refund", `{"cents":0}`).Code)
	require.NoError(t, admin.Do(t.Context(), "CLIENT", "PAUSE", time.Hour.Milliseconds(), "WRITE").Err())

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	refund := gate.Call{ID: "1", Name: "refund", Arguments: []byte(`{"cents":1000}`)}
	assert.Contains(t, s.Call(ctx, s.Alice, refund).Content, "did not run")

	require.NoError(t, admin.Do(t.Context(), "CLIENT", "UNPAUSE").Err())
	assert.Empty(t, s.Call(t.Context(), s.Alice, refund).Code)
}
