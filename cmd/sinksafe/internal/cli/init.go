package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/gateway"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/save"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/starter"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
)

type initCommand struct {
	ClientFile string   `arg:"" optional:"" type:"path" help:"A client's file of mcpServers, such as ~/.cursor/mcp.json or claude_desktop_config.json."`
	Add        []string `sep:"none" placeholder:"NAME=COMMAND" help:"A further server, by its command line or its URL. It may be repeated."`
	Install    bool     `help:"Put the gateway in the client's file, in place of those servers. The old file is kept beside it."`
}

func (*initCommand) Help() string {
	return `It starts each server to read its tools, and writes a file in which those that read are allowed and the rest
need an approval. It pins the tools as they are now. Secrets stay in the client's file, and reach the gateway
as variables. If the gateway's file is there already, it only inserts the servers of --add, with their rules.` +
		exitCodes("the files were written", "3  the file could not take them, and what to paste was printed", "5  they were written, but a server did not answer, and stays in the client's file")
}

func (cmd *initCommand) Validate() error {
	switch {
	case cmd.ClientFile == "" && cmd.Add == nil:
		return errors.New("give a client's file, or a server with --add")
	case cmd.ClientFile == "" && cmd.Install:
		return errors.New("--install needs the client's file")
	}
	return nil
}

func (cmd *initCommand) Run(ctx context.Context, c *console) error {
	if _, err := os.Lstat(c.config); err == nil {
		if cmd.Add != nil {
			return cmd.extend(ctx, c)
		}
		return gateway.AsMistake(fmt.Errorf("%s is there already; add a server to it with --add, or name another with --config", c.config))
	}
	client, err := cmd.readClient()
	if err != nil {
		return gateway.AsMistake(err)
	}
	entries, err := cmd.entries(c, client.File)
	if err != nil {
		return gateway.AsMistake(err)
	}

	draft, file, err := c.draft(entries)
	if err != nil {
		return err
	}
	reports := gateway.Survey(ctx, file.Servers, nil, c.logger)
	if ctx.Err() != nil {
		return ctx.Err()
	}

	if err := c.writeLock(ctx, file.Paths.Lock, gateway.Accepted(reports, nil)); err != nil {
		return err
	}
	allowed, confirmed := sortTools(c, reports)
	if err := save.File(ctx, c.config, draft.File(allowed, confirmed)); err != nil {
		return err
	}
	c.showRules(file, allowed, confirmed)

	if cmd.Install {
		err = c.install(ctx, client, answered(entries, reports), draft)
	} else {
		err = c.showEntry(draft)
	}
	if err != nil {
		return err
	}
	return c.reportUnreachable(reports)
}

// draft returns the entries as servers, and a file with only those, by which they can be started.
func (c *console) draft(entries []clientfile.Entry) (*starter.Draft, *settings.File, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	draft := starter.NewDraft(entries, here)
	if err := draft.Export(here); err != nil {
		return nil, nil, err
	}
	file, err := settings.Parse(c.config, draft.File(nil, nil))
	if err != nil {
		return nil, nil, gateway.AsMistake(fmt.Errorf("these servers do not make a sound file, so none was written: %w", err))
	}
	return draft, file, nil
}

func (c *console) showRules(file *settings.File, allowed, confirmed []string) {
	c.say("Wrote %s. Read its rules, which go by what each server says of its tools.", c.config)
	c.say("  allowed: %s\n  need an approval: %s", strings.Join(allowed, " "), strings.Join(confirmed, " "))
	gateway.WarnOfExposure(file, c.logger)
}

// A client is a client's file as it was read.
type client struct {
	*clientfile.File
	path    string
	content []byte // nil if there is no file yet
}

func (cmd *initCommand) readClient() (client, error) {
	read := client{path: cmd.ClientFile}
	var err error
	if read.path != "" {
		read.content, err = os.ReadFile(read.path)
	}
	willBeMade := cmd.Install && cmd.Add != nil && errors.Is(err, fs.ErrNotExist)
	if err != nil && !willBeMade {
		return client{}, err
	}
	read.File, err = clientfile.Parse(read.content)
	if err != nil {
		return client{}, fmt.Errorf("%s: %w", read.path, err)
	}
	return read, nil
}

// entries returns the servers that go behind the gateway.
func (cmd *initCommand) entries(c *console, client *clientfile.File) ([]clientfile.Entry, error) {
	var entries []clientfile.Entry
	for _, entry := range client.Entries {
		if obstacle := entry.Obstacle(); obstacle != "" {
			c.warn("%q is left out, and is not guarded: %s", entry.Name, obstacle)
			continue
		}
		entries = append(entries, entry)
	}
	for _, written := range cmd.Add {
		entry, err := addedEntry(written)
		if err != nil {
			return nil, err
		}
		isNamesake := func(other clientfile.Entry) bool { return other.Name == entry.Name }
		if slices.ContainsFunc(client.Entries, isNamesake) {
			return nil, fmt.Errorf("the client has a server named %q already", entry.Name)
		}
		entries = append(entries, entry)
	}
	if entries == nil {
		return nil, fmt.Errorf("%s has no server to guard; give one with --add", cmd.ClientFile)
	}
	return entries, nil
}

// addedEntry splits a command line as a shell would, and runs none of it.
func addedEntry(written string) (clientfile.Entry, error) {
	name, line, _ := strings.Cut(written, "=")
	if strings.HasPrefix(line, "https://") || strings.HasPrefix(line, "http://") {
		return clientfile.Entry{Name: name, URL: line}, nil
	}
	words, err := shell.Fields(line, nil)
	if err != nil || len(words) == 0 || name == "" || strings.Contains(name, " ") {
		return clientfile.Entry{}, errors.New(`--add takes a name and a command, as in --add "fs=npx -y some-server"`)
	}
	return clientfile.Entry{Name: name, Command: words[0], Args: words[1:]}, nil
}

// sortTools returns the names for the two rules. All tools of a server that did not answer need an approval.
func sortTools(c *console, reports []*gateway.Report) (allowed, confirmed []string) {
	for _, report := range reports {
		if report.Err != nil {
			confirmed = append(confirmed, report.Server+"__*")
		}
		for _, finding := range report.Findings {
			switch {
			case finding.State == mcpgate.Broken:
				c.showFinding(finding)
			case starter.IsReading(finding.Definition):
				allowed = append(allowed, finding.Name)
			default:
				confirmed = append(confirmed, finding.Name)
			}
		}
	}
	return allowed, confirmed
}

// answered returns the client's names for the servers that did. There is a report for each entry, in order.
func answered(entries []clientfile.Entry, reports []*gateway.Report) []string {
	var names []string
	for i, report := range reports {
		if report.Err == nil {
			names = append(names, entries[i].Name)
		}
	}
	return names
}
