package detect

import (
	"cmp"
	"math"
	"strings"

	"github.com/sinksafe/sinksafe/internal/placeholder"
	"github.com/sinksafe/sinksafe/internal/scan"
)

// A token is a kind of credential that its prefix gives away.
type token struct {
	name    string
	pattern string // in shorthand

	// startsAfter says where it may start. The default is [isOutsideRandomText].
	startsAfter func(before []byte) bool
	// isSecret tells it from a placeholder. The default is [placeholder.LooksRandom].
	isSecret func(text string) bool
	// minTruncated is set where ordinary ids start as the token does. It says how many bytes
	// must be there for one that was cut short to count.
	minTruncated int
}

// never is the minTruncated of a JWT. Its first part is any JSON in base64, and is no secret.
// From its second part on, it matches as it is.
const never = math.MaxInt

// In these patterns ALNUM is a letter or digit, URL64 may also be - or _, and HEX is in
// lower case. Lengths are open at the top, so that a longer key leaves no tail. Markdown
// may escape an underscore.
var shorthand = strings.NewReplacer("ALNUM", `[A-Za-z0-9]`, "URL64", `(?:[\w-]|\\_)`, "_", `\\?_`, "HEX", `[0-9a-f]`)

var tokens = []token{
	// Models
	{name: "anthropic", pattern: `sk-ant-URL64{20,}`, startsAfter: anywhere},
	{name: "openrouter", pattern: `sk-or-v1-HEX{32,}`, startsAfter: anywhere},
	{name: "openai", pattern: `sk-(?:proj|svcacct|admin)-URL64{20,}`, startsAfter: anywhere},
	{name: "api_key", pattern: `sk-URL64{16,}`, startsAfter: startsWordOutsideRandomText},
	{name: "groq", pattern: `gsk_ALNUM{40,}`},
	{name: "xai", pattern: `xai-ALNUM{40,}`, startsAfter: startsWordOutsideRandomText},
	{name: "perplexity", pattern: `pplx-ALNUM{40,}`},
	{name: "hugging_face", pattern: `(?:hf|api_org)_ALNUM{30,}`, startsAfter: startsWordOutsideRandomText},
	{name: "replicate", pattern: `r8_URL64{35,}`, startsAfter: startsWordOutsideRandomText},
	{name: "nvidia", pattern: `nvapi-URL64{40,}`},
	{name: "bedrock", pattern: `(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{40,}=*`},
	{name: "langsmith", pattern: `lsv2_(?:pt|sk)_\w{32,}`, startsAfter: anywhere},
	{name: "pinecone", pattern: `pcsk_\w{40,}`},
	{name: "tavily", pattern: `tvly-URL64{28,}`},

	// Clouds
	{name: "aws_key_id", pattern: `(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}`, startsAfter: startsAWSKeyID, isSecret: isAWSKeyID},
	{name: "google_api", pattern: `AIzaURL64{35,}`},
	{name: "google_oauth", pattern: `GOCSPX-URL64{24,}|ya29\.(?:[a-z]\.)?URL64{30,}(?:\.URL64+)*|1//0URL64{40,}`, startsAfter: startsWordOutsideRandomText},
	{name: "alibaba", pattern: `LTAIALNUM{16,}`},
	{name: "tencent", pattern: `AKIDALNUM{32,}`},
	{name: "yandex", pattern: `AQVNURL64{35,}|y[0-3]_URL64{50,}`, startsAfter: startsWordOutsideRandomText},
	{name: "digitalocean", pattern: `do[por]_v1_HEX{64,}`, startsAfter: anywhere},
	{name: "heroku", pattern: `HRKU-URL64{36,}`},
	{name: "fly", pattern: `fo1_URL64{43,}|fm[12][ar]?_[A-Za-z0-9+/]{100,}=*`},
	{name: "netlify", pattern: `nfp_ALNUM{36,}`},
	{name: "supabase", pattern: `sbp_HEX{40,}|sb_secret_URL64{22,}`},
	{name: "planetscale", pattern: `pscale_(?:pw|tkn|oauth)_URL64{32,}`, startsAfter: anywhere},
	{name: "databricks", pattern: `dapiHEX{32,}(?:-\d)?`, startsAfter: startsWordOutsideRandomText},
	{name: "vault", pattern: `hv[sbr]\.URL64{24,}`, startsAfter: startsWordOutsideRandomText},
	{name: "doppler", pattern: `dp\.(?:pt|ct|sa|st(?:\.URL64{2,35})?)\.ALNUM{40,}`},
	{name: "pulumi", pattern: `pul-HEX{40,}`, startsAfter: startsWordOutsideRandomText},
	{name: "tailscale", pattern: `tskey-URL64{24,}`},
	{name: "grafana", pattern: `glc_[A-Za-z0-9+/]{32,}=*|glsa_\w{40,}`},
	{name: "sentry", pattern: `sntry[su]_[\w+/=]{60,}`},
	{name: "new_relic", pattern: `NRAK-[A-Z0-9]{27,}`},
	{name: "one_password", pattern: `ops_eyJ[\w+/-]{100,}=*`, startsAfter: anywhere},
	{name: "age", pattern: `AGE-SECRET-KEY-1[A-Z0-9]{58,}`, startsAfter: anywhere},

	// Code
	{name: "github", pattern: `gh[pousr]_ALNUM{36,}|github_pat_\w{50,}`},
	{name: "gitlab", pattern: `gl(?:pat|dt|rt|ptt|cbt|oas|ft|agent)-URL64{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9}|\.[0-9a-z]{9})?`, isSecret: isShortKey},
	{name: "atlassian", pattern: `AT(?:ATT3|CTT3|BB)[\w=-]{28,}`},
	{name: "npm", pattern: `npm_ALNUM{36,}`},
	{name: "pypi", pattern: `pypi-AgEURL64{50,}`, startsAfter: anywhere},
	{name: "rubygems", pattern: `rubygems_HEX{48,}`, startsAfter: anywhere},
	{name: "docker", pattern: `dckr_[po]at_URL64{27,}`, startsAfter: anywhere},
	{name: "postman", pattern: `PMAK-HEX{24}-HEX{34,}`},
	{name: "linear", pattern: `lin_api_ALNUM{40,}`, startsAfter: anywhere},
	{name: "notion", pattern: `ntn_ALNUM{40,}`},

	// Chat and mail
	{name: "slack", pattern: `(?:xoxe\.)?(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{20,}`},
	{name: "telegram", pattern: `(?:bot)?\d{8,10}:AURL64{34,}`, startsAfter: startsWordOutsideRandomText, minTruncated: 28},
	{name: "discord", pattern: `[MNO][TDjz]ALNUM{22,26}\.URL64{6}\.URL64{27,}`, startsAfter: startsWordOutsideRandomText, minTruncated: 36},
	{name: "twilio", pattern: `SKHEX{32,}`, startsAfter: startsWordOutsideRandomText, minTruncated: 27},
	{name: "sendgrid", pattern: `SG\.URL64{22}\.URL64{43,}`, startsAfter: startsWordOutsideRandomText},
	{name: "mailgun", pattern: `key-HEX{32}\b`, startsAfter: startsWordOutsideRandomText, minTruncated: 29},
	{name: "brevo", pattern: `xkeysib-HEX{64}-ALNUM{16,}`, startsAfter: anywhere},

	// Payments
	{name: "stripe", pattern: `[sr]k_(?:live|test|prod)_ALNUM{16,}|whsec_[A-Za-z0-9+/]{24,}=*`, startsAfter: anywhere},
	{name: "square", pattern: `sq0(?:atp|csp)-URL64{22,}`},
	{name: "shopify", pattern: `shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}`},
	{name: "braintree", pattern: `access_token\$(?:production|sandbox)\$[0-9a-z]{16}\$HEX{32,}`, startsAfter: anywhere},

	{name: "jwt", pattern: `eyJURL64{8,}={0,2}\.(?:eyURL64{4,}|ewURL64{4,}|e30)={0,2}(?:\.URL64+={0,2})?`, startsAfter: startsJWT, minTruncated: never},
}

func (t token) rule() scan.Rule {
	rule := scan.Rule{
		Name:        t.name,
		Pattern:     lazily(shorthand.Replace(t.pattern)),
		StartsAfter: isOutsideRandomText,
		Truncated:   truncatedToken(cmp.Or(t.minTruncated, scan.MinTruncated)),
		Confirm:     infallible(placeholder.LooksRandom),
	}
	if t.startsAfter != nil {
		rule.StartsAfter = t.startsAfter
	}
	if t.isSecret != nil {
		rule.Confirm = infallible(t.isSecret)
	}
	return rule
}

// isShortKey allows for a key so short that by chance it may read as words.
func isShortKey(text string) bool {
	if placeholder.LooksRandom(text) {
		return true
	}
	_, body, _ := strings.Cut(text, "-")
	return placeholder.IsScrambled(body) && !placeholder.IsSample(body)
}

// isAWSKeyID tells an id from hex, base32 and DNA, which may start as one does.
func isAWSKeyID(text string) bool {
	const longest = 32
	isHexOrDNA := strings.Trim(text, "0123456789ABCDEFGT") == ""
	return len(text) <= longest && !isHexOrDNA && placeholder.LooksRandom(text)
}
