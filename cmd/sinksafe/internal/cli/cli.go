// Package cli has the commands of sinksafe, a file each. Start at [Run].
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/builtin"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/internal/invisible"
)

type commands struct {
	Config  string           `short:"c" type:"path" placeholder:"FILE" env:"SINKSAFE_CONFIG" default:"${config}" help:"The gateway's file. The default is ${config}."`
	Version kong.VersionFlag `help:"Print the version, and what this build has."`

	Init    initCommand    `cmd:"" help:"Write a starting file from a client's servers, and pin their tools."`
	Serve   serveCommand   `cmd:"" help:"Serve the guarded tools, over stdio or HTTP."`
	Approve approveCommand `cmd:"" help:"Show and answer the calls that wait for a person."`
	Pin     pinCommand     `cmd:"" help:"Show the tools that are new or changed, and write the lock file."`
	Check   checkCommand   `cmd:"" help:"Load the file, run its examples, and say which rule decides a call."`
	Replay  replayCommand  `cmd:"" help:"Try the file's policy on an audit log."`
}

// An exitCode is an error that has been reported already.
type exitCode int

// The exit codes mean the same for every command.
const (
	exitFailure     exitCode = 1
	exitMistake     exitCode = 2 // in the command line, or in a file
	exitNo          exitCode = 3
	exitConfirm     exitCode = 4
	exitUnreachable exitCode = 5
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitCodes returns the end of a command's help.
func exitCodes(success string, more ...string) string {
	lines := append([]string{"0  " + success, "1  any other failure", "2  a mistake in the command line or in a file"}, more...)
	return "\n\nExit codes:\n\n\t" + strings.Join(lines, "\n\t")
}

// Run runs a command line, and returns its exit code.
func Run(ctx context.Context, args []string) int {
	err := run(ctx, args)
	if err == nil {
		return 0
	}
	if code, isReported := errors.AsType[exitCode](err); isReported {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "sinksafe:", invisible.Escape(err.Error()))
	if _, isMistake := errors.AsType[gateway.Mistake](err); isMistake {
		return int(exitMistake)
	}
	return int(exitFailure)
}

func run(ctx context.Context, args []string) error {
	var line commands
	parser, err := kong.New(&line,
		kong.Name("sinksafe"),
		kong.Description("An MCP gateway with rules on arguments, budgets, and approvals that work once. "+features()),
		kong.Vars{"config": defaultConfig(), "version": "sinksafe " + version() + "\n" + features()},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if err != nil {
		return gateway.AsMistake(fmt.Errorf("%w; see --help", err))
	}
	if err := gateway.HideProcess(); err != nil {
		return err
	}
	return chosen.Run(&console{
		config: line.Config,
		in:     bufio.NewReader(os.Stdin),
		out:    os.Stdout,
		logger: slog.New(slog.NewTextHandler(os.Stderr, nil)),
	})
}

// defaultConfig is not in the working directory, where a project could bring a file that runs its commands.
func defaultConfig() string {
	home, _ := os.UserHomeDir() // without one, the error names a path at the root
	return filepath.Join(home+string(filepath.Separator), ".config", "sinksafe", "sinksafe.yaml")
}

func version() string {
	if info, isKnown := debug.ReadBuildInfo(); isKnown {
		return info.Main.Version
	}
	return "(unknown)"
}

func features() string {
	if builtin.HasPostgres() {
		return "This build has Postgres, MySQL and SQLite."
	}
	return "This build has MySQL and SQLite, but no Postgres, since it was made without cgo."
}

// A console is what every command is given.
type console struct {
	config string // the absolute path of the gateway's file
	in     *bufio.Reader
	out    io.Writer
	logger *slog.Logger
}

// enter makes the file's directory the working one, so that every path in it, also under a rule's
// dir, means the same wherever a client starts the gateway.
func (c *console) enter() error {
	if _, err := gateway.ReadFile(c.config); err != nil {
		return gateway.AsMistake(err)
	}
	return os.Chdir(filepath.Dir(c.config))
}

func (c *console) load() (*gateway.Config, error) {
	if err := c.enter(); err != nil {
		return nil, err
	}
	return gateway.Load(c.config)
}

// say prints a line. Much of what is printed is a model's or an upstream's, so all is escaped.
func (c *console) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.out, invisible.Escape(fmt.Sprintf(format, args...)))
}

// ask returns the next line that a person types. It is empty if there is none, or ctx has ended.
func (c *console) ask(ctx context.Context, prompt string) string {
	_, _ = fmt.Fprint(c.out, prompt+" ")
	typed := make(chan string, 1)
	go func() {
		line, _ := c.in.ReadString('\n') // which is empty after an error
		typed <- line
	}()
	select {
	case line := <-typed:
		if line != "" {
			return strings.TrimSpace(line)
		}
	case <-ctx.Done():
	}
	c.say("")
	return ""
}

func isYes(typed string) bool {
	return strings.EqualFold(typed, "y") || strings.EqualFold(typed, "yes")
}

// warn is say for standard error.
func (c *console) warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "sinksafe:", invisible.Escape(fmt.Sprintf(format, args...)))
}
