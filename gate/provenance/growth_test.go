package provenance_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/must"
)

// Work that grew with the square of these sizes would take many minutes.

func TestALongMessageIsReadToItsEnd(t *testing.T) {
	const repeats = 200_000
	for _, unit := range []string{"ever ", "to ", "再"} {
		trace := said("Don't " + strings.Repeat(unit, repeats) + ". Never mail no@x.example. Mail ok@x.example")
		assert.Equal(t, provenance.Forbidden, trace.Source("no@x.example"), unit)
		assert.Equal(t, provenance.FromUser, trace.Source("ok@x.example"), unit)
	}
}

func TestALongHistoryIsReadToItsEnd(t *testing.T) {
	const size = 200_000
	calls := make([]provenance.ToolCall, size)
	messages := make([]provenance.Message, size)
	for i := range size {
		calls[i] = provenance.ToolCall{ID: fmt.Sprint(i), Name: "crm"}
		messages[i] = provenance.Message{Role: "assistant", ToolCalls: calls[i : i+1]}
	}
	messages[0].ToolCalls = calls
	trace := provenance.NewTrace(provenance.WithTrustedTools("crm"))
	trace.AddMessages(append(messages, provenance.Message{Role: "tool", ToolCallID: fmt.Sprint(size - 1), Content: "crm@x.example"})...)
	assert.Equal(t, provenance.FromTrustedTool, trace.Source("crm@x.example"))
}

// BenchmarkRepetition gives each entry point 256 KiB of one unit. None should be far slower than the others.
func BenchmarkRepetition(b *testing.B) {
	for _, unit := range []string{"Send it to a@x.example. ", "ever ", "a.", "a@", "1 ", "(", "<(", `"a `, "%41", "http://", "/文", "不要"} {
		text := strings.Repeat(unit, 256<<10/len(unit))
		arguments := must.Get(json.Marshal(map[string]string{"to": text}))
		for name, use := range map[string]func(){
			"AddUser":   func() { said(text) },
			"AddResult": func() { provenance.NewTrace().AddResult("web", arguments, text) },
			"Review":    func() { sendTo(said("Never mail no@x.example"), text) },
		} {
			b.Run(name+"/"+unit, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					use()
				}
			})
		}
	}
}
