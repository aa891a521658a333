package settings

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/screen"
)

// A Screen says how results are screened.
type Screen struct {
	Rules screen.Rules
	// ChecksInput says that the file has an input section. A result is the model's input.
	ChecksInput bool
}

// screen adds the gateway's own secrets to what is masked.
func (r *reader) screen(written *data.Value, content []byte) *Screen {
	if written == nil || r.Err != nil {
		return nil
	}
	rules := r.rules(written, content, masksFor("gateway_secret", r.ownSecrets))
	return &Screen{Rules: rules, ChecksInput: written.Get("input") != nil}
}

// masker returns the file's redactor, or else the default one, with the values of all variables
// added. Paths stay, since replay judges by them.
func (r *reader) masker(written *data.Value, content []byte) screen.Redactor {
	isOwnOrPath := func(s secret) bool { return slices.Contains(r.ownSecrets, s) || filepath.IsAbs(s.value) }
	others := slices.DeleteFunc(slices.Clone(r.taken), isOwnOrPath)
	masks := append(masksFor("gateway_secret", r.ownSecrets), masksFor("environment", others)...)
	if written == nil {
		written = &data.Value{Key: "screen"}
		content = []byte("screen: {}")
	}
	return r.rules(written, content, masks).Redactor
}

func (r *reader) rules(written *data.Value, content []byte, masks []screen.Setting) screen.Rules {
	rules, err := screen.ParseEmbeddedRules(content, written.Key, masks...)
	if err != nil && r.Err == nil {
		r.Err = InFile(r.path, err)
	}
	return rules
}

// masksFor leaves out what is short enough to be an ordinary word, and what screen does not take.
func masksFor(rule string, secrets []secret) []screen.Setting {
	const maxValueBytes = 2048
	var masks []screen.Setting
	for _, s := range secrets {
		for word := range strings.FieldsSeq(s.value) { // such as the one after "Bearer"
			if len(word) >= minTokenLength && len(word) <= maxValueBytes && utf8.ValidString(word) {
				masks = append(masks, screen.WithValue(rule, word, screen.Mask))
			}
		}
	}
	return masks
}
