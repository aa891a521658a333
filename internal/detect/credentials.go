package detect

import (
	"regexp"

	"github.com/sinksafe/sinksafe/internal/label"
	"github.com/sinksafe/sinksafe/internal/placeholder"
	"github.com/sinksafe/sinksafe/internal/scan"
)

// credentials returns the rules of that group. Where two match at one place, the earlier names the marker.
func credentials() []scan.Rule {
	var rules []scan.Rule
	for _, t := range tokens {
		rules = append(rules, t.rule())
	}
	rules = append(rules, privateKeyRules()...)
	rules = append(rules, contextRules()...)
	rules = append(rules, addressRules()...)
	rules = append(rules,
		scan.Rule{Name: "password", Label: label.Password},
		scan.Rule{Name: "secret", Label: label.Secret},
		scan.Rule{Name: "authorization", Label: label.Authorization},
		scan.Rule{Name: "cookie", Label: label.Cookie},
	)
	for i := range rules {
		rules[i].Group = Credentials
		rules[i].Action = scan.Mask
	}
	return rules
}

// These secrets have no shape of their own. Each pattern's group is the part to mask.
const (
	awsSecret   = `(?i:(?:aws_?)?secret_?access_?key|aws_?secret_?key)["']?[\s=:]+(?:value: )?["']?([A-Za-z0-9+/]{40,64})` //nolint:gosec // a pattern
	azureKey    = `(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,100}={0,2})`
	webhookPath = `(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{30,200})`
)

// urlSignature is the parameter that makes a URL a credential: sig of Azure; X-Amz-Signature of S3
// and its like at Google, Alibaba and Tencent; Signature of CloudFront; and hmac of Akamai. The URL
// may be in HTML, in JSON, or within another URL.
const urlSignature = `(?i:(?:[?&;~]|\\u0026|%3F|%26)(?:sig|hmac|(?:[a-z]{1,10}[_-]){0,2}signature)(?:=|%3D))` +
	`((?:[\w+/~-]|\\[/_]|\\u00(?:2[bB]|3[dD])|%(?:25)?(?:2[bBfF]|3[dD]|7[eE])){20,}={0,2})`

func contextRules() []scan.Rule {
	looksRandom := infallible(placeholder.LooksRandom)
	return []scan.Rule{
		{Name: "aws_secret", Pattern: lazily(awsSecret), Secret: firstGroup(awsSecret), Confirm: looksRandom, SpansMember: true},
		{Name: "azure", Pattern: lazily(azureKey), Secret: firstGroup(azureKey), Confirm: looksRandom},
		{Name: "webhook", Pattern: lazily(webhookPath), Secret: firstGroup(webhookPath), Confirm: looksRandom},
		{Name: "signed_url", Pattern: lazily(urlSignature), Secret: firstGroup(urlSignature), Confirm: looksRandom},
	}
}

// These passwords are given away by their place in an address. Each pattern's group is the part to mask.
var inAddress = []string{
	// In a URL. One with a slash must not start as a port does.
	`:(?://|\\/\\/)[^\s:/\["]{0,64}:(?:([^\s/"]+)|(\d{0,5}[^\s\d/@"][^\s"]{0,64}))@`,
	// In the address of an Oracle database.
	`jdbc:oracle:\w{3,4}:\w{1,30}/([^\s"]{1,64})@`,
	// In a data source name of Go's MySQL driver.
	`:([!#-.0-9;-~][!#-9;-~]{0,127})@(?:tcp|unix)\(`,
}

func addressRules() []scan.Rule {
	var rules []scan.Rule
	for _, pattern := range inAddress {
		rules = append(rules, scan.Rule{
			Name:      "password",
			Pattern:   lazily(pattern),
			Secret:    firstGroup(pattern),
			Truncated: truncatedPassword,
			Confirm:   infallible(isPassword),
		})
	}
	return rules
}

// portOrVersion matches what only stands where a URL's password could.
var portOrVersion = regexp.MustCompile(`\A(?:\d{2,5}(?:[,;'\x60)]|[?#]\w+=|[^[:ascii:]]).*|v?\d+(?:\.\d+)+[),.]*)\z`)

func isPassword(text string) bool {
	return !portOrVersion.MatchString(text) && !placeholder.IsBlank(text)
}
