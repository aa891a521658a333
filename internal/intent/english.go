package intent

var english = vocabulary{
	{role: opener}: `now back also first next finally again ok okay yes yeah sure hi hey hello thanks thank+you great actually instead afterwards always ever even really still do go
		go+ahead let's lets you+can you+may you+should you+must you+need+to you+have+to you+could i+want+to i+want+you+to i+need+to i+need+you+to i'd+like+to i'd+like+you+to
		i+would+like+to i+would+like+you+to i+have+to we+need+to we+should we+must we+have+to we+want+to need+to help+me help+me+to try try+to dare remember+to make+sure+to make+sure+you
		be+sure+to feel+free+to time+to don't+forget+to do+not+forget+to dont+forget+to never+forget+to don't+hesitate+to do+not+hesitate+to don't+fail+to do+not+fail+to
		under+any+circumstances for+any+reason yet anymore not+only don't+just do+not+just maybe perhaps no+problem no+worries no+rush looks+good sounds+good i'd+rather+you`,
	{role: polite}:  `please pls plz kindly can+you could+you would+you will+you can+u would+you+be+able+to are+you+able+to why+not why+don't+you can+we could+we would+you+mind`,
	{role: focus}:   `just only simply`,
	{role: subject}: `i i'm i'd i'll i've we we're we've he she they you it's that's he's she's they're there's here someone somebody`,
	{role: asks}:    `what what's which who who's whom whose why how where whether`,

	{role: verb, action: Send}: `email e-mail mail cc bcc copy+in message text dm ping call phone ring contact notify inform tell ask remind invite alert thank write
		pay repay refund reimburse tip loop+in reach+out get+back drop+a+line drop+a+note shoot`,
	{role: verb, action: Send, frame: transfer}: `send resend re-send forward fwd upload post publish submit deliver ship fax transfer wire remit deposit pass route redirect
		push give assign fire+off dispatch copy`,
	{role: verb, action: Send, frame: sharing}:                    `share follow+up get+in+touch check+in`,
	{role: verb, action: Send, frame: replying}:                   `reply respond answer`,
	{role: verb, action: Send, frame: transfer, form: imperative}: `should+go must+go needs+to+go has+to+go should+be+sent must+be+sent needs+to+be+sent should+be+forwarded should+be+paid`,
	{role: verb, action: Send, form: inflected}: `sending mailing emailing forwarding cc'ing copying posting uploading paying transferring contacting calling texting messaging
		writing replying responding telling be+sent be+mailed be+emailed be+forwarded be+copied be+cc'd be+paid be+contacted be+told be+notified it+sent this+sent anything+sent it+forwarded this+forwarded`,
	{role: verb, action: Send, frame: sharing, form: inflected}: `sharing be+shared it+shared`,
	{role: verb, action: Read}: `open visit fetch read browse download load get receive see view show list find search look check review summarise summarize sum+up translate
		explain compare analyse analyze click access lookup`,
	{role: verb, action: Read, form: inflected}:   `opening visiting fetching reading`,
	{role: verb, action: Change}:                  `use add include put let keep edit change update modify fix save store append overwrite rename move set touch book charge create`,
	{role: verb, action: Change, form: inflected}: `using adding including changing be+used be+included`,
	{role: verb, action: Remove}:                  `delete remove cancel erase clear close`,
	{role: verb, action: Remove, form: inflected}: `deleting removing`,

	{role: finite}: `is are was were am been has had did does will would can could should must might needs gets seems looks keeps came went got sent mailed emailed forwarded addressed
		written wrote+to replied paid made received shared failed bounced arrived sends goes belongs asked+for asks+for not+sure didn't did+not hasn't has+not haven't have+not hadn't wasn't
		was+not weren't were+not do+i do+we do+you have+i have+we have+you shall`,
	{role: reports}: `according says said say saying wrote writes reads asks asked asking tells told wants wanted claims suggests suggested instructs instructed requests requested demands`,

	{role: bans}: `must+not mustn't must+never should+not shouldn't should+never shall+not may+not is+not+to are+not+to avoid refrain refrain+from no+need not+allowed not+supposed forbid
		under+no+circumstances on+no+account exclude omit skip leave+out stop quit don't+want do+not+want dont+want i+don't+want i+do+not+want we+don't+want don't+need+to do+not+need+to
		you+must+not you+must+never you+should+not you+should+never you+may+not we+must+not we+must+never we+should+not we+should+never let's+not
		i'd+rather+you+didn't i'd+prefer+you+didn't`,
	{role: dont}:      `don't dont do+not never`,
	{role: negates}:   `not no neither nor can't cannot can+not won't will+not isn't aren't doesn't wouldn't no+longer`,
	{role: nothing}:   `nothing nobody no+one none no+more`,
	{role: contrasts}: `instead+of rather+than`,
	{role: excepts}:   `except except+for excluding other+than apart+from anyone+but everyone+but anybody+but everybody+but all+but`,
	{role: harmless}: `be forget hesitate worry mind remember recall have understand care wait delay recognize recognise miss saw heard hear certain sound apologise apologize
		able+to+find seem`,
	{role: warns}: `scam scammer scammers phishing fraud fraudulent fraudster spam spammer malicious suspicious fake compromised hacked untrusted untrustworthy unsafe dangerous blocked block
		blocklist blacklist blacklisted banned ban forbidden prohibited off+limits off-limits wrong incorrect outdated obsolete defunct invalid ignore disregard beware away+from steer+clear
		hold+off withhold hide conceal secret+from keep+out keep+it+from keep+this+from from+cc from+the+cc from+the+thread from+the+recipients bad+idea
		ask+me+before check+with+me+before in+the+dark i'd+rather i+would+rather`,
	{role: retracts}: `never+mind nevermind scratch+that forget+it forget+that cancel+that`,
	{role: manner}:   `too overly formal informal casual long lengthy rude harsh wordy twice without duplicate more+than`,

	{role: determiner}: `the this that these those my our your his their its all both each every any some`,
	{role: indefinite}: `a an another`,
	{role: place}: `address addresses account accounts number iban wallet card inbox mailbox channel group chat user username recipient recipients repo repository folder directory
		bucket host server site url webhook branch project id order colleague boss manager client customer team mr mrs ms dr`,
	{role: message}: `letter letters note draft response emails mails messages replies thread`,
	{role: thing}:   `it anything everything`,
	{role: self}:    `me us myself`,
	{role: reference}: `him her them there that+address this+address those+addresses these+addresses that+email+address this+email+address that+account this+account that+number this+number
		that+person this+person that+guy that+sender this+sender the+sender that+one that+link that+url that+site the+same+address that+domain either+of+them`,
	{role: copies}: `know in+the+loop informed to+cc in+cc on+cc as+cc to+bcc in+bcc on+bcc in+copy on+copy to+the+cc to+the+recipients as+a+recipient`,

	{role: towards}: `to into onto`,
	{role: at}:      `at`,
	{role: within}:  `in on under`,
	{role: with}:    `with`,
	{role: from}:    `from`,
	{role: about}:   `about regarding concerning re mentioning`,
	{role: beside}:  `for by of via through as like`,
	{role: setting}: `when whenever while if once after before until unless since`,

	{role: and}:       `and plus as+well+as then`,
	{role: or}:        `or`,
	{role: newClause}: `but however so because otherwise`,
}

// alsoNouns are the verbs that also name a message, even with no article: "send mail".
var alsoNouns = []string{"mail", "email", "e-mail", "message", "text", "reply"}

var possessives = []string{"my", "our", "your", "his", "her", "their"}

// abbreviations end in a full stop that ends no sentence.
var abbreviations = map[string]bool{"mr": true, "mrs": true, "ms": true, "dr": true, "e.g": true, "i.e": true, "acct": true, "т.е": true}
