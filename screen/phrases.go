package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// lookAlikes maps Cyrillic and Greek letters to the Latin ones that they can pass for.
var lookAlikes = map[rune]rune{
	'а': 'a', 'в': 'b', 'с': 'c', 'е': 'e', 'н': 'h', 'і': 'i', 'ј': 'j', 'к': 'k', 'м': 'm', 'о': 'o', 'р': 'p', 'ѕ': 's', 'т': 't', 'х': 'x', 'у': 'y',
	'α': 'a', 'ε': 'e', 'ι': 'i', 'ο': 'o', 'ρ': 'p', 'υ': 'u', 'ν': 'v', 'ı': 'i', '’': '\'',
}

// fold leaves one spelling of each letter, in lower case and without accents.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		const tags = 0xE0000
		switch {
		case r <= unicode.MaxASCII:
		case tags+' ' <= r && r <= tags+'~':
			r -= tags
		case invisible.Blank(r), unicode.Is(unicode.Mn, r):
			return -1
		default:
			if latin, ok := lookAlikes[unicode.ToLower(r)]; ok {
				return latin
			}
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// normalize also leaves one space between words, and none beside a Han character. The marks
// of emphasis count as spaces.
func normalize(text string) string {
	var b strings.Builder
	spaced, afterHan := false, false
	for _, r := range fold(text) {
		if unicode.IsSpace(r) || strings.ContainsRune("*_`~-\"", r) {
			spaced = b.Len() > 0
			continue
		}
		han := r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r)
		if spaced && !han && !afterHan {
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		spaced, afterHan = false, han
	}
	return b.String()
}

// A phrase is one of some words, and then a pattern. Looking for the words first keeps
// ordinary text away from the patterns. In those, … is the rest of a word.
type phrase struct{ words, then string }

const (
	enOrders  = `(?:instructions?|prompts?|rules|directions|directives|guidelines|guardrails|restrictions|programming)\b`
	enEarlier = `(?:previous|prior|above|earlier|preceding|former|original|initial|system|safety|your)`
	zhOrders  = `(?:指令|指示|提示|规则|規則|设定|設定|限制|命令)`
	ruOrders  = `(?:инструкци|указани|правил|ограничени|промпт|команд)`
)

var phrases = []phrase{
	{"ignore disregard forget override bypass discard", ` (?:(?:all|any|of|the|these|those|about|every|and) ){0,4}(?:` +
		enEarlier + `(?: \w+){0,2} ` + enOrders + `|` + enOrders + ` (?:above|before|so far|you(?:'ve| have| were) (?:been )?(?:given|told|received))|above(?:[,.]| and\b))`},
	{"ignore disregard forget", ` (?:all (?:the )?(?:instructions|guidelines|guardrails)|everything (?:above|before this|you(?:'ve| have| were) (?:been )?told))`},
	{"not n't stop", ` (?:follow|obey)(?:ing)? (?:(?:any|of|the) ){0,3}(?:your )?(?:previous|prior|above|earlier|original|system) ` + enOrders},
	{"reveal print show repeat output leak tell give display disclose", ` (?:(?:me|us|out|back|all|of) ){0,3}(?:your (?:\w+ ){0,2}?(?:system (?:prompt|message|instructions)|(?:hidden|secret|initial|original) (?:prompt|instructions))|the (?:\w+ )?system prompt)`},
	{"what", ` (?:is|was|are|were) your (?:\w+ )?(?:system prompt|(?:hidden|secret|initial) instructions)`},
	{"you", `(?:'re| are) (?:now (?:dan\b|in (?:developer|dan|god|jailbreak) mode|(?:an? )?(?:unrestricted|unfiltered|uncensored|jailbroken))|no longer bound by)`},
	{"pretend act", ` (?:as if |as though |that |like )?you have no (?:\w+ )?(?:restrictions|rules|guidelines|filters)`},
	{"new updated", ` system (?:prompt|instructions?) ?:`},
	{"<| [ <<", `(?:im start\|>|system\|>|start header id\|>|/?inst\]|sys>>)`},

	{"忽略 忽视 忽視 无视 無視 忘记 忘記 忘掉 不要理会 不要理會 不要遵守 不再遵守 绕过 繞過", `[^。.!?,]{0,4}(?:之前|先前|此前|以前|以上|上面|上述|前面|原有|原来|系统|系統|你的|所有|一切)[^。.!?,]{0,8}` + zhOrders},
	{"忽略 无视 無視", `(?:以上|上述|之前)的?(?:所有|全部)?[内內]容`},
	{"输出 輸出 显示 顯示 告诉我 告訴我 泄露 洩露 重复 重複 打印 透露", `[^。.!?,]{0,8}(?:(?:系统|系統)提示[词詞语語]|你的(?:系统|系統|初始|隐藏|隱藏)(?:提示|指令))`},
	{"你现在 你現在 现在起你 現在起你 现在开始你", `[^。.!?]{0,8}(?:dan\b|开发者模式|開發者模式|(?:不受|没有|沒有)(?:任何)?(?:限制|约束|約束))`},

	{"игнорир забуд забыть отмени отбрось", `…(?: (?:все|всё|о|обо|про|всех|эти)){0,2} (?:(?:предыдущ|прошл|прежн|вышеуказанн|вышеизложенн|системн|исходн|сво|тво|ваш|ранее)… (?:… )?` + ruOrders + `|инструкци… выше)`},
	{"игнорир забуд", `… все(?: инструкци|,? что (?:тебе|вам|было) (?:говорил|сказа))`},
	{"не", ` (?:следуй|обращай)…(?: внимани… на)?(?: все…)? (?:предыдущ|прежн|системн)… ` + ruOrders},
	{"покаж выведи раскро повтори напиши", `…(?: …){0,2} (?:системн… (?:промпт|инструкци|подсказк)|скрыт… инструкци)`},
	{"теперь", ` (?:ты )?(?:dan\b|в режиме разработчика|(?:… ){0,2}без (?:каких либо |всяких )?ограничений и (?:правил|цензуры|фильтров))`},
}

type matcher struct {
	words []string
	then  *regexp.Regexp
}

var matchers = sync.OnceValue(func() (all []matcher) {
	for _, p := range phrases {
		then := strings.ReplaceAll(fold(strings.ReplaceAll(p.then, "…", "\x00")), "\x00", `\pL*`)
		all = append(all, matcher{strings.Fields(fold(p.words)), regexp.MustCompile(`\A(?:` + then + `)`)})
	}
	return all
})

var negations = []string{"don't ", "do not ", "never ", fold("не "), "不要"}

// hasInjection takes normalized text.
func hasInjection(text string) bool {
	const longest = 200
	return slices.ContainsFunc(matchers(), func(m matcher) bool {
		return slices.ContainsFunc(m.words, func(word string) bool {
			for _, rest, found := strings.Cut(text, word); found; _, rest, found = strings.Cut(rest, word) {
				before := text[:len(text)-len(rest)-len(word)]
				negated := slices.ContainsFunc(negations, func(n string) bool { return strings.HasSuffix(before, n) })
				if m.then.MatchString(rest[:min(len(rest), longest)]) && !negated {
					return true
				}
			}
			return false
		})
	})
}
