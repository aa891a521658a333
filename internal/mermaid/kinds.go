package mermaid

import (
	"regexp"
	"strings"
)

// A kind is a family of diagrams that have the same statements for links and callbacks.
type kind struct {
	// listedForms approve such a statement, if it fills its line and its URLs are listed.
	listedForms []func(*line) bool
	// statement matches a line that starts with one.
	statement *regexp.Regexp
	// keywords start one, anywhere in a line.
	keywords []trigger
	// freeText has the forms in which a keyword, in their group, is only text.
	freeText []*regexp.Regexp
	// hasCalls is set if name(text) is a node or a method, and a style cannot span lines.
	hasCalls bool
	isC4     bool
}

var (
	flowchart = &kind{
		listedForms: []func(*line) bool{approveClick},
		statement:   clickStatement,
		keywords:    []trigger{clickAtStart},
		hasCalls:    true,
	}
	class = &kind{
		listedForms: []func(*line) bool{approveClick},
		statement:   classStatement,
		keywords:    []trigger{classKeywords},
		freeText:    []*regexp.Regexp{linkAsMember},
		hasCalls:    true,
	}
	state = &kind{
		listedForms: []func(*line) bool{approveClick},
		statement:   clickWithTarget,
		keywords:    []trigger{clickAnywhere},
		freeText:    []*regexp.Regexp{clickInProse, clickInDescription},
	}
	gantt = &kind{
		listedForms: []func(*line) bool{approveClick},
		statement:   clickWithTarget,
		keywords:    []trigger{clickAnywhere},
		freeText:    []*regexp.Regexp{clickInProse, clickInTitle},
	}
	sequence = &kind{
		listedForms: []func(*line) bool{approveActorLink, approveActorLinks},
		statement:   menuStatement,
		keywords:    []trigger{menuKeywords},
	}
	c4      = &kind{keywords: []trigger{c4Parameter}, isC4: true}
	mindmap = &kind{hasCalls: true}
	// plain diagrams have only labels, styles and metadata.
	plain = &kind{}
	// unknownKind is not drawn. It has every keyword all the same.
	unknownKind = &kind{keywords: []trigger{clickAtStart, clickAnywhere, classKeywords, menuKeywords}}
)

// kinds has the headers of Mermaid 11 to 13, in lower case and without -beta or -v2.
var kinds = map[string]*kind{
	"graph": flowchart, "flowchart": flowchart, "flowchart-elk": flowchart, "swimlane": flowchart, "agentflow": flowchart,
	"classdiagram":    class,
	"statediagram":    state,
	"gantt":           gantt,
	"sequencediagram": sequence,
	"mindmap":         mindmap,

	"c4context": c4, "c4container": c4, "c4component": c4, "c4dynamic": c4, "c4deployment": c4,

	"architecture": plain, "block": plain, "cynefin": plain, "erdiagram": plain, "eventmodeling": plain,
	"gitgraph": plain, "info": plain, "ishikawa": plain, "journey": plain, "json": plain, "kanban": plain,
	"packet": plain, "pie": plain, "quadrantchart": plain, "radar": plain, "railroad": plain,
	"railroad-abnf": plain, "railroad-ebnf": plain, "railroad-peg": plain, "requirement": plain,
	"requirementdiagram": plain, "sankey": plain, "timeline": plain, "treemap": plain, "treeview": plain,
	"usecase": plain, "venn": plain, "wardley": plain, "xychart": plain, "zenuml": plain,
}

var headerWord = regexp.MustCompile(`\A[\w-]*`)

func kindOf(header string) *kind {
	name := strings.ToLower(headerWord.FindString(header))
	name = strings.TrimSuffix(name, "-beta")
	name = strings.TrimSuffix(name, "-v2")
	if k, ok := kinds[name]; ok {
		return k
	}
	return unknownKind
}

func (k *kind) approveStatement(l *line) bool {
	for _, approve := range k.listedForms {
		if approve(l) {
			return true
		}
	}
	return false
}

func (k *kind) isActiveStatement(l *line) bool {
	return k.statement != nil && k.statement.MatchString(l.written())
}

func (k *kind) defuseKeywords(l *line) {
	if k.isC4 {
		approveC4Parameters(l)
	}
	for _, form := range k.freeText {
		l.approveAll(form)
	}
	l.defuseAsWritten(l.all(), k.keywords...)
}
