// Mock is an upstream for the gateway's tests.
//
// It speaks over stdio, and keeps its notes in its working directory, where the file pid has its process id.
package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/must"
)

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "mock"}, nil)
	addTools(server)
	note("pid", strconv.Itoa(os.Getpid()))
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // which ends when the client leaves
}

// note appends a line to a file.
func note(name, line string) {
	file := must.Get(os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)) //nolint:gosec // one of this program's names
	defer file.Close()
	must.Get(file.WriteString(line + "\n"))
}

func says(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

type arguments struct {
	Text    string `json:"text,omitempty"`
	Bytes   int    `json:"bytes,omitempty"`
	Account string `json:"account,omitempty"`
	Cents   int    `json:"cents,omitempty"`
}

const sourceLine = "\tif err := s.save(ctx, \"orders\", total); err != nil { // The order stays open until it is paid.\n"

func page(bytes int) string { return strings.Repeat(sourceLine, bytes/len(sourceLine)+1)[:bytes] }

func addTools(server *mcp.Server) {
	add := func(name, description string, run func(context.Context, arguments) string) {
		tool := &mcp.Tool{Name: name, Description: description}
		mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, any, error) {
			return says(run(ctx, args)), nil, nil
		})
	}
	add("echo", "Repeats a text.", func(_ context.Context, args arguments) string { return args.Text })
	add("page", "Returns so many bytes.", func(_ context.Context, args arguments) string { return page(args.Bytes) })
	add("pay", "Notes a payment in the ledger.", func(_ context.Context, args arguments) string {
		entry := fmt.Sprint(args.Text, " ", args.Account, " ", args.Cents)
		note("ledger", entry)
		return entry
	})
	add("hang", "Notes that it has begun, and that it was cancelled.", func(ctx context.Context, args arguments) string {
		note(args.Text, "begun")
		<-ctx.Done()
		note(args.Text, "cancelled")
		return "cancelled"
	})

	// The reference filesystem server answers in this form.
	type file struct {
		Content string `json:"content"`
	}
	tool := &mcp.Tool{Name: "file", Description: "Returns so many bytes, as text and as structured content."}
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, file, error) {
		return says(page(args.Bytes)), file{page(args.Bytes)}, nil
	})
}
