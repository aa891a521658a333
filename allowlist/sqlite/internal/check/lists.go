package check

import "github.com/sinksafe/sinksafe/allowlist/internal/dialect"

// defaultFunctions compute from their arguments, the clock or chance alone. Operators such
// as LIKE and -> are functions too.
var defaultFunctions = dialect.Words(`
	count sum total avg min max group_concat string_agg median percentile percentile_cont percentile_disc
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
	coalesce ifnull nullif iif if typeof likely unlikely likelihood

	abs sign round ceil ceiling floor trunc mod pow power sqrt exp ln log log2 log10 pi degrees radians random
	sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh

	length octet_length lower upper substr substring instr replace trim ltrim rtrim concat concat_ws format printf
	char unicode unistr quote hex unhex soundex like glob regexp

	date time datetime julianday unixepoch strftime timediff current_date current_time current_timestamp

	-> ->> json json_array json_array_length json_extract json_insert json_object json_patch json_pretty json_quote
	json_remove json_replace json_set json_type json_valid json_error_position json_group_array json_group_object
	jsonb jsonb_array jsonb_extract jsonb_insert jsonb_object jsonb_patch jsonb_remove jsonb_replace jsonb_set
	jsonb_group_array jsonb_group_object`)

// tableFunctions may stand in FROM.
var tableFunctions = []string{"json_each", "json_tree", "jsonb_each", "jsonb_tree", "generate_series"}
