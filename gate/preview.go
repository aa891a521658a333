package gate

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const previewTimeout = 30 * time.Second

// Previewed returns t as a tool that shows what a call would do, in [Question.Preview]. T is the
// type of its arguments.
//
// preview runs only when a person is to be asked, and must change nothing. Its context carries
// the principal and the tool's grant. An error refuses the call as the tool's own would, so that
// nobody is asked in vain, and a [Trace] gets it as the tool's result. The text goes through the
// gate's redactor, and is cut at 64 KiB.
func Previewed[T any](t Tool, preview func(ctx context.Context, args T) (string, error)) Tool {
	t.preview = &previewer{
		argumentType: reflect.TypeFor[T](),
		run:          func(ctx context.Context, args any) (string, error) { return preview(ctx, args.(T)) },
	}
	return t
}

type previewer struct {
	argumentType reflect.Type // New checks that it is the tool's
	run          func(ctx context.Context, args any) (string, error)
}

// previewOf returns what a person is shown of a call's effect, or the call's refusal.
//
// followsChange says that an earlier call of the batch may change what the preview looks at. An
// error then proves nothing: the file to edit may be one that is yet to be written.
func (g *Gate) previewOf(ctx context.Context, call *parsedCall, followsChange bool) (string, error) {
	const caveat = "An earlier call of the same turn may change this."
	if call.tool.preview == nil || g.isDryRun {
		return "", nil
	}
	var isFinal atomic.Bool
	ctx = prescreen.NewPreviewContext(g.lendRedactor(ctx), &isFinal)
	text, err := runPreview(ctx, call)
	if panicIn(err) != nil {
		return "", unavailable("the preview", err)
	}
	if err != nil && !followsChange {
		return "", err
	}
	if err != nil {
		text = "There is no preview: " + describe(nil, err).Content
	}

	if err != nil || !isFinal.Load() {
		text = g.screenPreview(text)
	}
	if len(text) > prescreen.MaxPreviewBytes {
		text = fmt.Sprintf("%s\nThe preview is cut here; it has %d bytes.", refuse.Clip(text, prescreen.MaxPreviewBytes), len(text))
	}
	if followsChange {
		text = caveat + "\n" + text
	}
	return invisible.Escape(text), nil
}

func (g *Gate) screenPreview(text string) string {
	screened, err := contain.Call(func() (string, error) { return g.screen(text) })
	if err != nil {
		return "The preview is withheld, because it did not pass screening."
	}
	return screened
}

func runPreview(ctx context.Context, call *parsedCall) (string, error) {
	grant := call.conv.c.grant
	if call.tool.uses != nil {
		grant = grant.For(call.tool.uses...)
	}
	ctx = capability.NewContext(ctx, grant)
	ctx = withPrincipal(ctx, call.conv.c.Principal)
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	return contain.Call(func() (string, error) { return call.tool.preview.run(ctx, call.args.value()) })
}
