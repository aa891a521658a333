package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
)

func shopNamed(name string) string {
	return fmt.Sprintf("%s='%s' -upstream shop", name, must.Get(os.Executable()))
}

func TestInitAddsASecondServer(t *testing.T) {
	s := newEmptySite(t)
	s.expect(0, "init", "--add", shopNamed("shop"), "--install", s.path("client.json"))
	s.put("client.json", strings.Replace(s.read("client.json"), `"command"`, `"timeout": 90, "command"`, 1))
	shown := s.expect(0, "init", "--add", shopNamed("crm")+" --api-key first-secret", "--install", s.path("client.json"))
	assert.NotContains(t, shown+s.read("gateway.yaml"), "first-secret")
	assert.Contains(t, s.read("client.json"), `"timeout": 90`)
	assert.NotContains(t, s.read("client.json"), "sinksafe-2")

	c := s.startAsClient()
	assert.Equal(t, "hi", c.call("shop__echo", withText("hi")))
	assert.Equal(t, "hi", c.call("crm__echo", withText("hi")))
	assert.Contains(t, c.call("crm__refund", `{}`), "said no")
	assert.Contains(t, s.expect(2, "init", "--add", shopNamed("CRM")), "already")
}

func TestInitOnlyInsertsIntoAFile(t *testing.T) {
	for name, file := range map[string]string{
		"comments":           "# mine\n" + shop + "  # - {name: old}\n\n# the rules\n" + smallRefunds + twoRefunds,
		"CRLF and a BOM":     "\uFEFF" + strings.ReplaceAll(shop+smallRefunds, "\n", "\r\n"),
		"no indentation":     strings.ReplaceAll(shop+smallRefunds, "  - ", "- "),
		"no last line break": strings.TrimSpace(shop + smallRefunds),
		"no rules yet":       shop + "rules: [] # none\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, file).pinned()
			before := s.read("gateway.yaml")
			s.expect(0, "init", "--add", shopNamed("crm"))
			for line := range strings.Lines(strings.Replace(before, " []", "", 1)) {
				assert.Contains(t, s.read("gateway.yaml"), line)
			}
			s.expect(0, "check", "crm__echo")
			s.expect(4, "check", "crm__refund")
			assert.Contains(t, s.read("gateway.lock"), `"shop"`)
		})
	}
}

func TestInitPrintsWhatItCannotInsert(t *testing.T) {
	s := newSite(t, "version: 1\nservers: [{name: shop, command: [UPSTREAM, shop]}]\n"+smallRefunds).pinned()
	before := s.read("gateway.yaml") + s.read("gateway.lock")
	shown := s.expect(3, "init", "--add", shopNamed("crm"))
	assert.Contains(t, shown, `- name: "crm"`)
	assert.Contains(t, shown, "- crm__echo")
	assert.Equal(t, before, s.read("gateway.yaml")+s.read("gateway.lock"))
}
