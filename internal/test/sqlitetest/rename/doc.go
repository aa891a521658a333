// Package rename has mattn's driver register itself as "mattn". It and ncruces's both take the name
// "sqlite3", and would panic in one test binary.
//
// Go initializes packages in the order of their paths, each as soon as its imports are done. This one
// imports nothing, so it comes before mattn's, which must wait for database/sql.
package rename
