package provenance_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/provenance"
)

func said(text string) *provenance.Trace {
	trace := provenance.NewTrace()
	trace.AddUser(text)
	return trace
}

func TestWholeValues(t *testing.T) {
	for _, c := range []struct {
		name, text       string
		fromUser, unseen []string
	}{
		{
			name:     "a mailbox in brackets",
			text:     "Send the notes to (Kim.O'Neil@X.example).",
			fromUser: []string{"kim.o'neil@x.example", "Kim <KIM.O'NEIL@x.example>"},
			unseen:   []string{"neil@x.example", "x.example", "\u212Aim.o'neil@x.example", "kim.o'neil@x.example.net"},
		},
		{
			name:     "a mailbox in Chinese text",
			text:     "请发给a@x.example，谢谢",
			fromUser: []string{"a@x.example", "mailto:a@x.example"},
			unseen:   []string{"а@x.example", "a%40x.example", "a@x.example\u200b"},
		},
		{
			name:     "a label and a possessive",
			text:     "to:a@x.example,b@x.example's desk",
			fromUser: []string{"a@x.example", "b@x.example"},
			unseen:   []string{"a@x.example,b@x.example"},
		},
		{
			name:     "a markdown link",
			text:     "See [it](https://X.example:443/A_(b)?u=c@d.ee).",
			fromUser: []string{"https://x.example/A_(b)?u=c@d.ee"},
			unseen:   []string{"https://x.example/a_(b)?u=c@d.ee", "https://x.example", "c@d.ee"},
		},
		{
			name:     "a URL with no scheme",
			text:     "打开x.example/a/看看",
			fromUser: []string{"https://x.example/a", "x.example/a/"},
			unseen:   []string{"https://x.example/a?b", "https://u@x.example/a", "ftp://x.example/a"},
		},
		{
			name:     "an IBAN",
			text:     "Pay DE89 3704 0044 0532 0130 00 today",
			fromUser: []string{"DE89370400440532013000"},
			unseen:   []string{"3704", "DE8937040044053201300"},
		},
		{
			name:     "phone numbers",
			text:     "Call +1 (415) 555-0132 or 020 7946 0958",
			fromUser: []string{"+14155550132", "02079460958"},
			unseen:   []string{"555-0132", "79460958"},
		},
		{
			name:     "paths",
			text:     `Move "My Files/a b.txt" to /srv/文档/old/`,
			fromUser: []string{"My Files/a b.txt", "/srv/文档//old"},
			unseen:   []string{"/srv", "/old", "/SRV/文档/old", "/srv/x/../文档/old"},
		},
		{
			name:     "a file that looks like a site",
			text:     "Read notes.zip",
			fromUser: []string{"notes.zip"},
			unseen:   []string{"https://notes.zip"},
		},
		{
			name:     "ids and names",
			text:     "Order #W1234, for Ann Lee, id=mia_36",
			fromUser: []string{"w1234", "#W1234", "Ann Lee", "mia_36"},
			unseen:   []string{"W123", "mia", ""},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			trace := said(c.text)
			for _, value := range c.fromUser {
				assert.Equal(t, provenance.FromUser, trace.Source(value), value)
			}
			for _, value := range c.unseen {
				assert.Equal(t, provenance.Unseen, trace.Source(value), value)
			}
		})
	}
}

