package prescreen

// MaxPreviewBytes is where the gate cuts a preview, once it is screened. A tool that must show a
// person all of a change holds its text to the same limit.
const MaxPreviewBytes = 64 << 10
