package syntax

import "github.com/sinksafe/sinksafe/allowlist/internal/dialect"

// A clauseReader reads the clauses of JSON_TABLE and JSON_VALUE, which the parser never sees.
// It accepts no expression, so nothing in them can read a column or call a function.
type clauseReader struct {
	tokens Tokens
	at     int
	failed bool // after which it accepts nothing more
}

// jsonTableRest reads from the comma after the document up to the last bracket, and returns the names of the columns.
func (r *clauseReader) jsonTableRest() []string {
	r.expect(",")
	r.expectKind(String)
	names := r.columns(nil)
	r.require(r.tokens.At(r.at).Is(")"))
	return names
}

// jsonValueOptions reads from after the path up to the last bracket.
func (r *clauseReader) jsonValueOptions() {
	if r.accept("returning") {
		r.dataType()
	}
	r.fallbacks()
	r.require(r.tokens.At(r.at).Is(")"))
}

// columns reads COLUMNS (…), and appends their names.
func (r *clauseReader) columns(names []string) []string {
	r.expect("columns", "(")
	names = r.column(names)
	for r.accept(",") {
		names = r.column(names)
	}
	r.expect(")")
	return names
}

func (r *clauseReader) column(names []string) []string {
	if r.failed {
		return nil
	}
	isNested := r.accept("nested", "path") || r.tokens.At(r.at+1).Kind == String && r.accept("nested")
	if isNested {
		r.expectKind(String)
		return r.columns(names)
	}

	name := r.name()
	if !r.accept("for", "ordinality") {
		r.dataType()
		r.accept("exists")
		r.expect("path")
		r.expectKind(String)
		r.fallbacks()
	}
	return append(names, name)
}

var typeWords = dialect.Words(`
	tinyint smallint mediumint int integer bigint signed unsigned bool boolean bit decimal dec numeric float double precision real
	char nchar varchar nvarchar tinytext text mediumtext longtext binary varbinary tinyblob blob mediumblob longblob
	date time datetime timestamp year json`)

// dataType reads a type, with any length, character set and collation.
func (r *clauseReader) dataType() {
	r.require(r.acceptTypeWords())
	if r.accept("(") {
		r.expectKind(Number)
		if r.accept(",") {
			r.expectKind(Number)
		}
		r.expect(")")
		r.acceptTypeWords()
	}
	if r.accept("character", "set") || r.accept("charset") {
		r.name()
	}
	if r.accept("collate") {
		r.name()
	}
}

func (r *clauseReader) acceptTypeWords() bool {
	first := r.at
	for typeWords[Fold(r.tokens.At(r.at).Text)] {
		r.at++
	}
	return r.at > first
}

// fallbacks reads each … ON EMPTY and … ON ERROR.
func (r *clauseReader) fallbacks() {
	for r.accept("null") || r.accept("error") || r.acceptDefault() {
		r.require(r.accept("on", "empty") || r.accept("on", "error"))
	}
}

func (r *clauseReader) acceptDefault() bool {
	if !r.accept("default") {
		return false
	}
	if r.accept("-") || r.tokens.At(r.at).Kind == Number {
		r.expectKind(Number)
	} else {
		r.expectKind(String)
	}
	return true
}

func (r *clauseReader) name() string {
	token := r.tokens.At(r.at)
	r.require(token.IsName())
	r.at++
	return token.Name()
}

// accept passes over some symbols or words, and reports whether they came next.
func (r *clauseReader) accept(texts ...string) bool {
	if r.failed || !r.tokens.HasAt(r.at, texts...) {
		return false
	}
	r.at += len(texts)
	return true
}

func (r *clauseReader) expect(texts ...string) { r.require(r.accept(texts...)) }

func (r *clauseReader) expectKind(kind Kind) {
	r.require(r.tokens.At(r.at).Kind == kind)
	r.at++
}

func (r *clauseReader) require(holds bool) { r.failed = r.failed || !holds }
