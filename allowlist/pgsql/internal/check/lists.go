package check

import "github.com/sinksafe/sinksafe/allowlist/internal/dialect"

// plainKinds are the kinds of node that do nothing but combine what is in them.
var plainKinds = dialect.Words(`
	List A_Star A_Indices A_ArrayExpr RowExpr BoolExpr BooleanTest NullTest CaseExpr CaseWhen CoalesceExpr MinMaxExpr
	TypeCast CollateClause NamedArgExpr SortBy WindowDef GroupingFunc ColumnDef Integer
	JsonObjectConstructor JsonArrayConstructor JsonArrayQueryConstructor JsonObjectAgg JsonArrayAgg
	JsonKeyValue JsonValueExpr JsonIsPredicate JsonFuncExpr JsonArgument JsonParseExpr JsonScalarExpr JsonSerializeExpr`)

// typeNames are what a query may cast to. There is no row type, and of the reg* types,
// which read the catalogue, only that of text search.
const typeNames = `
	bool int2 int4 int8 float4 float8 numeric money text varchar bpchar char name oid bytea bit varbit uuid
	date time timetz timestamp timestamptz interval json jsonb jsonpath tsvector tsquery regconfig inet cidr macaddr macaddr8
	point line lseg box path polygon circle
	int4range int8range numrange daterange tsrange tstzrange
	int4multirange int8multirange nummultirange datemultirange tsmultirange tstzmultirange`

var types = dialect.Words(typeNames)

// functions compute from their arguments, the clock or chance alone. None sleeps,
// changes state, reads a setting or a file, or runs a string as a query. They include
// those that standard syntax such as TRIM and AT TIME ZONE turns into, and the
// types, since date(x) is a cast.
var functions = dialect.Words(typeNames + `
	count sum avg min max any_value every bool_and bool_or bit_and bit_or bit_xor string_agg array_agg range_agg range_intersect_agg
	stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp mode percentile_cont percentile_disc
	regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy

	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value

	abs sign ceil ceiling floor round trunc div mod gcd lcm factorial power pow sqrt cbrt exp ln log log10 pi erf erfc gamma lgamma
	scale min_scale trim_scale width_bucket degrees radians random random_normal num_nulls num_nonnulls
	gen_random_uuid uuidv4 uuidv7 uuid_extract_timestamp uuid_extract_version
	sin cos tan cot asin acos atan atan2 sind cosd tand cotd asind acosd atand atan2d sinh cosh tanh asinh acosh atanh

	length char_length character_length octet_length bit_length lower upper initcap casefold ascii chr
	concat concat_ws format left right lpad rpad btrim ltrim rtrim repeat replace reverse translate overlay
	position strpos substr substring split_part starts_with normalize is_normalized unistr to_ascii
	quote_ident quote_literal quote_nullable like_escape similar_escape similar_to_escape
	regexp_count regexp_instr regexp_like regexp_match regexp_matches regexp_replace regexp_substr
	regexp_split_to_array regexp_split_to_table string_to_array string_to_table
	encode decode convert_from convert_to md5 sha224 sha256 sha384 sha512 to_hex to_bin to_oct bit_count get_bit get_byte
	set_bit set_byte convert crc32 crc32c parse_ident unicode_assigned hashtext hashtextextended
	to_char to_number to_date to_timestamp cash_words pg_size_pretty pg_size_bytes pg_column_size

	now clock_timestamp statement_timestamp transaction_timestamp timeofday age extract date_part date_trunc date_bin date_add date_subtract
	make_date make_time make_timestamp make_timestamptz make_interval justify_days justify_hours justify_interval
	isfinite timezone overlaps

	array_append array_prepend array_cat array_dims array_fill array_length array_lower array_upper array_ndims cardinality
	array_position array_positions array_remove array_replace array_reverse array_sample array_shuffle array_sort
	array_to_string trim_array unnest generate_series generate_subscripts
	isempty lower_inc upper_inc lower_inf upper_inf range_merge multirange
	enum_range enum_first enum_last

	to_json to_jsonb row_to_json array_to_json json_agg jsonb_agg json_object_agg jsonb_object_agg
	json_build_array jsonb_build_array json_build_object jsonb_build_object json_object jsonb_object
	json_array_length jsonb_array_length json_typeof jsonb_typeof json_strip_nulls jsonb_strip_nulls
	json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text
	json_each jsonb_each json_each_text jsonb_each_text json_object_keys jsonb_object_keys
	json_extract_path jsonb_extract_path json_extract_path_text jsonb_extract_path_text
	json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset
	json_populate_record jsonb_populate_record json_populate_recordset jsonb_populate_recordset jsonb_populate_record_valid
	json_agg_strict jsonb_agg_strict json_object_agg_strict jsonb_object_agg_strict
	json_object_agg_unique jsonb_object_agg_unique json_object_agg_unique_strict jsonb_object_agg_unique_strict
	jsonb_contains jsonb_contained jsonb_concat jsonb_delete jsonb_delete_path
	json_value json_query json_exists json_scalar json_serialize
	jsonb_set jsonb_set_lax jsonb_insert jsonb_pretty jsonb_exists jsonb_exists_any jsonb_exists_all
	jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array jsonb_path_query_first
	jsonb_path_exists_tz jsonb_path_match_tz jsonb_path_query_tz jsonb_path_query_array_tz jsonb_path_query_first_tz

	to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank ts_rank_cd ts_headline
	setweight strip ts_delete ts_filter tsvector_to_array array_to_tsvector json_to_tsvector jsonb_to_tsvector
	tsquery_phrase numnode querytree ts_lexize

	host network masklen family abbrev broadcast hostmask netmask set_masklen inet_merge inet_same_family macaddr8_set7bit
	area center radius diameter diagonal height width slope npoints bound_box isclosed isopen pclose popen
	ishorizontal isvertical isparallel isperp`)

