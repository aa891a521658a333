package smtp

import (
	"context"
	"net"
	"net/textproto"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
)

// serveSlowly pauses before each reply.
func serveSlowly(ctx context.Context, conn net.Conn, pause time.Duration) {
	defer conn.Close()
	text := textproto.NewConn(conn)
	for reply := "220 ready"; ; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		_ = text.PrintfLine("%s", reply)
		if reply == "354 go on" {
			_, _ = text.ReadDotBytes()
			reply = "250 queued"
			continue
		}
		line, err := text.ReadLine()
		if err != nil {
			return
		}
		reply = "250 ok"
		if line == "DATA" {
			reply = "354 go on"
		}
	}
}

func TestASlowServerHasTheWholeTimeout(t *testing.T) {
	for _, c := range []struct {
		name           string
		pause, timeout time.Duration
		sent           bool
	}{
		{"within the default", 4 * time.Second, 30 * time.Second, true},
		{"each reply within a long one", 20 * time.Minute, 3 * time.Hour, true},
		{"past it", 20 * time.Second, 30 * time.Second, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
				defer cancel()
				s := must.Get(New("127.0.0.1:25"))
				s.dial = func(context.Context, string, string) (net.Conn, error) {
					ours, theirs := net.Pipe()
					go serveSlowly(ctx, theirs, c.pause)
					return ours, nil
				}
				err := s.Send(ctx, message)
				assert.Equal(t, c.sent, err == nil, "error: %v", err)
				assert.Equal(t, c.sent, ctx.Err() == nil)
			})
		})
	}
}
