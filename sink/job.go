package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"

	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A job runs the programs of one call.
type job struct {
	launcher
	stop                 context.CancelCauseFunc
	null, stdout, stderr *os.File
}

func oneProgram(args []string) command.Steps {
	return func(context.Context) iter.Seq2[[]command.Stage, error] {
		return func(yield func([]command.Stage, error) bool) {
			yield([]command.Stage{{Runs: [][]string{args}}}, nil)
		}
	}
}

// execute returns the output so far along with any error.
func execute(ctx context.Context, c call, l launcher, pipes command.Steps) (out Output, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return Output{ExitCode: -1}, err
	}
	defer null.Close()

	flood := refuse.TooLarge("the program was stopped: its output", int64(c.maxOutput))
	var streams [2]*os.File
	for i, into := range []*[]byte{&out.Stdout, &out.Stderr} {
		captured, pipeErr := newCapture(c.maxOutput, func() { stop(flood) })
		if pipeErr != nil {
			return Output{ExitCode: -1}, pipeErr
		}
		streams[i] = captured.w
		defer func() {
			captured.close()
			*into, out.Truncated = captured.kept, out.Truncated || captured.dropped > 0
		}()
	}

	j := job{l, stop, null, streams[0], streams[1]}
	for stages, err := range pipes(ctx) {
		if err = cmp.Or(err, c.admit(ctx)); err != nil {
			return Output{ExitCode: -1}, err
		}
		if out.ExitCode = j.pipe(ctx, stages); out.ExitCode != 0 || ctx.Err() != nil {
			break
		}
	}
	if err = context.Cause(ctx); errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		err = fmt.Errorf("the program was stopped: %w", err)
	}
	return out, err
}

// pipe returns the exit code of its last stage, as a shell does.
func (j job) pipe(ctx context.Context, stages []command.Stage) int {
	var wg sync.WaitGroup
	codes, next := make([]int, len(stages)), j.null
	for i, stage := range stages {
		stdio := [3]*os.File{next, j.stdout, j.stderr}
		if i < len(stages)-1 {
			var err error
			if next, stdio[1], err = os.Pipe(); err != nil {
				j.stop(err)
				next, stdio[1] = j.null, j.stdout
			}
		}
		if stage.MergeErrors {
			stdio[2] = stdio[1]
		} else if stage.DropErrors {
			stdio[2] = j.null
		}
		run := func() {
			codes[i] = j.stage(ctx, stage.Runs, stdio)
			for _, end := range stdio[:2] { // so that its neighbours see the pipe end
				if end != j.null && end != j.stdout {
					_ = end.Close()
				}
			}
		}
		if i < len(stages)-1 {
			wg.Go(run)
		} else {
			run()
		}
	}
	wg.Wait()
	return codes[len(codes)-1]
}

func (j job) stage(ctx context.Context, runs [][]string, stdio [3]*os.File) int {
	code := 1
	for _, args := range runs {
		switch this := j.program(ctx, args, stdio); {
		case this < 0:
			return this
		case this > 1, code == 1:
			code = this
		}
	}
	return code
}

func (j job) program(ctx context.Context, args []string, stdio [3]*os.File) int {
	if ctx.Err() != nil {
		return -1
	}
	p, err := j.start(args, stdio)
	if err != nil {
		j.stop(fmt.Errorf("cannot start %s: %w", filepath.Base(args[0]), withoutPath(err)))
		return -1
	}
	defer context.AfterFunc(ctx, p.Kill)()
	code, err := p.Wait()
	if err != nil {
		j.stop(err)
	}
	return code
}
