package otelgate

import (
	"strings"

	"go.opentelemetry.io/otel/attribute"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The keys of the semantic conventions. They are spelt out, because the semconv package has had
// none for generative AI since v1.42.0, when those moved to a repository of their own.
const (
	keyOperation    attribute.Key = "gen_ai.operation.name"
	keyTool         attribute.Key = "gen_ai.tool.name"
	keyToolType     attribute.Key = "gen_ai.tool.type"
	keyCallID       attribute.Key = "gen_ai.tool.call.id"
	keyArguments    attribute.Key = "gen_ai.tool.call.arguments"
	keyConversation attribute.Key = "gen_ai.conversation.id"
	keyPrincipal    attribute.Key = "enduser.id"
	keyErrorType    attribute.Key = "error.type"
	keyPanicType    attribute.Key = "exception.type"
	keyPanicValue   attribute.Key = "exception.message"
	keyPanicStack   attribute.Key = "exception.stacktrace"
)

// The keys for what the conventions have no word for.
const (
	keyRuling       attribute.Key = "sinksafe.ruling"
	keyRule         attribute.Key = "sinksafe.rule"
	keyCode         attribute.Key = "sinksafe.code"
	keyApprover     attribute.Key = "sinksafe.approver"
	keyWould        attribute.Key = "sinksafe.would"
	keyOutcome      attribute.Key = "sinksafe.outcome"
	keyStoreError   attribute.Key = "sinksafe.store_error"
	keyUnknownTool  attribute.Key = "sinksafe.unknown_tool"
	keyReason       attribute.Key = "sinksafe.reason"
	keyOp           attribute.Key = "sinksafe.op"
	keySubject      attribute.Key = "sinksafe.subject"
	keyAction       attribute.Key = "sinksafe.action"
	keyFindingStart attribute.Key = "sinksafe.start"
	keyFindingEnd   attribute.Key = "sinksafe.end"
)

// maxTextBytes bounds one attribute. It leaves whole the arguments that the gate has cut already.
const maxTextBytes = 8 << 10

// attributes is a list that is being built.
type attributes []attribute.KeyValue

// newAttributes has room for the longest list that is usual.
func newAttributes() attributes { return make(attributes, 0, 10) }

// with appends a text, unless it is empty. The text is made valid UTF-8, since an OTLP exporter
// drops a whole batch over one string that is not.
func (a attributes) with(key attribute.Key, text string) attributes {
	if text == "" {
		return a
	}
	text = refuse.Clip(text, maxTextBytes)
	text = strings.ToValidUTF8(text, "\uFFFD")
	return append(a, key.String(text))
}
