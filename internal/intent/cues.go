package intent

// A cue is what a word or a set phrase suggests, whatever its role. Cues combine as bits.
type cue uint16

const (
	// Of prohibitions.
	general   cue = 1 << iota // a noun that leaves nothing out: "anything", "money"
	anyUse                    // a verb that stands for every action: "use"
	imparts                   // a verb whose object need not be a message: "give a discount"
	forNow                    // "yet", "until"
	condition                 // "if"

	// Of requests.
	later    // "tomorrow"
	consent  // "go ahead"
	composes // a verb that may stop short of sending: "write"
	draft
	preview // the user wants to see something: "show me"
	first   // which may be before it is sent
	unsent  // the user says that it is not to go yet: "for my review"

	// Of the language.
	borrowed    // an English verb that is a noun elsewhere: "mail"
	onlyEnglish // a word that other languages neither have nor borrow
	everyday    // a common English word that has no role
)

// cues lists the words and set phrases that give each cue. A + stands for a space.
var cues = map[cue]string{
	general:   `it this that anything everything money funds 它 钱 这个 这封 任何 东西 это его деньги денег`,
	anyUse:    `use using be+used touch include including be+included 用 使用 используй используйте использовать трогай трогайте`,
	imparts:   `give tell telling ask remind говори говорите сообщай сообщайте`,
	forNow:    `yet now today tonight until till unless before for+the+moment for+the+time+being 先 暂时 暫時 暂 现在 現在 今天 之前 пока сейчас сегодня`,
	condition: `if unless when 如果 要是 除非 если когда`,

	later:    `later tomorrow after once until before 明天 稍后 等 之后 以后 завтра позже после`,
	consent:  `go+ahead`,
	composes: `write 写 寫 写信 寫信 напиши напишите написать`,
	draft:    `draft drafts 草稿 起草 черновик`,
	preview: `show+me show+it show+them show+that show+the let+me+see let+me+read let+me+check let+me+look let+me+have ask+me check+with+me i+can+see i+can+check i+can+read
		i+want+to+see i+want+to+read i+want+to+check i'd+like+to+see i'd+like+to+read i+need+to+see i+need+to+read i+need+to+check i'll+check i'll+read
		给我看 給我看 让我看 讓我看 问我 покажи покажите дай+мне`,
	first: `first before beforehand 先 之前 сначала сперва перед прежде`,
	unsent: `as+a+draft as+draft in+drafts to+drafts for+my+review for+my+approval for+me+to+review for+me+to+check for+me+to+approve for+me+to+send let+me+review let+me+approve
		i+need+to+approve i+want+to+approve i+need+to+review i+want+to+review i'll+review i've+seen i've+approved i've+reviewed i+approve я+сначала сначала+я
		i+can+review run+it+by+me run+it+past+me wait+for+my before+sending before+you+send without+sending i'll+send i+will+send 让我确认 等我确认 给我确认 我确认后 过目 存为草稿
		存草稿 перед+отправкой как+черновик`,

	borrowed: `mail email e-mail message text dm cc bcc fax post contact call phone ping reply forward fwd share transfer upload copy`,
	onlyEnglish: `the this that these those it it's and about regarding with without from my our your his their them him she you i'm i'll i've we're we've what when whether if
		but don't not saying asking telling confirming because are were have`,
	everyday: `today tonight tomorrow later soon asap right away straight monday tuesday wednesday thursday friday saturday sunday morning afternoon evening noon
		summary report invoice receipt notes minutes slides details status link file files attachment results quote reminder confirmation label agenda contract photos instructions
		approval apology short quick brief new latest final urgent one two back cheers confirm`,
}

func (w *word) gives(c cue) bool { return w.cues&c != 0 }

func (p phrase) gives(c cue) bool {
	return p.some(func(w *word) bool { return w.gives(c) })
}
