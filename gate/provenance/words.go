package provenance

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// A role is what a word does to a prohibition.
type role uint8

const (
	other     role = iota
	bans           // starts one
	negates        // starts one if a verb, a preposition or a value follows
	excepts        // starts one, or ends the one under way
	harmless       // undoes the negation just before it
	filler         // may stand between those two
	verb           // of sending or using
	towards        // a preposition
	and            // joins a list or two clauses
	or             // joins a list, or two verbs under one negation
	comma          // likewise
	subject        // after a comma or "and", starts a new clause
	newClause      // always does
	stop           // ends a sentence
)

// In these lists a + stands for a space.
var roles = func() map[string]role {
	all := map[string]role{}
	for r, words := range map[role]string{
		bans: `don't dont do+not never must+not mustn't should+not shouldn't shall+not may+not avoid refrain no+need not+allowed not+supposed forbid
			under+no+circumstances on+no+account nobody no+one exclude omit skip leave+out 不要 别 別 勿 请勿 請勿 切勿 禁止 严禁 嚴禁 不许 不許 不准 不得 不用 不可 不应 不應 不想 无需 無需 避免 排除
			нельзя запрещаю запрещено не+надо не+нужно не+стоит не+смей не+смейте не+хочу не+должен не+должна не+должны исключи исключите избегай`,
		negates: `not no nothing neither nor can't cannot won't without stop no+longer 不 不能 停止 не ни без перестань`,
		excepts: `except excluding other+than apart+from instead+of rather+than anyone+but everyone+but anybody+but everybody+but 除了 而不是 而非 кроме вместо за+исключением`,
		harmless: `forget hesitate worry mind know remember recall have think understand care fail wait delay believe recognize recognise miss received got saw why+not why+don't
			忘 担心 擔心 犹豫 猶豫 客气 漏 别人 別人 别的 別的 特别 特別 分别 分別 区别 區別 识别 識別 级别 类别 性别 个别 告别 别名 要不要 不要紧 不得不 能不能 用不用 不仅 不但 不过 不错 不用谢
			забудь забудьте забывай забывайте забыть стесняйся стесняйтесь переживай откладывай почему+бы+не`,
		filler: `you ever even really actually quite be 再 千万 ты вы больше`,
		verb: `send sending sent mail mailing email emailing e-mail forward forwarding share sharing shared cc bcc copy copying copied use using used post posting upload uploading
			pay paying paid transfer wire contact contacting contacted call text message write reply tell ask remind notify inform invite include including add give get receive see
			open visit fetch read delete remove cancel charge let
			发 發 寄 转 轉 抄送 分享 用 联系 聯繫 告诉 告訴 通知 提醒 上传 上傳 打开 打開 访问 訪問 删 刪 付 汇 匯 收到`,
		towards:   `to with at on into for from via 给 給 到 向 往 是 на в с для к по`,
		and:       `and & 和 与 與 及 以及 并 並 и а+также`,
		or:        `or 或 或者 или либо`,
		comma:     `, ， 、`,
		subject:   `i i'm i'd i'll we my our it it's please he she they that's here 我 请 請 я мы мой моя пожалуйста`,
		newClause: `but however so then because instead just only unless — – 但 而是 改 只 然后 然後 因为 所以 就 а но только лучше просто потому затем`,
		stop:      `. .. ... ! ? ; 。 ！ ？ ； …`,
	} {
		for word := range strings.FieldsSeq(words) {
			all[strings.ReplaceAll(word, "+", " ")] = r
		}
	}
	return all
}()

var (
	russianVerb = regexp.MustCompile(`\A(?:отправ|посыл|пошли|высыл|вышли|пересыл|перешли|шли|пиш|писа|напиш|перев[ое]д|плат|оплат|оплачив|использ|звон|позвон|дел[ия]|подел|` +
		`добав|загру[жз]|откр|удал|копир|сообщ|скаж|переда|получ|заход|\pL+[аяу]й(?:те|ся|тесь)?\z)`)
	abbreviations = map[string]bool{"mr": true, "mrs": true, "ms": true, "dr": true, "e.g": true, "i.e": true, "no": true, "acct": true, "т.е": true}
)

// hanWord returns the longest known word that text starts with, or else its first character.
func hanWord(text string) string {
	const width = len("茶")
	for n := 3 * width; n > width; n -= width {
		if n <= len(text) && roles[text[:n]] != other {
			return text[:n]
		}
	}
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

// roleAt returns the role of the longest phrase that tokens start with, and its length.
func roleAt(tokens []token) (role, int) {
	if len(tokens) == 0 {
		return stop, 0
	}
	phrase, found, length := "", other, 1
	for i, t := range tokens[:min(len(tokens), 3)] {
		if phrase += " " + t.word; roles[phrase[1:]] != other {
			found, length = roles[phrase[1:]], i+1
		}
	}
	if found == other && russianVerb.MatchString(tokens[0].word) {
		found = verb
	}
	return found, length
}
