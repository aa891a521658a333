package gateway

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

const (
	token    = "a-token-of-alice-0123456789"
	overHTTP = "http: {listen: '127.0.0.1:0', tokens: [{principal: alice, env: ALICE_TOKEN}]}\n"

	// The shell notes the everything server's process id. Its gzip tool, which fetches a URL, is never called.
	referenceFile = `version: 1
servers:
  - {name: fs, command: [node, "${FILESYSTEM}", "${PROJECT}"]}
  - name: all
    command: [sh, -c, 'echo $$ >everything.pid; unset PWD; exec node "$0"', "${EVERYTHING}"]
    env: [LISTED, {MODE: test}]
  - {name: mock, command: [MOCK]}
screen: {}
rules:
  - {effect: allow, tools: ["fs__*", "all__*", "mock__*"]}
  - {id: writing, effect: confirm, tools: [fs__write_file]}
  - {id: small-sums, effect: deny, tools: [all__get-sum], when: {path: a, min: 100}, message: Add only small numbers.}
`

	githubToken = "ghp_" + "k3Jx9Qw2LmZ7pRt5VbN8cYd4HsF6gAe1UoXi"
)

// newProject makes the directory that the filesystem server is given.
func newProject(t *testing.T) string {
	return testenv.Tree(t, map[string]string{
		"notes.txt":    "Buy tea.\r\nCall Zoë 😀 about <b>\"cups\"</b> & \u2028saucers.\x00\n",
		"empty.txt":    "",
		"data.json":    `{"id": 12345678901234567890, "price": 1.10}`,
		"long.log":     strings.Repeat("2026-01-02 10:00:00 GET /index.html 200\n", 50_000),
		"settings.env": "MODE=test\nGITHUB_TOKEN=" + githubToken + "\n",
		"src/main.go":  "package main\n",
		"photo.png":    noisyImage(t),
	})
}

// noisyImage returns a PNG of a megabyte.
func noisyImage(t *testing.T) string {
	picture := image.NewNRGBA(image.Rect(0, 0, 512, 512))
	must.Get(rand.NewChaCha8([32]byte{}).Read(picture.Pix))
	var file strings.Builder
	require.NoError(t, png.Encode(&file, picture))
	return file.String()
}

// A stage is a gateway in front of the reference servers.
type stage struct {
	*gatewaytest.Site
	project string
	file    string
	target  target
}

// newStage returns one with no lock file, which is not running yet.
func newStage(t *testing.T, project, file string) *stage {
	variables := map[string]string{
		"FILESYSTEM":  referenceServer(t, "filesystem"),
		"EVERYTHING":  referenceServer(t, "everything"),
		"PROJECT":     project,
		"ALICE_TOKEN": token,
		"LISTED":      "passed on",
		"UNLISTED":    "kept back",
	}
	site := gatewaytest.NewSite(t, file)
	for name, value := range variables {
		site.Env = append(site.Env, name+"="+value)
	}
	return &stage{Site: site, project: project, file: file, target: target{Command: site.Command("serve").Args, Env: variables}}
}

// listen has the gateway serve its clients over HTTP.
func (s *stage) listen() {
	s.file = overHTTP + s.file
	s.Write(s.file)
	s.target = target{URL: s.Listen().URL, Token: token}
}

func object(pairs ...any) string {
	members := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		members[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return string(must.Get(json.Marshal(members)))
}

func (s *stage) pinned() *stage {
	s.Pinned()
	return s
}
