// Package clientfile reads and changes the JSON file in which an MCP client, such as Claude
// Desktop, Claude Code, Cursor or VS Code, lists its servers.
package clientfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// An Entry is one server of a client.
type Entry struct {
	Name      string            `json:"-"`
	Type      string            `json:"type,omitempty"`
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]Scalar `json:"env,omitempty"`
	Cwd       string            `json:"cwd,omitempty"`
	URL       string            `json:"url,omitempty"`
	ServerURL string            `json:"serverUrl,omitempty"` // Windsurf's name for URL
	Headers   map[string]Scalar `json:"headers,omitempty"`
	EnvFile   string            `json:"envFile,omitempty"`
	Disabled  bool              `json:"disabled,omitempty"`
}

// A Scalar is a string, or a number or a boolean that stands for its own text.
type Scalar string

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Scalar) UnmarshalJSON(document []byte) error {
	switch document[0] {
	case '"', 'n':
		return json.Unmarshal(document, (*string)(s))
	case '{', '[':
		return errors.New("the value of a variable or a header must be text")
	}
	*s = Scalar(document)
	return nil
}

// Obstacle says why the gateway cannot take the entry's place, or returns "".
func (e Entry) Obstacle() string {
	switch {
	case e.Disabled:
		return "it is disabled"
	case strings.TrimSuffix(filepath.Base(e.Command), ".exe") == "sinksafe" && slices.Contains(e.Args, "serve"):
		return "it is a gateway already"
	case e.Command == "" && e.URL == "":
		return "it has neither a command nor a url"
	case e.Type == "sse" || e.Type == "ws":
		return "it speaks neither stdio nor streamable HTTP"
	case e.EnvFile != "":
		return "it has an envFile; list its variables under env"
	}
	return ""
}

// A File is a client's file. All that is not a server stays as it was.
type File struct {
	Entries []Entry

	root data.Value
	key  string // under which the servers are
}

var limits = data.Options{MaxBytes: 64 << 20, MaxDepth: 64}

// Parse reads a client's file. An empty one has no servers.
func Parse(content []byte) (*File, error) {
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(content, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(content[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d: %w; it must be plain JSON, with straight quotes and no comments", line, syntax)
	}
	root, err := limits.ParseJSON(content)
	if err != nil {
		return nil, err
	}

	f := &File{root: root, key: "mcpServers"}
	if root.Get(f.key) == nil && root.Get("servers") != nil { // as in VS Code
		f.key = "servers"
	}
	servers := cmp.Or(root.Get(f.key), &data.Value{Kind: data.Object})
	if root.Kind != data.Object || servers.Kind != data.Object {
		return nil, errors.New(`it must be an object such as {"mcpServers": {"name": {"command": "…"}}}`)
	}
	for _, member := range servers.Items {
		entry := Entry{Name: member.Key}
		if err := json.Unmarshal(member.JSON(), &entry); err != nil {
			return nil, fmt.Errorf("the server %q: %w", member.Key, err)
		}
		entry.URL = cmp.Or(entry.URL, entry.ServerURL)
		f.Entries = append(f.Entries, entry)
	}
	return f, nil
}

// Installing is [File.Replacing], unless nothing is to be replaced and a server has the entry's
// arguments already. That one then gets the entry's variables, and keeps all else.
func (f *File) Installing(names []string, entry Entry) ([]byte, error) {
	isSame := func(other Entry) bool { return slices.Equal(other.Args, entry.Args) }
	i := slices.IndexFunc(f.Entries, isSame)
	if i < 0 || names != nil {
		return f.Replacing(names, entry)
	}

	root, err := limits.ParseJSON(f.root.JSON()) // a copy
	if err != nil {
		return nil, err
	}
	server := &root.Get(f.key).Items[i]
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		variable := memberOf(memberOf(server, "env"), name)
		*variable = data.Value{Kind: data.String, Key: name, Text: string(entry.Env[name])}
	}
	return format(root)
}

// memberOf returns a member of an object, which it adds if need be.
func memberOf(object *data.Value, key string) *data.Value {
	object.Kind = data.Object // in place of null
	if object.Get(key) == nil {
		object.Items = append(object.Items, data.Value{Key: key})
	}
	return object.Get(key)
}

// Replacing returns the file with one entry in place of those that have the names.
func (f *File) Replacing(names []string, entry Entry) ([]byte, error) {
	document, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	added, err := limits.ParseJSON(document)
	if err != nil {
		return nil, err
	}

	servers := data.Value{Kind: data.Object, Key: f.key}
	if old := f.root.Get(f.key); old != nil {
		isReplaced := func(member data.Value) bool { return slices.Contains(names, member.Key) }
		servers.Items = slices.DeleteFunc(slices.Clone(old.Items), isReplaced)
	}
	added.Key = entry.Name
	for n := 2; servers.Get(added.Key) != nil; n++ {
		added.Key = fmt.Sprintf("%s-%d", entry.Name, n)
	}
	servers.Items = append(servers.Items, added)

	root := data.Value{Kind: data.Object, Items: slices.Clone(f.root.Items)}
	if old := root.Get(f.key); old != nil {
		*old = servers
	} else {
		root.Items = append(root.Items, servers)
	}
	return format(root)
}

func format(root data.Value) ([]byte, error) {
	var indented bytes.Buffer
	err := json.Indent(&indented, append(root.JSON(), '\n'), "", "  ")
	return indented.Bytes(), err
}
