package mcpgate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/contain"
)

// This file lists a conversation's tools, and tells its clients when they change.

// list answers with one page, in order of name. A cursor is the last name of the page before.
func (s *service) list(req *mcp.ListToolsRequest) *mcp.ListToolsResult {
	now := s.current()
	tools := now.gate.Tools(now.conv)
	if req.Params != nil {
		tools = slices.DeleteFunc(tools, func(tool gate.Tool) bool { return tool.Name() <= req.Params.Cursor })
	}
	slices.SortFunc(tools, func(a, b gate.Tool) int { return strings.Compare(a.Name(), b.Name()) })

	page := &mcp.ListToolsResult{Tools: []*mcp.Tool{}}
	page.CacheScope = "private"
	if len(tools) > mcp.DefaultPageSize {
		tools = tools[:mcp.DefaultPageSize]
		page.NextCursor = tools[len(tools)-1].Name()
	}
	for _, tool := range tools {
		definition, err := servable(tool)
		if err != nil { // a reload has brought it in, and it must not fail the others
			continue
		}
		page.Tools = append(page.Tools, readable(*definition, req.ProtocolVersion()))
	}
	return page
}

// checkServable returns an error if MCP has no room for one of the tools. It returns those that have
// arguments repeated in HTTP headers, which the SDK compares only for a tool that it has been given.
func checkServable(tools []gate.Tool) (headerTools []*mcp.Tool, _ error) {
	for _, tool := range tools {
		definition, err := servable(tool)
		if err != nil {
			return nil, fmt.Errorf("mcpgate: %s: %w", tool.Name(), err)
		}
		if hasHeaders(definition) {
			headerTools = append(headerTools, definition)
		}
	}
	return headerTools, nil
}

// servable returns a tool's definition, or an error if its schema is not an object's or misplaces a header.
func servable(tool gate.Tool) (*mcp.Tool, error) {
	definition, err := definitionOf(tool)
	if err != nil {
		return nil, err
	}
	if !describesObject(definition.InputSchema) {
		return nil, errNoObject
	}
	if !hasHeaders(definition) {
		return definition, nil
	}
	trial := mcp.NewServer(&mcp.Implementation{}, nil)
	return definition, contain.Do(func() { trial.AddTool(definition, nil) }) // the SDK's check panics
}

func hasHeaders(definition *mcp.Tool) bool {
	document, _ := definition.InputSchema.(json.RawMessage)
	return bytes.Contains(document, []byte(`"x-mcp-header"`))
}

// register replaces the tools that the SDK has. Requests never reach them.
func (s *service) register(headerTools []*mcp.Tool) {
	s.server.RemoveTools(s.registered...)
	s.registered = nil
	for _, definition := range headerTools {
		s.server.AddTool(definition, nil)
		s.registered = append(s.registered, definition.Name)
	}
}

// An offer stands for a tool's definition. The permit differs whenever its schema does.
type offer struct {
	name, description string
	permit            capability.Permit
}

func offersIn(now view) []offer {
	offers := []offer{}
	for _, tool := range now.gate.Tools(now.conv) {
		offers = append(offers, offer{tool.Name(), tool.Description(), tool.AllowCall()})
	}
	return offers
}

// watchUntilEnd serves a session on an older protocol, which hears of changes without subscribing.
func (s *service) watchUntilEnd(session *mcp.ServerSession) {
	stop := s.watch()
	go func() {
		_ = session.Wait()
		stop()
	}()
}

// watch announces each change of the conversation's tools, until it is stopped.
func (s *service) watch() (stop func()) {
	stopped := make(chan struct{})
	outdated := s.announce()
	go func() {
		for {
			select {
			case <-outdated:
				outdated = s.announce()
			case <-stopped:
				return
			}
		}
	}()
	return func() { close(stopped) }
}

// bell is a tool that no client sees. Adding a tool is the one way to have the SDK send listChanged
// to sessions of every protocol.
var bell = &mcp.Tool{Name: "sinksafe.bell", InputSchema: json.RawMessage(`{"type":"object"}`)}

// announce sends listChanged if the tools differ from when it last looked, and returns when to look again.
func (s *service) announce() (outdated <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.current()
	offers := offersIn(now)
	if s.announced != nil && !slices.Equal(offers, s.announced) {
		s.register(now.headerTools)
		s.server.AddTool(bell, nil)
	}
	s.announced = offers
	return now.outdated
}
