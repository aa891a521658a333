// Package allowlist holds policies that accept only what the developer listed.
//
//   - [NewDir] accepts names inside one directory, as a [Path] for sink.Files.
//   - [NewHosts] accepts URLs of listed origins, as a [URL] for sink.HTTP.
//   - [NewTables] accepts a query of listed tables, as a [Select] for sink.SQL.
//   - [NewCommands] accepts a command line of listed programs, as a [Pipeline] for sink.Shell.
//   - [NewMarkup] makes an answer safe to show, as [HTML] or [Markdown] for sink.Template.
//   - [NewRecipients] accepts listed email addresses, as [Addresses] for sink.Mail.
//   - [NewSet] accepts one of some strings.
//   - [NewMap] turns the model's name for something into a fixed value.
//
// Dir, Hosts, Set and Map[string] can each be the rule for a slot of a
// param.Command. Policies are immutable and safe for concurrent use, and the zero
// value of each refuses everything.
package allowlist
