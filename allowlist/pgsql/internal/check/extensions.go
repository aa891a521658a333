package check

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// Extensions are those whose names a query may use with no option. The check cannot tell what a
// database has under such a name, so it notes each in the [Usage], for the server to confirm.
var Extensions = []string{"citext", "fuzzystrmatch", "hstore", "pg_trgm", "unaccent", "vector"}

const extensionTypeNames = `citext hstore vector halfvec sparsevec`

// ExtensionTypes are the names of their types.
var ExtensionTypes = strings.Fields(extensionTypeNames)

var extensionTypes = dialect.Words(extensionTypeNames)

// textFunctionNames are those of fuzzystrmatch, pg_trgm and unaccent, which have no types of their own.
const textFunctionNames = `
	soundex difference daitch_mokotoff levenshtein levenshtein_less_equal metaphone dmetaphone dmetaphone_alt
	similarity word_similarity strict_word_similarity show_trgm unaccent`

var textFunctions = dialect.Words(textFunctionNames)

// extensionFunctions compute from their arguments alone. So set_limit and show_limit are not among them.
var extensionFunctions = dialect.Words(extensionTypeNames + textFunctionNames + `
	akeys avals skeys svals each slice exist exists_all exists_any defined delete populate_record
	hstore_to_array hstore_to_matrix hstore_to_json hstore_to_jsonb hstore_to_json_loose hstore_to_jsonb_loose

	l1_distance l2_distance cosine_distance hamming_distance jaccard_distance inner_product
	vector_dims vector_norm l2_norm l2_normalize binary_quantize subvector`)

// extensionOperators are those of the extensions, other than the everydayOperators. Some are built in too.
var extensionOperators = dialect.Words(`
	-> ? ?& ?| @> <@ #= %% %#
	% <% %> <<% %>> <-> <<-> <->> <<<-> <->>>
	<=> <#> <+> <~> <%>`)

// OnlyExtensionsOperators returns those that are not built in.
func OnlyExtensionsOperators() []string {
	var only []string
	for name := range extensionOperators {
		if !operators[name] {
			only = append(only, name)
		}
	}
	slices.Sort(only)
	return only
}

// comparisons also run where a query does not name them, as for USING and BETWEEN.
var comparisons = []string{"=", "<>", "<", ">", "<=", ">="}

// everydayOperators are built in, and extensions have them only for their own types. Nearly
// every query has one, so they count as an extension's only where such a type is about.
var everydayOperators = dialect.Words(`= <> < > <= >= + - * || ~ ~* !~ !~* ~~ ~~* !~~ !~~* ~<~ ~<=~ ~>=~ ~>~`)
