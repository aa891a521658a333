package sqltext

// TenantParameter is what stands for the tenant in [Text.ViewForTenant].
const TenantParameter = "?1"

// ViewForTenant returns the query of a CREATE VIEW, with the [TenantParameter] for each call of a
// function. Like [Text.WithoutSchemaOf], it names the views without their schema.
func (t Text) ViewForTenant(function string, isView func(name string) bool) string {
	body := Read(t.writtenSpan(t.viewBody()))
	function = Fold(function)
	var edits []Edit
	for i, found := range body.tokens {
		if found.text == function && body.isCall(i) && body.is(i+2, ")") {
			edits = append(edits, body.replace(span{i, i + 3}, "("+TenantParameter+")"))
		}
	}
	return body.Apply(edits).WithoutSchemaOf(isView).String()
}

// WithoutSchemaOf drops the main from main.view, so that a CTE can stand in for the view.
// It gives isView folded names.
func (t Text) WithoutSchemaOf(isView func(name string) bool) Text {
	var edits []Edit
	for i := range t.tokens {
		if t.isMainSchema(i) && isView(t.at(i+2).text) {
			edits = append(edits, t.replace(span{i, i + 2}, " "))
		}
	}
	return t.Apply(edits)
}

// viewBody returns the query of a CREATE VIEW.
func (t Text) viewBody() span {
	as := 0
	for as < len(t.tokens) && !t.is(as, "as") {
		as = t.lastOf(as) + 1
	}
	return span{as + 1, len(t.tokens)}
}

// CallsOutsideBarrier reports whether a view calls a function anywhere but within a SELECT that
// ends in OFFSET 0, which keeps SQLite from mixing a query's conditions with the view's own.
func (t Text) CallsOutsideBarrier(function string) bool {
	if t.endsInOffsetZero(len(t.tokens)) {
		return false
	}
	function = Fold(function)
	for i := 0; i < len(t.tokens); i++ {
		found := t.tokens[i]
		isBarrier := t.is(i, "(") && t.endsInOffsetZero(found.partner)
		isCall := t.isName(i) && t.is(i+1, "(")
		switch {
		case isBarrier:
			i = found.partner
		case isCall && found.text == function:
			return true
		}
	}
	return false
}

// endsInOffsetZero reports whether the tokens before end are OFFSET 0.
func (t Text) endsInOffsetZero(end int) bool {
	return t.is(end-2, "offset") && t.written(end-1) == "0"
}
