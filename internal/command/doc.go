// Package command is the engine behind allowlist.Commands. It turns a model's command line
// into argument lists for listed programs, so that no shell ever reads the line. That is the
// defence against command injection. Every option and path is checked too, against argument
// injection and path traversal.
//
// Start with [Policy.Check] in policy.go. A line goes through four stages:
//
//  1. Parse (parse.go, word.go, redirect.go): the text becomes pipes of simple commands.
//  2. Expand (expand.go): each glob becomes the names that the root accepts.
//  3. Read (getopt.go, arg.go): the arguments are held to the program's declaration
//     (program.go). The result is an invocation. sed.go reads a script, and predicate.go a test.
//  4. Plan (plan.go): the invocation becomes the runs of a [Stage]. grep.go, rg.go, find.go, ls.go
//     and du.go keep the programs that recurse away from denied names, which walk.go finds.
//
// A check does the first three, in each directory that a cd may have led to (flow.go, cd.go).
// Just before each pipe starts, [Steps] does the last three for it, in the one that it did lead to.
// Only probe.go starts a program, and gives it nothing from a model.
//
// Refusals are written for the model, and say "folder" and "link".
package command
