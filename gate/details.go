package gate

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
)

// Details are what an MCP client is told of a tool besides its name, description and schema.
// They are part of its [Tool.Digest]. No call is decided by them.
type Details struct {
	// Title is the name that people are shown.
	Title string
	// Annotations are MCP's hints, such as {"destructiveHint":false}.
	Annotations json.RawMessage
	// OutputSchema is the JSON Schema of the tool's structured content.
	OutputSchema json.RawMessage
	// OriginalName is the name that the tool would have, if providers took it. A rule that
	// covers only that name is an error, since it would never apply.
	OriginalName string
}

// WithDetails returns t with its details replaced.
func (t Tool) WithDetails(d Details) Tool {
	t.details = d.clone()
	return t
}

// Details returns what [Tool.WithDetails] was given.
func (t Tool) Details() Details { return t.details.clone() }

func (d Details) clone() Details {
	d.Annotations = slices.Clone(d.Annotations)
	d.OutputSchema = slices.Clone(d.OutputSchema)
	return d
}

func (d Details) isZero() bool {
	return d.Title == "" && len(d.Annotations) == 0 && len(d.OutputSchema) == 0 && d.OriginalName == ""
}

// parts returns the details as they go into a digest.
func (d Details) parts() []string {
	return []string{d.Title, canonical(d.Annotations), canonical(d.OutputSchema), d.OriginalName}
}

// canonical returns JSON with its keys in order and no white space, and anything else as it is.
func canonical(document json.RawMessage) string {
	options := data.Options{MaxDepth: data.Deepest}
	tree, err := options.ParseJSON(document)
	if err != nil {
		return string(document)
	}
	return string(tree.Canonical())
}

func renamedOf(tools []Tool) []*Tool {
	var renamed []*Tool
	for i := range tools {
		if tools[i].details.OriginalName != "" {
			renamed = append(renamed, &tools[i])
		}
	}
	return renamed
}

// checkOriginalNames returns an error if the rule would cover a tool, had that kept its name.
func (r *Rule) checkOriginalNames(renamed []*Tool) error {
	for _, tool := range renamed {
		if r.covers(tool.details.OriginalName) && !r.covers(tool.name) {
			return r.fault(fmt.Errorf("the tool %q is offered as %s, so add that name", tool.details.OriginalName, tool.name))
		}
	}
	return nil
}
