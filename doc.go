// Package sinksafe stands between a language model's output and whatever that
// output could make happen.
//
// Most programs declare a policy at start-up, grant it when a conversation
// begins, and pass what the policy accepted to a sink:
//
//	docs := allowlist.MustHosts("https://docs.example.com")
//	web := sink.NewHTTP()
//	grant := capability.New(web.AllowGet(docs))
//
//	u, err := docs.Check(args.URL)
//	if err != nil {
//		return nil, err // its text is fit to show the model
//	}
//	return web.Get(ctx, grant, u)
//
// A policy is written by the developer and never changes. A proof is a value
// that one policy accepted. A sink performs the effect, so the value checked is
// the value used. A grant is one conversation's set of permits.
//
// A raw string, or a proof made for another kind of sink, does not compile. A
// zero proof, a proof from a policy that the conversation was not granted, or
// an empty grant is refused before any I/O. The threat is hostile model output
// passing through honest code; hostile code in the same process is out of scope.
//
// The policies are in packages schema, allowlist, param and codec, grants in
// package capability, and the sinks in package sink. Package gate decides which
// tools a conversation may call, and package screen masks secrets in text. This
// package holds the one error that they all refuse with, [Rejection], and the one
// interface through which they report, [Observer].
package sinksafe
