package mcpgate

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxUpstreamTools = 10_000
	// maxUpstreamPages is a limit of its own, since a server can send empty pages for ever.
	maxUpstreamPages = 10_000
)

// A listing is the tools of another server, by the names under which they would be offered.
// Nothing changes it once it is whole.
type listing struct {
	names  []string // in the server's order
	byName map[string]entry
}

type entry struct {
	definition  *mcp.Tool
	fingerprint string
	fault       error // why it can never be served, or nil
}

// has reports whether the server lists a tool with exactly that definition.
func (l listing) has(name, fingerprint string) bool {
	found := l.byName[name]
	return found.fingerprint == fingerprint && found.fault == nil
}

// add gives a fault to a name that two different tools have, since a call could reach either.
func (l *listing) add(name string, definition *mcp.Tool) {
	added := entry{definition: passedOn(definition), fingerprint: fingerprintOf(definition), fault: unreadable(definition)}
	earlier, isTaken := l.byName[name]
	switch {
	case !isTaken:
		l.names = append(l.names, name)
		l.byName[name] = added
	case earlier.fingerprint != added.fingerprint:
		earlier.fault = fmt.Errorf("the server has a second tool, %s, that would be offered as %s", refuse.Quote(definition.Name), name)
		l.byName[name] = earlier
	}
}

// startsAgain reports whether a page is the first one once more.
func (l listing) startsAgain(page *mcp.ListToolsResult, r recipe) bool {
	if len(page.Tools) == 0 {
		return page.NextCursor == emptyCursor
	}
	_, isListed := l.byName[r.nameOf(page.Tools[0])]
	return isListed
}

// listTools reads every page of a server's tools.
func listTools(ctx context.Context, session *mcp.ClientSession, r recipe) (listing, error) {
	listed := listing{byName: map[string]entry{}}
	count := 0
	cursor := ""
	for range maxUpstreamPages {
		params := &mcp.ListToolsParams{Cursor: cursor}
		page, err := contain.Until(ctx, func() (*mcp.ListToolsResult, error) {
			return session.ListTools(context.WithValue(ctx, listingKey{}, true), params)
		})
		if hasCode(err, jsonrpc.CodeMethodNotFound) && capabilitiesOf(session).Tools == nil {
			return listed, nil
		}
		// Some servers write an empty cursor for none. Given it back, they refuse it or start again.
		hasNoMore := hasCode(err, jsonrpc.CodeInvalidParams) || err == nil && listed.startsAgain(page, r)
		if cursor == emptyCursor && hasNoMore {
			return listed, nil
		}
		if err != nil {
			return listing{}, err
		}
		if err := checkComplete(string(page.ResultType)); err != nil {
			return listing{}, err
		}

		count += len(page.Tools)
		if count > maxUpstreamTools {
			return listing{}, fmt.Errorf("the server has more than %d tools", maxUpstreamTools)
		}
		for _, definition := range page.Tools {
			listed.add(r.nameOf(definition), definition)
		}
		cursor = page.NextCursor
		if cursor == "" {
			return listed, nil
		}
	}
	return listing{}, fmt.Errorf("the server has more than %d pages of tools", maxUpstreamPages)
}

func capabilitiesOf(session *mcp.ClientSession) mcp.ServerCapabilities {
	if declared := session.InitializeResult().Capabilities; declared != nil {
		return *declared
	}
	return mcp.ServerCapabilities{}
}

// hasCode reports whether err is a JSON-RPC error with that code.
func hasCode(err error, code int64) bool {
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && wire.Code == code
}
