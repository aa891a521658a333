//go:build cgo

package rename

import _ "unsafe" // for go:linkname

// driverName is the variable that mattn offers to the linker's -X flag, which plain go test does not pass.
//
//go:linkname driverName github.com/mattn/go-sqlite3.driverName
var driverName string

func init() { driverName = "mattn" }
