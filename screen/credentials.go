package screen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/placeholder"
)

// In these patterns ALNUM is a letter or digit, URL64 may also be - or _, and HEX is in
// lower case. Lengths are open at the top, so that a longer key leaves no tail. Markdown
// may escape an underscore.
var shorthand = strings.NewReplacer("ALNUM", `[A-Za-z0-9]`, "URL64", `(?:[\w-]|\\_)`, "_", `\\?_`, "HEX", `[0-9a-f]`)

var tokens = [][2]string{
	// Models
	{"anthropic", `sk-ant-URL64{20,}`},
	{"openrouter", `sk-or-v1-HEX{32,}`},
	{"openai", `sk-(?:proj|svcacct|admin)-URL64{20,}`},
	{"api_key", `sk-URL64{16,}`},
	{"groq", `gsk_ALNUM{40,}`},
	{"xai", `xai-ALNUM{40,}`},
	{"perplexity", `pplx-ALNUM{40,}`},
	{"hugging_face", `(?:hf|api_org)_ALNUM{30,}`},
	{"replicate", `r8_URL64{35,}`},
	{"nvidia", `nvapi-URL64{40,}`},
	{"bedrock", `(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{40,}=*`},
	{"langsmith", `lsv2_(?:pt|sk)_\w{32,}`},
	{"pinecone", `pcsk_\w{40,}`},
	{"tavily", `tvly-URL64{28,}`},

	// Clouds
	{"aws_key_id", `(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}`},
	{"google_api", `AIzaURL64{35,}`},
	{"google_oauth", `GOCSPX-URL64{24,}|ya29\.(?:[a-z]\.)?URL64{30,}(?:\.URL64+)*|1//0URL64{40,}`},
	{"alibaba", `LTAIALNUM{16,}`},
	{"tencent", `AKIDALNUM{32,}`},
	{"yandex", `AQVNURL64{35,}|y[0-3]_URL64{50,}`},
	{"digitalocean", `do[por]_v1_HEX{64,}`},
	{"heroku", `HRKU-URL64{36,}`},
	{"fly", `fo1_URL64{43,}|fm[12][ar]?_[A-Za-z0-9+/]{100,}=*`},
	{"netlify", `nfp_ALNUM{36,}`},
	{"supabase", `sbp_HEX{40,}|sb_secret_URL64{22,}`},
	{"planetscale", `pscale_(?:pw|tkn|oauth)_URL64{32,}`},
	{"databricks", `dapiHEX{32,}(?:-\d)?`},
	{"vault", `hv[sbr]\.URL64{24,}`},
	{"doppler", `dp\.(?:pt|ct|sa|st(?:\.URL64{2,35})?)\.ALNUM{40,}`},
	{"pulumi", `pul-HEX{40,}`},
	{"tailscale", `tskey-URL64{24,}`},
	{"grafana", `glc_[A-Za-z0-9+/]{32,}=*|glsa_\w{40,}`},
	{"sentry", `sntry[su]_[\w+/=]{60,}`},
	{"new_relic", `NRAK-[A-Z0-9]{27,}`},
	{"one_password", `ops_eyJ[\w+/-]{100,}=*`},
	{"age", `AGE-SECRET-KEY-1[A-Z0-9]{58,}`},

	// Code
	{"github", `gh[pousr]_ALNUM{36,}|github_pat_\w{50,}`},
	{"gitlab", `gl(?:pat|dt|rt|ptt|cbt|oas|ft|agent)-URL64{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9}|\.[0-9a-z]{9})?`},
	{"atlassian", `AT(?:ATT3|CTT3|BB)[\w=-]{28,}`},
	{"npm", `npm_ALNUM{36,}`},
	{"pypi", `pypi-AgEURL64{50,}`},
	{"rubygems", `rubygems_HEX{48,}`},
	{"docker", `dckr_[po]at_URL64{27,}`},
	{"postman", `PMAK-HEX{24}-HEX{34,}`},
	{"linear", `lin_api_ALNUM{40,}`},
	{"notion", `ntn_ALNUM{40,}`},

	// Chat and mail
	{"slack", `(?:xoxe\.)?(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{20,}`},
	{"telegram", `(?:bot)?\d{8,10}:AURL64{34,}`},
	{"discord", `[MNO][TDjz]ALNUM{22,26}\.URL64{6}\.URL64{27,}`},
	{"twilio", `SKHEX{32,}`},
	{"sendgrid", `SG\.URL64{22}\.URL64{43,}`},
	{"mailgun", `key-HEX{32}\b`},
	{"brevo", `xkeysib-HEX{64}-ALNUM{16,}`},

	// Payments
	{"stripe", `[sr]k_(?:live|test|prod)_ALNUM{16,}|whsec_[A-Za-z0-9+/]{24,}=*`},
	{"square", `sq0(?:atp|csp)-URL64{22,}`},
	{"shopify", `shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}`},
	{"braintree", `access_token\$(?:production|sandbox)\$[0-9a-z]{16}\$HEX{32,}`},

	{"jwt", `eyJURL64{8,}={0,2}\.(?:eyURL64{4,}|ewURL64{4,}|e30)={0,2}(?:\.URL64+={0,2})?`},
}

