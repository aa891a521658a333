package gateway

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

const (
	maxMessageMiB   = 16
	maxMessageBytes = maxMessageMiB << 20
	// edgeBytes is how much is kept of each end of a message that is too long.
	edgeBytes = 100
)

// pipes carry messages to a program and from it, one a line. The SDK's own would end the connection
// at a line that is no message, which many servers print, and at one result that is too long.
type pipes struct {
	stray  io.Writer // gets the lines that are no messages
	output *bufio.Reader
	end    func() error

	mu    sync.Mutex // held to write
	input io.Writer
	// listing is the id of the latest request for the tools.
	listing atomic.Pointer[jsonrpc.ID]
}

func (p *pipes) SessionID() string { return "" }

func (p *pipes) Close() error { return p.end() }

func (p *pipes) Write(_ context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/list" {
		p.listing.Store(&request.ID)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err = p.input.Write(append(line, '\n'))
	return err
}

// Read returns the next message, and logs any other line. It ends when the program does.
func (p *pipes) Read(context.Context) (jsonrpc.Message, error) {
	const byteOrderMark = "\uFEFF"
	for {
		line, isWhole, err := readLine(p.output)
		if err != nil {
			return nil, err
		}
		if !isWhole {
			return p.inPlaceOf(line)
		}
		message, err := jsonrpc.DecodeMessage(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		if err == nil {
			return message, nil
		}
		if id, isAnswer := answeredID(endsOf(line)); isAnswer {
			return &jsonrpc.Response{ID: id, Error: mcpgate.ErrMalformed}, nil
		}
		_, _ = p.stray.Write(line) // a log
	}
}

// readLine returns only the two ends of a line that is too long.
func readLine(from *bufio.Reader) (line []byte, isWhole bool, _ error) {
	isWhole = true
	for {
		piece, err := from.ReadSlice('\n')
		line = append(line, piece...)
		if len(line) > maxMessageBytes {
			isWhole = false
		}
		if !isWhole {
			line = endsOf(line)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && len(line) > 0:
			return line, isWhole, nil
		default:
			return line, isWhole, err
		}
	}
}

func endsOf(line []byte) []byte {
	if len(line) <= 2*edgeBytes {
		return line
	}
	return slices.Concat(line[:edgeBytes], line[len(line)-edgeBytes:])
}

// resultID finds the id of an answer, which stands before its result or after it.
var resultID = func() *regexp.Regexp {
	const (
		version = `(?:[ ,]*"jsonrpc": ?"2.0")?[ ,]*`
		id      = `"id": ?(\d+)`
	)
	return regexp.MustCompile(`^\{` + version + `(?:` + id + version + `"result"|"result".*` + id + version + `\}\s*$)`)
}()

// answeredID finds the call that a line answers, given the ends of that.
func answeredID(ends []byte) (jsonrpc.ID, bool) {
	found := resultID.FindSubmatch(ends)
	if found == nil || !bytes.Contains(ends, []byte(`"jsonrpc"`)) { // a log may have an id and a result too
		return jsonrpc.ID{}, false
	}
	number, _ := strconv.ParseFloat(string(found[1])+string(found[2]), 64) // they are digits
	id, err := jsonrpc.MakeID(number)
	return id, err == nil
}

// inPlaceOf returns a failure for the one call whose result was too long, given the ends of that.
func (p *pipes) inPlaceOf(ends []byte) (jsonrpc.Message, error) {
	tooLong := fmt.Errorf("it sent a message of more than %d MiB", maxMessageMiB)
	id, isAnswer := answeredID(ends)
	if listing := p.listing.Load(); !isAnswer || listing == nil || *listing == id {
		return nil, tooLong
	}

	text := fmt.Sprintf("the call ran, but its result has more than %d MiB; ask for less", maxMessageMiB)
	result, err := json.Marshal(&mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: true})
	return &jsonrpc.Response{ID: id, Result: result}, err
}
