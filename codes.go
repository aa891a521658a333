package sinksafe

// The values of [Rejection.Code]. They are stable, unlike the text beside them.
const (
	// Authority.
	CodeNoProof    = "no_proof"    // a zero proof, policy or sink
	CodeNotGranted = "not_granted" // the grant lacks the permit
	CodeRevoked    = "revoked"     // the grant, or one it came from, was revoked
	CodeExpired    = "expired"     // the grant's deadline has passed

	// Limits.
	CodeTooLarge = "too_large" // too many bytes or items
	CodeTooDeep  = "too_deep"  // too much nesting, or too many symlinks or redirects

	// Documents and expressions.
	CodeSyntax        = "syntax"         // not well formed
	CodeTruncated     = "truncated"      // well formed so far, but cut short
	CodeUnsupported   = "unsupported"    // well formed, but uses a construct that is not offered
	CodeInvalidFields = "invalid_fields" // see Rejection.Fields
	CodeNotFinite     = "not_finite"     // arithmetic overflowed or is undefined

	// Single values.
	CodeInvalidValue = "invalid_value" // does not fit its slot or pattern
	CodeNotListed    = "not_listed"    // not in the Set or Map, or not a listed name in a query, a command or a message

	// Queries that a model wrote.
	CodeQueryFailed = "query_failed" // the database found a mistake in it

	// The gate.
	CodeDenied        = "denied"         // a rule denies the call, or none allows it
	CodeRequirement   = "requirement"    // the call fails a rule's requirement
	CodeNotApproved   = "not_approved"   // nobody could be asked, the answer was no, or the approval is not valid
	CodeWrongApprover = "wrong_approver" // the person who answered may not approve the call, which still waits
	CodePending       = "pending"        // the call waits for approval
	CodeOverBudget    = "over_budget"    // it would go over a budget
	CodeDuplicateCall = "duplicate_call" // the same call has run already
	CodeBatchRefused  = "batch_refused"  // another call of the batch was refused
	CodeUnavailable   = "unavailable"    // a check could not be made, as when the store is down
	CodeToolFailed    = "tool_failed"    // the call was allowed, and the tool returned an error

	// Screening.
	CodeSensitive  = "sensitive"  // the text holds what a rule rejects
	CodeSuspicious = "suspicious" // a check of the input refused it

	// Files.
	CodeInvalidPath = "invalid_path" // not a usable name
	CodeOutsideRoot = "outside_root" // the name, or a symlink on the way, leaves the root
	CodePathDenied  = "path_denied"  // the globs exclude it
	CodePathChanged = "path_changed" // it no longer leads where it did when checked
	CodeFileType    = "file_type"    // not the kind of file that the operation takes

	// URLs.
	CodeInvalidURL    = "invalid_url"    // not a plain http or https URL
	CodeURLDenied     = "url_denied"     // no listed origin covers it
	CodeAddressDenied = "address_denied" // it leads to a private or reserved address
)
