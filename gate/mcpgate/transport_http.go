package mcpgate

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// listingKey marks the context of a request for a server's tools.
type listingKey struct{}

// tolerantClient returns a copy of a client, or of the default one, that passes each answer to
// tools/list through [readablePage], and fills in each call's [receipt].
func tolerantClient(client *http.Client) *http.Client {
	tolerant := *cmp.Or(client, http.DefaultClient)
	if tolerant.Transport == nil {
		tolerant.Transport = http.DefaultTransport
	}
	tolerant.Transport = tolerantTrips{tolerant.Transport}
	return &tolerant
}

type tolerantTrips struct{ next http.RoundTripper }

func (t tolerantTrips) RoundTrip(req *http.Request) (*http.Response, error) {
	noteEnd := noteTrip(req)
	response, err := t.next.RoundTrip(req)
	noteEnd(response, err)
	if err != nil {
		return response, err
	}
	isStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	if !isStream { // the SDK bounds only events
		response.Body = http.MaxBytesReader(nil, response.Body, mcp.DefaultMaxEventSize)
	}
	if req.Context().Value(listingKey{}) == nil {
		return response, nil
	}
	pieces := bufio.NewScanner(response.Body)
	pieces.Buffer(nil, mcp.DefaultMaxEventSize)
	if !isStream {
		pieces.Split(scanAll)
	}
	response.Body = &mendedBody{Closer: response.Body, pieces: pieces}
	response.ContentLength = -1
	return response, nil
}

func scanAll(text []byte, atEOF bool) (advance int, token []byte, _ error) {
	if !atEOF || len(text) == 0 {
		return 0, nil, nil
	}
	return len(text), text, nil
}

// A mendedBody is read piece by piece: a JSON body whole, and a stream of events by lines.
type mendedBody struct {
	io.Closer
	pieces *bufio.Scanner
	ready  bytes.Buffer
}

func (b *mendedBody) Read(p []byte) (int, error) {
	if b.ready.Len() == 0 {
		if !b.pieces.Scan() {
			return 0, cmp.Or(b.pieces.Err(), io.EOF)
		}
		b.ready.Write(mended(b.pieces.Bytes()))
		b.ready.WriteByte('\n')
	}
	return b.ready.Read(p)
}

// mended returns a piece as it is, unless it holds a whole message with a result.
func mended(piece []byte) []byte {
	const dataField = "data:"
	document, isEvent := bytes.CutPrefix(piece, []byte(dataField))
	var message map[string]json.RawMessage
	if json.Unmarshal(document, &message) != nil || message["result"] == nil {
		return piece
	}
	result := readablePage(message["result"])
	if bytes.Equal(result, message["result"]) {
		return piece
	}
	message["result"] = result
	document, _ = json.Marshal(message) // it is made of JSON
	if isEvent {
		return append([]byte(dataField), document...)
	}
	return document
}
