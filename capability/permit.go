package capability

// A Permit allows one operation of one sink on the proofs of one policy. Get
// permits from a sink's Allow methods. The zero Permit allows nothing.
type Permit struct {
	sink, policy any
	op           string
	tenant       string
}

// NewPermit is for authors of sinks. The sink and the policy are compared with
// ==, so each should be a pointer or a struct that holds only one. It must not point
// to an empty struct, since all such pointers may be equal. The operation appears in
// refusals and logs.
//
// If the sink or the policy is its zero value, the result is the zero Permit.
// A sink therefore refuses a zero proof just by checking the permit for it.
func NewPermit[S, P comparable](sink S, op string, policy P) Permit {
	var (
		noSink   S
		noPolicy P
	)
	if sink == noSink || policy == noPolicy {
		return Permit{}
	}
	return Permit{sink: sink, op: op, policy: policy}
}

// ForTenant is for authors of sinks. It returns another permit, which allows the
// same on behalf of one tenant; the sink learns which from [Grant.Tenant]. For an
// empty tenant it returns the zero Permit.
func (p Permit) ForTenant(tenant string) Permit {
	if tenant == "" || p == (Permit{}) {
		return Permit{}
	}
	p.tenant = tenant
	return p
}

// String returns the name of the operation, such as "files.read".
func (p Permit) String() string { return p.op }
