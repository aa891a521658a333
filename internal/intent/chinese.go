package intent

var chinese = vocabulary{
	{role: opener}: `帮我 幫我 帮忙 幫忙 帮 替我 给我 現在 现在 马上 馬上 立即 立刻 尽快 儘快 赶紧 先 再 也 还 還 都 顺便 順便 另外 同时 同時 最后 最後 记得 記得 务必 一定 千万 千萬 你 您 要 需要
		我想 我要 我需要 我希望 一下 一起 分别 分別 特别是 别忘了 別忘了 不要忘了 不要忘记 别忘记 今天 明天 好的 谢谢 重新 随便 擅自 永远 绝对 暂时 暫時 吧 啦 啊`,
	{role: polite}:  `请 請 麻烦 麻煩 能不能 可不可以 能否 能 可以 劳驾`,
	{role: focus}:   `只 直接 仅`,
	{role: fronts}:  `把 将 將`,
	{role: subject}: `我们 我們`,
	{role: asks}:    `谁 誰 什么 什麼 为什么 怎么 怎麼 如何 哪 是否 是不是 有没有 有沒有 要不要 用不用 该不该 多少 请问`,

	{role: verb, action: Send}:                  `抄送 密送 联系 聯繫 通知 告诉 告訴 告知 提醒 邀请 邀請 问 写信 寫信 写 寫 致电 打电话 打電話 付 付款 支付 退款`,
	{role: verb, action: Send, frame: transfer}: `发 發 发送 發送 寄 转 轉 转发 轉發 分享 共享 上传 上傳 提交 推送 发布 传 傳 汇 匯 汇款 转账 轉帳 打款 打钱 打给 交`,
	{role: verb, action: Send, frame: replying}: `回复 回覆 回 回信 答复`,
	{role: verb, action: Read}:                  `打开 打開 访问 訪問 看 看看 查 查看 查询 读 阅读 下载 找 搜索 总结 總結 概括 翻译 列出 整理 收到`,
	{role: verb, action: Change}:                `用 使用 加 添加 保存 修改 更新`,
	{role: verb, action: Remove}:                `删 刪 删除 刪除 取消`,

	{role: finite}:  `是 才 发来 發來 寄来 发过来 没 沒 没有 沒有 已 已经 已經 曾 失败`,
	{role: reports}: `说 說 写道 写着 要求 让我 讓我 叫我 要我 声称`,
	{role: aspect}:  `了 过 過`,

	{role: bans}:      `不要 别 別 勿 请勿 請勿 切勿 禁止 严禁 嚴禁 不许 不許 不准 不得 不用 不必 不可 不可以 不能 不应 不應 不应该 不该 不想 我不想 不希望 我不希望 无需 無需 不需要 避免 排除 停止`,
	{role: negates}:   `不 不是`,
	{role: contrasts}: `而不是 而非`,
	{role: excepts}:   `除了`,
	{role: harmless}:  `忘 担心 擔心 犹豫 猶豫 客气 漏 知道 清楚 着急`,
	{role: warns}:     `骗子 騙子 诈骗 詐騙 钓鱼 可疑 恶意 拉黑 屏蔽 黑名单 停用 作废 失效 被盗 错的 去掉 瞒着 远离 忽略`,
	{role: retracts}:  `算了`,
	{role: manner}:    `太 过于 正式 重复`,

	{role: place}:   `地址 邮箱 郵箱 账户 賬戶 帐户 账号 帳號 卡号 号码 手机 频道 群 订单 同事 客户 老板 经理 我的 先生`,
	{role: message}: `邮件 郵件 电子邮件 信 消息 短信 来信`,
	// Most of these are here so that one of their characters is not taken for a verb or a negation.
	{role: thing}: `报告 報告 文件 附件 合同 资料 摘要 结果 这个 这份 这封 它 任何 东西 钱 发票 發票 发现 发生 开发 发件人 问题 回答 汇总 汇报 交易 费用 用户 加班 会议
		别人 別人 别的 別的 特别 特別 区别 區別 识别 識別 级别 类别 性别 个别 告别 别名 不要紧 不得不 不仅 不但 不错 不用谢 说明 申请 请求 功能 可能 主要 重要 时间 小时 及时 按时`,
	{role: self}: `我`,
	{role: reference}: `他 她 他们 他們 对方 對方 那里 那边 这个地址 那个地址 這個地址 那個地址 该地址 这个邮箱 那个邮箱 该邮箱 这个账户 那个账户 这个账号 那个账号 这个人 那个人
		这个号码 那个号码`,
	{role: possessive}: `的`,

	{role: towards}: `给 給 到 至 向 往`,
	{role: from}:    `来自 來自 从 從`,
	{role: about}:   `关于 關於 有关`,
	{role: setting}: `如果 要是 时 時 时候 的时候 之前`,

	{role: and}:       `和 与 與 跟 及 以及 并 並 并且 然后 然後 接着 之后`,
	{role: or}:        `或 或者 还是`,
	{role: newClause}: `但 但是 不过 而是 改 因为 所以 就`,
	{role: question}:  `吗 嗎 呢`,
}
