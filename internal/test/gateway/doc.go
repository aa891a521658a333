// Package gateway tests the built sinksafe command from outside: with the official MCP clients and
// the reference servers, with real tools' definitions, and under load.
package gateway