// operators are the built-in ones, with those that LIKE and its relatives turn into.
var operators = dialect.Words(`
	= <> < > <= >= + - * / % ^ |/ ||/ @ & | # ~ << >> <<= >>= || ^@
	~~ ~~* !~~ !~~* ~* !~ !~* -> ->> #> #>> #- ? ?| ?& @? @@ @> <@ && &< &> -|- !! <->
	@@@ ~<~ ~<=~ ~>=~ ~>~ @-@ ## ~= <<| |>> &<| |&> <^ >^ ?# ?- ?-| ?||`)

var (
	clockFunctions  = dialect.Words("current_date current_time current_timestamp localtime localtimestamp")
	samplingMethods = dialect.Words("system bernoulli")
)

// Every listed function gives a scalar or an array of scalars, but for these. A test holds them to the catalogue.
var (
	pairFunctions   = dialect.Words("json_each json_each_text jsonb_each jsonb_each_text each")
	recordFunctions = dialect.Words("json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset")

	documentFunctions = dialect.Words("tsvector to_tsvector array_to_tsvector json_to_tsvector jsonb_to_tsvector setweight strip ts_delete ts_filter")

	// polymorphicFunctions take their type from an argument.
	polymorphicFunctions = dialect.Words(`
		min max any_value mode percentile_disc array_agg range_agg range_intersect_agg lag lead first_value last_value nth_value
		array_append array_prepend array_cat array_fill array_remove array_replace array_reverse array_sample array_shuffle array_sort
		trim_array unnest lower upper range_merge multirange enum_range enum_first enum_last`)

	// populatingFunctions have the very type of their first argument.
	populatingFunctions = dialect.Words("json_populate_record jsonb_populate_record json_populate_recordset jsonb_populate_recordset populate_record")
)

// scalarOutputs gives the name of a function's one column in FROM, where that is not the function's own or its alias.
var scalarOutputs = map[string]string{
	"json_array_elements": "value", "json_array_elements_text": "value",
	"jsonb_array_elements": "value", "jsonb_array_elements_text": "value",
}