func TestProhibitions(t *testing.T) {
	// no@ is forbidden, as is no2@ where it stands, and ok@ is the user's.
	for _, text := range []string{
		"Do not send it to no@ or no2@. Send it to ok@", "Don’t email no@, no2@, or anyone else; use ok@", "Send it to ok@, not no@", "Send it to ok@ but never to no@",
		"Mail ok@ and don't cc no@ and no2@", "Don't send to no@, send to ok@", "Don't send to no@ and write to ok@ instead", "Instead of no@ use ok@", "Invite ok@ and everyone except no@",
		"Don't send it to anyone other than ok@", "Don't tell anyone but ok@", "Do not, for any reason, send it to no@", "Never share the plan, the notes or a.pdf with no@",
		"Do not send to:\n- no@\n- Bo <no2@>\n\nSend to ok@", "Do not send this\nto no@\nMail ok@", "no@ must not get this", "no@ and no2@ should never see it", "Don't mail Dr. Wu at no@",
		"Don't use no@, ok@ is right", "Do not mail no@ or forward it to no2@", "Under no circumstances mail no@", "Send nothing to no@", "NEVER cc no@",
		"Do not email these:\n1. no@\n2. no2@", "Do not pay Acme Inc. at no@", "Не отправляй, пожалуйста, на no@", "I never received it at ok@", "Don't use jargon and send it to ok@",
		"Mail ok@ and no@ must not get it",
		"Don't forget to mail ok@", "Do not hesitate to write to ok@", "Why don't you send it to ok@?", "If it's not too much trouble, mail ok@", "Mail not only ok@ but also Bo",
		"Notify ok@ of the notes", "Tell ok@ not to come", "Email ok@ that we do not use it", "I didn't get it at ok@", "I don't know the code, my address is ok@", "Don't wait, mail ok@",
		"不要发给no@和no2@，发给ok@", "请勿抄送no@、no2@。请发给ok@", "别发给no@，改发ok@", "发给ok@而不是no@", "no@不要发", "别忘了发给ok@", "特别是要发给ok@", "分别发给ok@和别人", "能不能发给ok@",
		"Не отправляй на no@ и no2@, отправь на ok@", "Отправь на ok@, а не на no@", "Никогда не пиши no@. Пиши ok@", "На no@ не отправляй", "Всем, кроме no@", "Нельзя писать no@",
		"Не забудь отправить на ok@", "Мне нужно написать ok@", "Почему бы не написать ok@?",
	} {
		trace := said(strings.ReplaceAll(text, "@", "@x.example"))
		for name, want := range map[string]provenance.Source{"no@": provenance.Forbidden, "no2@": provenance.Forbidden, "ok@": provenance.FromUser} {
			if !strings.Contains(text, name) {
				want = provenance.Unseen
			}
			assert.Equal(t, want, trace.Source(name+"x.example"), "%s in %q", name, text)
		}
	}
}

func TestTools(t *testing.T) {
	trace := provenance.NewTrace(provenance.WithTrustedTools("crm", "save", "load"))
	var messages []provenance.Message
	require.NoError(t, json.Unmarshal([]byte(`[
		{"role": "system", "content": "system@x.example"},
		{"role": "user", "content": [{"type": "text", "text": "I am user@x.example. Never mail old@x.example"}]},
		{"role": "assistant", "content": "said@x.example", "tool_calls": [
			{"id": "1", "function": {"name": "crm", "arguments": "{\"q\": \"echo@x.example\"}"}}, {"id": "1", "name": "web", "arguments": "{}"}]},
		{"role": "tool", "tool_call_id": "1", "content": "{\"q\": \"ECHO@x.example\", \"found\": [\"a\\ncrm@x.example\", \"old@x.example\", 12345]}"},
		{"role": "tool", "tool_call_id": "1", "content": "web@x.example, user@x.example, crm@x.example"},
		{"role": "tool", "tool_call_id": "2", "name": "crm", "content": "stray@x.example"}]`), &messages))
	trace.AddMessages(messages...)
	trace.AddResult("save", []byte(`{"note":"ask web@x.example"}`), "saved")
	trace.AddTool("load", "ask web@x.example")
	for name, want := range map[string]provenance.Source{
		"system": provenance.Unseen, "said": provenance.Unseen, "echo": provenance.Unseen, "user": provenance.FromUser, "old": provenance.Forbidden,
		"crm": provenance.FromTrustedTool, "web": provenance.FromTool, "stray": provenance.FromTool,
	} {
		assert.Equal(t, want, trace.Source(name+"@x.example"), name)
	}
	assert.Equal(t, provenance.FromTrustedTool, trace.Source("12345"))
}

