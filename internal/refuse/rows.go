package refuse

import "fmt"

// MoreRows tells the model that it was shown only some rows of a query's result, and how to get the rest.
func MoreRows(shown int) string {
	if shown == 0 {
		return "the first row is too large to return; select fewer columns, or read long values in parts with substr"
	}
	return fmt.Sprintf("only the first %[1]d rows are shown; filter or aggregate them, or read on with ORDER BY and LIMIT %[1]d, adding %[1]d to OFFSET", shown)
}
