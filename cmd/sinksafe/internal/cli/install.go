package cli

import (
	"context"
	"os"
	"time"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/clientfile"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/save"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/starter"
)

// entry returns the gateway as a client lists it. The program has its whole path, since a client
// that is started from the desktop lacks the shell's PATH.
func (c *console) entry(variables map[string]clientfile.Scalar) (clientfile.Entry, error) {
	program, err := os.Executable()
	return clientfile.Entry{Name: "sinksafe", Command: program, Args: []string{"serve", "--config", c.config}, Env: variables}, err
}

// install puts the gateway in the client's file, in place of the servers with these names.
func (c *console) install(ctx context.Context, client client, replaced []string, draft *starter.Draft) error {
	entry, err := c.entry(draft.Variables)
	if err != nil {
		return err
	}
	// Starting the servers took a while, and a client that is running writes its file too.
	now, err := (&initCommand{ClientFile: client.path}).readClient()
	if err == nil {
		client = now
	}
	content, err := client.Installing(replaced, entry)
	if err != nil {
		return err
	}
	if client.content != nil {
		backup := client.path + time.Now().Format(".20060102-150405.bak")
		if err := save.File(ctx, backup, client.content); err != nil {
			return err
		}
		c.say("Kept the client's old file as %s.", backup)
	}
	if err := save.File(ctx, client.path, content); err != nil {
		return err
	}
	c.say("Put the gateway in %s. Restart the client.", client.path)
	return nil
}

// showEntry prints what a person must put in the client's file, with no secret.
func (c *console) showEntry(draft *starter.Draft) error {
	blanks := map[string]clientfile.Scalar{}
	for name := range draft.Variables {
		blanks[name] = "(the value from the server's old entry)"
	}
	entry, err := c.entry(blanks)
	if err != nil {
		return err
	}
	empty, err := clientfile.Parse(nil)
	if err != nil {
		return err
	}
	content, err := empty.Replacing(nil, entry)
	c.say("Give your client this in place of those servers:\n%s", content)
	return err
}
