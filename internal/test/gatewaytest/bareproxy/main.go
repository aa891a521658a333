// Bareproxy offers an upstream's tools as up__NAME, and checks nothing. The gateway is measured beside it.
//
//	bareproxy [-http] COMMAND...
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest/proxy"
)

func main() {
	overHTTP := flag.Bool("http", false, "serve on loopback, and not over stdio")
	flag.Parse()

	cmd := exec.Command(flag.Arg(0), flag.Args()[1:]...) //nolint:gosec // a test's own command
	client := mcp.NewClient(&mcp.Implementation{Name: "proxy"}, nil)
	upstream := must.Get(client.Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil))
	defer upstream.Close()
	serve(proxy.Of(upstream), *overHTTP)
}

// serve serves over stdio, or else on a free port of loopback, whose URL it logs. It returns at SIGTERM.
func serve(server *mcp.Server, overHTTP bool) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if !overHTTP {
		_ = server.Run(ctx, &mcp.StdioTransport{}) // which ends when the client leaves
		return
	}

	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	web := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }()
	log.Printf("url=http://%s/mcp", listener.Addr())
	<-ctx.Done()
}
