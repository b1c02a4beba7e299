"""Word lists for English and Chinese. A change here changes the index: raise `SCHEMA` in search/schema.py."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Grammar words, neither indexed nor searched.
STOP = _words("""
    a about above after again against all also am an and any anybody anyone anything are aren as at be because been
    before being below between both but by can cannot could couldn did didn do does doesn doing don down during each
    either else ever few for from further had hadn has hasn have haven having he her here hers herself him himself his
    how i if in into is isn it its itself just may me might more most must my myself no nor not of off on once only
    onto or other our ours ourselves out over please same shall she should shouldn so some somebody someone something
    such than that the their theirs them themselves then there these they this those through to too under until up
    upon us very via vs was wasn we were weren what whatever when where whether which while who whom whose why will
    with within would wouldn yet you your yours yourself yourselves
""")

# Words that frame a question more than they name its subject. They count for little.
WEAK = _words("""
    able actually allow already always anymore apply approach ask avoid best better big call care cause change choose
    come correct currently deal decide describe detail differ difference exactly exist explain find fix follow get
    give go going good handle happen help hold idea info information instead issue keep kind know let like likely live
    long look lot make manage many matter mean mention much need never new newly now often ok okay one overview own
    people pick place point possible prevent problem procedure process proper properly put quick really reason
    recommend remind right run say see seem set show sit someone sort start stay step still summarise summarize
    summary suppose sure take talk tell thing think time today try type understand use used usually walk want way
    without work wrong
""")

# Irregular forms and common short forms, which a stemmer cannot join to their base word.
SAME_WORD = dict(
    pair.split(">")
    for pair in """
    ate>eat became>become began>begin begun>begin bought>buy broke>break broken>break brought>bring built>build
    came>come caught>catch children>child chose>choose chosen>choose drank>drink drawn>draw drew>draw driven>drive
    drove>drive fell>fall felt>feel flew>fly forgot>forget forgotten>forget found>find froze>freeze frozen>freeze
    gave>give given>give goes>go gone>go got>get grew>grow grown>grow heard>hear held>hold hidden>hide hung>hang
    indices>index kept>keep knew>know known>know led>lead lost>lose made>make meant>mean men>man met>meet paid>pay
    ran>run said>say sang>sing saw>see seen>see sent>send shown>show slept>sleep sold>sell spent>spend spoke>speak
    stood>stand stuck>stick taken>take taught>teach thought>think threw>throw thrown>throw told>tell took>take
    went>go women>woman won>win wore>wear written>write wrote>write
    app>application apps>application auth>authentication cert>certificate certs>certificate config>configuration
    configs>configuration db>database dbs>database dir>directory docs>documentation env>environment
    envs>environment favourite>favorite colour>color behaviour>behavior k8s>kubernetes postgresql>postgres
    prod>production repo>repository repos>repository
    """.split()
)

# Words near enough in meaning that one in a note goes some way to answer another in a question.
SYNONYMS = """
    remove delete drop rid erase purge, server instance machine host box, create add generate, store save persist,
    error failure fail crash break, start launch boot, stop halt shutdown, change modify update edit alter,
    deploy release ship rollout, restore recover, undo revert rollback, check verify validate, slow latency lag,
    duplicate twice double, big large huge size, small tiny little, buy purchase, directory folder, structure layout,
    limit maximum max cap, private secret sensitive confidential, replace swap substitute, combine merge,
    require mandatory, own owner responsible, log logging, pitfall trap gotcha caveat mistake risk 风险 陷阱,
    decision decide tradeoff, maxim rule convention principle, pipeline procedure workflow runbook checklist,
    prefer like favorite enjoy love, live reside relocate move, job career employer occupation, child kid,
    goal aim plan, photo picture, mother mom, father dad, trip travel journey, film movie, 删除 移除 去掉 删掉,
    恢复 还原 回滚 找回, 丢失 丢掉 清掉, 错误 报错 失败 故障, 运行 执行, 部署 发布 上线, 喜欢 偏好 喜好, 修改 更改 变更,
    保存 存储 存放, 创建 新建, 重复 两次
"""

# Chinese is searched as pairs of characters. These are cut from a question first, longest first, so that no pair
# is made of a question word and its neighbour.
CHINESE_STOP = (
    "为什么 怎么样 怎么办 是不是 会不会 能不能 要不要 有没有 可不可以 够不够 是什么 的时候 什么样 "
    "多长时间 为何 为啥 什么 怎么 怎样 如何 哪里 哪儿 哪些 哪个 哪种 "
    "多少 多久 是否 能否 可以 应该 需要 请问 我们 你们 他们 这个 "
    "那个 这些 那些 一个 一下 之后 之前 以后 时候 还是 或者 以及 还能 如果 因为 所以 已经 到底 没有 "
    "的 了 吗 呢 吧 啊 是 在 我 你 谁 该 把 被 和 与 都 也 就 还 又 很 里 啥 哪"
).split()
# A pair that holds one of these is seldom a word.
CHINESE_LIGHT = "上下中用要会能有到从向对为让给只不没个这那着过得地再才去来做跑放"
CHINESE_WEAK = _words(
    "处理 使用 问题 方法 方式 办法 进行 情况 原因 原来 现在 目前 注意 步骤 支持 东西 发生 出现"
)