// A private key goes on for as long as its lines look like a key's, so it needs no last
// line. Between them may stand the quotes of source code, or the numbers of a listing.
const (
	keyGap     = `(?:[\d+]*[\s"',;:>#*|→-])+`
	keyHeader  = `(?:` + keyGap + `|\\[rn])*(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]+(?:\n|\\[rn])`
	keyLine    = `(?:[A-Za-z0-9+/=\\]{16,}|[A-Za-z0-9+/=\\]{1,15}(?:=|\r|(?m:$)))`
	keyLabel   = `(?:` + keySpace + `[A-Z0-9]+){0,2}` + keySpace + `PRIVATE` + keySpace + `KEY(?: BLOCK)?-----`
	keySpace   = `(?:[ +]|%20)`
	keyEnd     = `(?:` + keyGap + `[A-Za-z0-9+/=\\]+)?(?:` + keyGap + `)?-----END[ A-Z0-9]+-----`
	privateKey = `-----BEGIN` + keyLabel + `(?:` + keyHeader + `)*(?:` + keyGap + `)?` + keyLine + `(?:` + keyGap + keyLine + `)*(?:` + keyEnd + `)?`
)

// In a log or in code, anything of up to 16 words may stand between a key's long lines.
const (
	wordGap      = `[\s!-*,-.:-@\[\]-\x60{-~→]+`
	shortWord    = `[A-Za-z0-9+/\\]{1,31}` + wordGap
	longLine     = `(?:` + shortWord + `){0,16}[A-Za-z0-9+/\\]{32,}`
	decoratedKey = `-----BEGIN` + keyLabel + `(?:` + wordGap + `)?` + longLine + `(?:` + wordGap + longLine + `)*` +
		`(?:(?:` + wordGap + `[A-Za-z0-9+/\\]{1,31}){0,32}(?:` + wordGap + `)?-----END[ +%A-Z0-9]+-----)?`
)

// The tail of a key has only its last line to give it away, so its other lines must follow each
// other closely. Each may have a margin of up to 12 words, as in a log.
const (
	tailSigns   = `[ \t!-*,-.:-@\[\]-\x60{-~→]`
	tailBreak   = `(?:\r?\n|(?:\\+r)?\\+n)`
	tailClosing = `(?:` + tailSigns + `|\\+["t]| \+)`
	tailOpening = `(?:` + tailSigns + `|\\+["t])`
	tailMargin  = tailOpening + `*(?:[A-Za-z0-9+/]+` + tailOpening + `+){0,12}`
	tailGap     = `(?:` + tailClosing + `+|(?:\\+n)?` + tailClosing + `*` + tailBreak + tailMargin + `)`
	tailLine    = `[A-Za-z0-9+/]{16,}`
	keyTail     = tailLine + `(?:` + tailGap + tailLine + `)*(?:` + tailGap + `[A-Za-z0-9+/]+){0,2}(?:` + tailGap + `)?-----END` + keyLabel
)

// What follows the last line of a PEM block is no part of it. Nor does a tail go on into another block.
const (
	throughEnd      = `(?s:.*)-----END[ +%A-Z0-9]+-----`
	throughBoundary = throughEnd + `|(?s:.*)-----BEGIN`
)

// These secrets have no shape of their own. Each pattern's group is the part to mask.
var inContext = [][2]string{
	{"aws_secret", `(?i:(?:aws_?)?secret_?access_?key|aws_?secret_?key)["']?[\s=:]+(?:value: )?["']?([A-Za-z0-9+/]{40,64})`},
	{"azure", `(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,100}={0,2})`},
	{"webhook", `(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,200})`},
}

