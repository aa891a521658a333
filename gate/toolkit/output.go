package toolkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/proc"
	"github.com/sinksafe/sinksafe/sink"
)

const (
	// keptOutputBytes replaces the sinks' limit on each stream. They keep only its start, and
	// the end of a long log is where it says what went wrong.
	keptOutputBytes = 16 << 20
	// streamFrameBytes is room for a stream's heading and for the note on its cut.
	streamFrameBytes = 160
)

// noToolTimeout is for a tool whose sink has a timeout. The tool's own would override a longer one.
var noToolTimeout = sink.WithTimeout(math.MaxInt64)

// Output is the [gate.Result.Value] of run_command and run_code. It gives the application all that
// the sink returned, such as a chart that a script drew. None of that has been screened.
type Output struct {
	sink.Output
	text string
}

// ForModel returns what the model is shown.
func (o Output) ForModel() string { return o.text }

// A stream is what a program wrote to stdout or to stderr, screened.
type stream struct {
	name, text string
	lacksEnd   bool // the sink kept only the start
}

// screenStreams returns a program's stdout and stderr.
func screenStreams(ctx context.Context, out sink.Output) (stdout, stderr stream, err error) {
	// The sink does not say which of the two reached its limit, but that one is the longer.
	stdout = stream{name: "stdout", lacksEnd: out.Truncated && len(out.Stdout) >= len(out.Stderr)}
	stderr = stream{name: "stderr", lacksEnd: out.Truncated && len(out.Stderr) >= len(out.Stdout)}
	stdout.text, err = prescreen.Text(ctx, string(out.Stdout))
	if err != nil {
		return stream{}, stream{}, err
	}
	stderr.text, err = prescreen.Text(ctx, string(out.Stderr))
	return stdout, stderr, err
}

// showRun words how a run ended and what it wrote, within room. If the sink returned an error, so
// does showRun, with the output so far in its text.
func showRun(exitCode int, runErr error, stdout, stderr stream, room int) (string, error) {
	const toolFailed = len("the tool failed: ") // which the gate puts before an error
	ending := asLines(describeEnding(exitCode, runErr))
	text := ending + showStreams(stdout, stderr, room-len(ending)-toolFailed)
	text = strings.TrimSuffix(text, "\n")
	if runErr == nil {
		return text, nil
	}
	if rejection, ok := errors.AsType[*sinksafe.Rejection](runErr); ok {
		return "", &sinksafe.Rejection{Code: rejection.Code, Reason: text, Detail: rejection.Detail}
	}
	return "", errtext.Replace(text, runErr)
}

func describeEnding(exitCode int, err error) string {
	switch {
	case sinksafe.Code(err) == sinksafe.CodeTooLarge:
		return err.Error() + "; do less at a time"
	case sinksafe.Code(err) != "":
		return err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return "it ran out of time and was stopped; do less at a time"
	case errors.Is(err, context.Canceled):
		return "it was cancelled"
	case err != nil:
		return "it could not be run (" + cmp.Or(errtext.ForModel(err), "a fault of the system") + "); try another way, or tell the user"
	case exitCode == proc.NoExitCode:
		return "killed by a signal"
	}
	return fmt.Sprintf("exit code %d", exitCode)
}

// showStreams gives each stream half of the room, and what the other does not need.
func showStreams(stdout, stderr stream, room int) string {
	errRoom := max(room/2, room-stdout.wholeSize())
	shownErr := stderr.show(errRoom)
	return stdout.show(room-len(shownErr)) + shownErr
}

func (s stream) heading() string { return s.name + ":\n" }

// wholeSize returns the room in which show need not cut s.
func (s stream) wholeSize() int {
	if s.text == "" {
		return 0
	}
	return len(s.heading()) + escapedSize(s.text) + len("\n")
}

// show returns s under its heading. If it must cut, it leaves out the middle.
func (s stream) show(room int) string {
	if s.text == "" {
		return ""
	}
	textRoom := max(room-streamFrameBytes, minExcerptBytes)
	if s.lacksEnd {
		start := asLines(escapeBytes(startWithin(s.text, textRoom)))
		return s.heading() + start + "[cut: the rest was too long to keep, so this is not the end; print less, or only the end]\n"
	}
	if s.wholeSize() <= max(room, minExcerptBytes+streamFrameBytes) {
		return s.heading() + asLines(escapeBytes(s.text))
	}

	start := startWithin(s.text, textRoom/2)
	end := endWithin(s.text, textRoom/2)
	middle := s.text[len(start) : len(s.text)-len(end)]
	note := fmt.Sprintf("[cut: %d bytes in %d lines are left out here; to see them, print less at a time]\n", len(middle), strings.Count(asLines(middle), "\n"))
	return s.heading() + asLines(escapeBytes(start)) + note + asLines(escapeBytes(end))
}

// showAsPrinted returns the result of a run whose output is screened and cut, but not rewritten.
func showAsPrinted(ctx context.Context, out sink.Output, runErr error, maxResultBytes int) (Output, error) {
	stdout, stderr, err := screenStreams(ctx, out)
	if err != nil {
		return Output{}, err
	}
	text, err := showRun(out.ExitCode, runErr, stdout, stderr, maxResultBytes)
	return Output{Output: out, text: text}, err
}
