package syntax

import (
	"regexp"
	"strings"

	"github.com/pingcap/tidb/pkg/parser"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
)

// Quote returns a name in backticks.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteTable returns a table's name in backticks, with its database if it has one.
func QuoteTable(schema, name string) string {
	if schema == "" {
		return Quote(name)
	}
	return Quote(schema) + "." + Quote(name)
}

// QuotedNamePattern is a regular expression for a name in backticks.
const QuotedNamePattern = "`(?:[^`]|``)*`"

// Unquote takes a name in backticks.
func Unquote(quoted string) string { return Token{Kind: QuotedName, Text: quoted}.Name() }

var stringEscapes = strings.NewReplacer(`\`, `\\`, "'", "''")

// QuoteString returns text as a string literal.
func QuoteString(text string) string { return "'" + stringEscapes.Replace(text) + "'" }

var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

// Spell quotes a name if a query must.
func Spell(name string) string {
	if plainName.MatchString(name) && !IsReserved(name) {
		return name
	}
	return Quote(name)
}

// SameColumn reports whether two names of columns differ in nothing but case.
func SameColumn(a, b string) bool {
	if len(a) != len(b) { // as with the Kelvin sign and a k, which a server tells apart
		return false
	}
	return a == b || strings.EqualFold(a, b)
}

// Fold returns a name in lower case.
func Fold(name string) string { return strings.ToLower(name) }

// SameTable returns how a server compares the names of tables and of databases.
func SameTable(lowerCaseTableNames bool) dialect.SameName {
	if lowerCaseTableNames {
		return SameColumn
	}
	return func(a, b string) bool { return a == b }
}

// IsReserved reports whether the parser or either server would not take a word for a name.
func IsReserved(word string) bool { return reserved[Fold(word)] }

var reserved = reservedWords()

func reservedWords() map[string]bool {
	words := dialect.Words(reservedByServers)
	for _, keyword := range parser.Keywords {
		if keyword.Reserved {
			words[Fold(keyword.Word)] = true
		}
	}
	return words
}

// reservedByServers are the words that MySQL 8 or MariaDB reserves, and the parser does not.
const reservedByServers = `
	accessible asensitive before condition cube dec declare delete_domain_id deterministic do_domain_ids each
	empty function get grouping ignore_domain_ids insensitive io_after_gtids io_before_gtids json_table lateral
	loop manual master_bind master_demote_to_replica master_demote_to_slave master_ssl_verify_server_cert
	modifies offset optimizer_costs page_checksum parallel parse_vcol_expr portion purge qualify read_write reads
	ref_system_id resignal return returning schema schemas sensitive separator signal specific sql_buffer_result
	sql_cache sql_no_cache stats_auto_recalc stats_persistent stats_sample_pages system undo`
