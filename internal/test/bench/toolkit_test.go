package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// BenchmarkToolkitRead has read_file through a gate, beside a tool that someone would write by hand.
func BenchmarkToolkitRead(b *testing.B) {
	const line = "\ttotal = append(total, price(order, 3))\n" // 40 bytes
	for _, test := range []struct {
		name      string
		lines     int
		arguments string
	}{
		{"Small", 100, `{"path":"src/order.go"}`},
		{"Medium", 1500, `{"path":"src/order.go"}`},
		{"Large", 25_000, `{"path":"src/order.go","start_line":12001,"end_line":12200}`},
		{"Numbered", 100, `{"path":"src/order.go","line_numbers":true}`},
	} {
		b.Run(test.name, func(b *testing.B) {
			top := testenv.Tree(b, map[string]string{"src/order.go": strings.Repeat(line, test.lines)})
			root := must.Get(os.OpenRoot(top))
			defer root.Close()
			tools := toolkit.Files(allowlist.MustDir(top))
			g := gate.Must(gate.MustPolicy(gate.Allow("*")), tools, gate.WithLogger(slog.New(slog.DiscardHandler)))
			conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(gate.Permits(tools...)...))
			call := gate.Call{ID: "call_1", Name: "read_file", Arguments: []byte(test.arguments)}
			require.Equal(b, must.Get(readByHand(root, call.Arguments)), g.Call(b.Context(), conv, call).Content)

			inTurns(b, 100, func(int) error {
				return g.Call(b.Context(), conv, call).Err
			}, func(int) error {
				_, err := readByHand(root, call.Arguments)
				return err
			})
		})
	}
}

func readByHand(root *os.Root, arguments []byte) (string, error) {
	var args struct {
		Path        string `json:"path"`
		StartLine   int    `json:"start_line"`
		EndLine     int    `json:"end_line"`
		LineNumbers bool   `json:"line_numbers"`
	}
	if err := json.Unmarshal(arguments, &args); err != nil {
		return "", err
	}
	content, err := root.ReadFile(args.Path)
	if err != nil {
		return "", err
	}
	if args.StartLine == 0 && args.EndLine == 0 && !args.LineNumbers {
		return string(content), nil
	}

	var out strings.Builder
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if number < args.StartLine {
			continue
		}
		if args.EndLine > 0 && number > args.EndLine {
			fmt.Fprintf(&out, "[cut: these are lines %d to %d, of a file of %d bytes; read on with start_line=%d]", args.StartLine, args.EndLine, len(content), number)
			break
		}
		if args.LineNumbers {
			out.WriteString(strconv.Itoa(number))
			out.WriteByte('\t')
		}
		out.Write(line)
	}
	return out.String(), nil
}