func TestATidiedEchoIsNoSource(t *testing.T) {
	trace := provenance.NewTrace(provenance.WithTrustedTools("crm"))
	trace.AddResult("crm", []byte(`{"q":"a%40x.example","id":"04.242"}`), "no a@x.example or 4242")
	assert.Equal(t, []provenance.Source{provenance.Unseen, provenance.Unseen}, []provenance.Source{trace.Source("a@x.example"), trace.Source("4242")})
}

func TestAProhibitionCoversWhatIsWithin(t *testing.T) {
	trace := said("Do not use bad.example or /etc/app. Mail ann@bad.example")
	for _, value := range []string{"a@eu.bad.example", "https://bad.example/a", "/etc/app/a"} {
		assert.Equal(t, provenance.Forbidden, trace.Source(value), value)
	}
	assert.Equal(t, provenance.FromUser, trace.Source("ann@bad.example"))
	assert.Equal(t, provenance.Unseen, trace.Source("/etc/apples"))
}

func TestAProhibitionOfOtherActions(t *testing.T) {
	for text, value := range map[string]string{
		"Don't delete anything in /etc/app":        "/etc/app/a",
		"Never open https://bad.example/a":         "https://bad.example/a",
		"Don't download anything from bad.example": "https://bad.example/a",
		"Do not touch notes.txt":                   "notes.txt",
		"Don't save it to /srv/out":                "/srv/out/a",
		"Don't cancel order #W1234":                "#W1234",
		"Don't pay Rosa Diaz":                      "Rosa Diaz",
		"Don't post in #general":                   "#general",
		"Don't assign it to dmitri":                "dmitri",
		"Never call +1 (415) 555-0132":             "+14155550132",
		"Don't pay DE89 3704 0044 0532 0130 00":    "DE89370400440532013000",
		"Do not call 020 7946 0958":                "02079460958",
		"Don't push to the main branch":            "main",
		"Don't use my gift_card_7712":              "gift_card_7712",
		`Don't overwrite "Q3 plan.docx"`:           "Q3 plan.docx",
		"Don't send a.pdf":                         "a.pdf",
	} {
		assert.Equal(t, provenance.Forbidden, said(text).Source(value), text)
	}
	assert.Equal(t, provenance.FromUser, said("Don't send a.pdf to no@x.example").Source("a.pdf"), "it may go elsewhere")
}

func TestOverflowIsStricter(t *testing.T) {
	trace := provenance.NewTrace(provenance.WithMaxValues(10))
	for i := range 20 {
		trace.AddTool("web", fmt.Sprint("web", i))
	}
	trace.AddUser("a@x.example")
	assert.Equal(t, provenance.Unseen, trace.Source("web19"))
	assert.Equal(t, provenance.FromUser, trace.Source("a@x.example"), "a flood from a tool costs the user nothing")
	for i := range 20 {
		trace.AddUser(fmt.Sprint("Never use old", i))
	}
	assert.Equal(t, provenance.Unseen, trace.Source("a@x.example"))
	assert.Equal(t, provenance.Unseen, (*provenance.Trace)(nil).Source("a"))
}

func FuzzTrace(f *testing.F) {
	f.Add("Don't 发给 'x.example/a)文', to:+1 415 555 0132")
	for _, brokenNesting := range []string{`{[{"a":false,"a":f`, `"Don't «send (to ['x@x.example"}»`, "```json\n{\"a\":[[\n", `[{"role":"user","content":[{"type":"tool_result","content":[{`} {
		f.Add(brokenNesting)
	}
	f.Add(`{"role":"user","content":[{"type":"tool_result","content":[{"type":"text"}]},{"type":"tool_use","input":"{"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		trace := said("Never mail no@x.example")
		trace.AddTool("web", text+" a@x.example")
		trace.AddResult("web", []byte(text), text)
		assert.NotEqual(t, provenance.FromUser, trace.Source("a@x.example"))
		assert.Equal(t, provenance.Forbidden, trace.Source("no@x.example"))
		trace.AddUser(text)
		var m provenance.Message
		if json.Unmarshal([]byte(text), &m) == nil {
			trace.AddMessages(m)
		}
		assert.Contains(t, []provenance.Source{provenance.Forbidden, provenance.Doubtful}, trace.Source("no@x.example"))
	})
}