// These passwords are given away by their place in an address.
var inAddress = []string{
	// In a URL. One with a slash must not start as a port does.
	`:(?://|\\/\\/)[^\s:/\["]{0,64}:(?:([^\s/"]+)|(\d{0,5}[^\s\d/@"][^\s"]{0,64}))@`,
	`jdbc:oracle:\w{3,4}:\w{1,30}/([^\s"]{1,64})@`,
	`:([!#-.0-9;-~][!#-9;-~]{0,127})@(?:tcp|unix)\(`,
}

// portOrVersion matches what only stands where a URL's password could.
var portOrVersion = regexp.MustCompile(`\A(?:\d{2,5}(?:[,;'\x60)]|[?#]\w+=|[^[:ascii:]]).*|v?\d+(?:\.\d+)+[),.]*)\z`)

func isPassword(text string) bool {
	return !portOrVersion.MatchString(text) && !placeholder.IsBlank(text)
}

// isShortKey allows for a key so short that by chance it may read as words.
func isShortKey(text string) bool {
	_, body, _ := strings.Cut(text, "-")
	return placeholder.LooksRandom(text) || placeholder.IsScrambled(body) && !placeholder.IsSample(body)
}

// isAWSKeyID tells an id from hex, base32 and DNA, which may start as one does.
func isAWSKeyID(text string) bool {
	const longest = 32
	return len(text) <= longest && strings.Trim(text, "0123456789ABCDEFGT") != "" && placeholder.LooksRandom(text)
}

// These keys have a prefix that a word or a number may end in, as "task-" does.
var needWordStart = []string{"api_key", "xai", "hugging_face", "replicate", "yandex", "google_oauth", "pulumi", "telegram", "discord", "twilio", "sendgrid", "mailgun", "databricks", "vault"}

// These keys have so long a prefix that nothing else has it by chance.
var unmistakable = []string{"anthropic", "openrouter", "openai", "langsmith", "digitalocean", "planetscale", "one_password", "age", "pypi", "rubygems", "docker", "linear", "brevo", "stripe", "braintree"}

// Ordinary ids start as these keys do, so more of one must be there if it is cut short.
var commonPrefixes = map[string]int{"mailgun": 29, "twilio": 27, "telegram": 28, "discord": 36}

func tokenRule(name string) rule {
	r := rule{name: name, startsAfter: isOutsideRandomText, genuine: surely(placeholder.LooksRandom)}
	if name != "jwt" { // its start is any JSON in base64, and it matches from its second part on
		r.truncated = truncatedToken(max(minTruncated, commonPrefixes[name]))
	}
	switch {
	case name == "aws_key_id":
		r.genuine = surely(isAWSKeyID)
		r.startsAfter = func(before []byte) bool { return !endsInCapitals(before) && isOutsideRandomText(before) }
	case name == "gitlab":
		r.genuine = surely(isShortKey)
	case name == "jwt": // its dots tell it from the text around it
		r.startsAfter = func(before []byte) bool { return startsWord(before) || isOutsideRandomText(before) }
	case slices.Contains(needWordStart, name):
		r.startsAfter = func(before []byte) bool { return startsWord(before) && isOutsideRandomText(before) }
	case slices.Contains(unmistakable, name):
		r.startsAfter = nil
	}
	return r
}

// credentials returns the rules. Where two match at one place, the earlier names the marker.
func credentials() []rule {
	var rules []rule
	add := func(r rule, pattern string) {
		r.compiled = lazily(pattern)
		rules = append(rules, r)
	}
	for _, t := range tokens {
		add(tokenRule(t[0]), shorthand.Replace(t[1]))
	}
	for _, pattern := range []string{privateKey, decoratedKey} {
		add(rule{name: "private_key", genuine: surely(placeholder.LooksRandom), stop: lazily(throughEnd)}, pattern)
	}
	add(rule{name: "private_key", genuine: surely(placeholder.LooksRandom), stop: lazily(throughBoundary), startsAtKeyLine: true}, keyTail)
	for _, t := range inContext {
		add(rule{name: t[0], secret: group(t[1]), genuine: surely(placeholder.LooksRandom)}, t[1])
	}
	for _, pattern := range inAddress {
		add(rule{name: "password", secret: group(pattern), genuine: surely(isPassword), truncated: truncatedPassword}, pattern)
	}
	rules = append(rules,
		rule{name: "password", labelled: label.Password},
		rule{name: "secret", labelled: label.Secret},
		rule{name: "authorization", labelled: label.Authorization},
		rule{name: "cookie", labelled: label.Cookie},
	)
	for i := range rules {
		rules[i].group = Credentials
		rules[i].action = Mask
	}
	return rules
}
