package check

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
)

// The listed functions compute a value from their arguments, the clock or chance. None reads a
// table, a file, a setting or the session, changes anything, or waits. JSON_SCHEMA_VALID is left out because
// MySQL matches its patterns with no limit on backtracking, and cannot be interrupted meanwhile.

// A functionKind says what it takes for a listed name to mean the built-in function.
type functionKind uint8

const (
	unlisted   functionKind = iota
	common                  // only that it has no backticks
	tight                   // also that the bracket touches it
	windowed                // also that OVER follows, which the parser requires
	uneven                  // also that the server has it; see [Policy.UnevenCalls]
	parsersOwn              // that it is not written at all: it is the parser's name for some syntax
)

// commonFunctions are in every MySQL since 8.0, and every MariaDB since 10.3.
const commonFunctions = `
	abs acos asin atan atan2 ceil ceiling conv cos cot crc32 degrees exp floor ln log log10 log2 mod pi pow power radians rand
	round sign sin sqrt tan truncate bit_count

	coalesce greatest if ifnull interval isnull least nullif convert avg

	ascii bin bit_length char char_length character_length concat concat_ws elt export_set field find_in_set format from_base64
	hex insert instr lcase left length locate lower lpad ltrim make_set oct octet_length ord quote regexp_instr regexp_replace
	regexp_substr repeat replace reverse right rpad rtrim soundex space strcmp substring_index to_base64 ucase unhex upper
	charset collation sha2 inet_aton inet_ntoa inet6_aton inet6_ntoa is_ipv4 is_ipv4_compat is_ipv4_mapped is_ipv6

	addtime convert_tz current_date current_time current_timestamp date date_format datediff day dayname dayofmonth dayofweek
	dayofyear from_days from_unixtime get_format hour last_day localtime localtimestamp makedate maketime microsecond minute month
	monthname period_add period_diff quarter sec_to_time second str_to_date subtime time time_format time_to_sec timediff timestamp
	timestampadd timestampdiff to_days to_seconds unix_timestamp utc_date utc_time utc_timestamp week weekday weekofyear year yearweek

	json_array json_array_append json_array_insert json_contains json_contains_path json_depth json_extract json_insert json_keys
	json_length json_merge_patch json_merge_preserve json_object json_quote json_remove json_replace json_search json_set
	json_type json_unquote json_valid

	st_area st_asbinary st_asgeojson st_astext st_aswkt st_centroid st_contains st_crosses st_dimension st_disjoint st_distance
	st_endpoint st_envelope st_equals st_geometrytype st_geomfromgeojson st_geomfromtext st_intersects st_isempty st_length
	st_numpoints st_overlaps st_pointfromtext st_srid st_startpoint st_touches st_within st_x st_y mbrcontains mbrintersects mbrwithin`

// tightFunctions are as common, but after a space a server takes the name for a stored function's.
const tightFunctions = `
	adddate bit_and bit_or bit_xor cast count curdate curtime date_add date_sub extract group_concat max mid min now position std
	stddev stddev_pop stddev_samp subdate substr substring sum sysdate trim var_pop var_samp variance`

const windowFunctions = `cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number`

// unevenFunctions are in only one of the servers, only in some of its versions, or only for some numbers of arguments.
const unevenFunctions = `
	any_value bin_to_uuid grouping is_uuid regexp_like uuid_to_bin format_bytes
	json_merge md5 sha sha1
	json_arrayagg json_objectagg json_overlaps json_pretty json_storage_size json_value
	point st_distance_sphere st_geohash st_isvalid st_latitude st_longitude

	add_months chr crc32c lengthb natural_sort_key nvl nvl2 sformat to_char
	json_compact json_detailed json_equals json_exists json_loose json_normalize json_query`

// parserFunctions stand for DATE '…' and the like, CHAR(…), INSERT(…) and MEMBER OF.
var parserFunctions = []string{ast.DateLiteral, ast.TimeLiteral, ast.TimestampLiteral, ast.CharFunc, ast.InsertFunc, ast.JSONMemberOf}

var functions = listFunctions()

func listFunctions() map[string]functionKind {
	kinds := map[string]functionKind{}
	for kind, names := range map[functionKind]string{
		common:     commonFunctions,
		tight:      tightFunctions,
		windowed:   windowFunctions,
		uneven:     unevenFunctions,
		parsersOwn: strings.Join(parserFunctions, " "),
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}

// kindOf looks up a name in any case. It folds only ASCII, since a server would not take the Kelvin sign for a k.
func kindOf(name string) functionKind {
	const longestName = 32
	folded := append(make([]byte, 0, longestName), name...)
	for i, letter := range folded {
		if 'A' <= letter && letter <= 'Z' {
			folded[i] = letter - 'A' + 'a'
		}
	}
	return functions[string(folded)]
}
