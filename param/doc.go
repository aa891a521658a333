// Package param holds policies whose structure the developer fixes, with slots
// in which the model's values stay data.
//
//   - [MustSQL] binds values to a statement, as a [Statement] for sink.SQL.
//   - [MustCommand] binds arguments to a program, as an [Argv] for sink.Shell.
//   - [MustEndpoint] binds values to a URL, as a [Request] for sink.HTTP.
//   - [MustTemplate] binds data to a template, as a [Page] for sink.Template.
//
// The structure must be a constant: a string variable does not compile there.
// Policies are immutable and safe for concurrent use, and the zero value of each
// refuses everything.
package param

// A constant is a string that was written in the source. Other packages cannot
// name the type, so only an untyped constant converts to it.
type constant string
