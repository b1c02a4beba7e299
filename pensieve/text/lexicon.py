"""Word lists. A change to STOP_WORDS or SAME_WORD changes the index: raise `SCHEMA` in search/schema.py."""

# Articles, pronouns, prepositions, auxiliaries and question words: neither indexed nor searched.
STOP_WORDS = {
    "english": """
        a about above after again against all also am an and any anybody anyone anything are
        aren as at be because been before being below between both but by can cannot cant
        could couldn did didn do does doesn doesnt doing don dont down during each eg either
        else etc ever few for from further had hadn has hasn have haven having he her here
        hers herself him himself his how i ie if im in into is isn isnt it its itself just
        may me might more most must my myself no nor not of off on once only onto or other
        our ours ourselves out over please same shall she should shouldn so some somebody
        someone something such than that the their theirs them themselves then there these
        they this those through to too under until up upon us very via vs was wasn we were
        weren what whatever whats when where whether which while who whom whose why will
        with within wont would wouldn yet you your yours yourself yourselves
    """,
    "danish": """
        af at de den der det du efter eller en er et for fra har hvad hvem hvilke hvilken
        hvor hvordan hvorfor hvornår i ikke jeg kan man med men og om på sig skal som til
        var ved vi vil
    """,
    "dutch": """
        aan als bij dan dat de deze die dit door een en er heeft het hoe ik in is je kan met
        moet naar niet of om ook op te uit van voor waar waarom wanneer wat we welke wie wij
        worden wordt zijn
    """,
    "finnish": """
        ei että ja jos joka kanssa kuin kuinka kuka kun me mikä milloin miksi minä missä
        miten mitä mutta myös ne oli olla on ovat se tai tämä voi
    """,
    "french": """
        à au aux avec c ce ces cette combien comment d dans de des du elle en est et il ils
        j je l la le les leur mais n ne nous on ou où par pas peut pour pourquoi qu quand
        que quel quelle quelles quels qui quoi s sa se ses son sont sur un une vous y
    """,
    "german": """
        als am an auf aus bei bis das dass dem den der des die ein eine einem einen einer
        eines er es für hat haben ich im in ist kann man mit muss nach nicht oder sich sie
        sind über um und vom von vor wann war warum was welche welcher welches wenn wer
        werden wie wir wird wo wurde zu zum zur
    """,
    "indonesian": """
        ada adalah akan apa apakah atau bagaimana berapa bisa dalam dan dari dengan di ini
        itu kami kapan ke kita mana mengapa oleh pada saya siapa tidak untuk yang
    """,
    "italian": """
        a al alla che chi ci come con cosa da dal dei del della delle di dove e è gli ha i
        il in l la le lo ma nel nella non o per perché quale quali quando quanto si sono su
        un una uno
    """,
    "norwegian": """
        av at de den det du eller en er et etter for fra har hva hvem hvilke hvilken hvor
        hvordan hvorfor i ikke jeg kan man med men når og om på seg skal som til var ved vi
        vil å
    """,
    "polish": """
        a aby ale co czy dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto
        która które który lub na nie o od oraz po przez są się to w z za że
    """,
    "portuguese": """
        a ao as com como da das de do dos e é em eu foi mas na não nas no nos o onde os ou
        para pela pelo por porque quais qual quando quanto que quem são se seu sua um uma
    """,
    "spanish": """
        a al como cómo con cuál cuáles cuando cuándo cuánto cuántos de del donde dónde el en
        es está fue la las lo los no o para pero por que qué quién se son su sus un una y
    """,
    "swedish": """
        att av de den det du eller en ett för från har hur i inte jag kan man med men när
        och om på ska som till vad var varför vem vi vilka vilken är
    """,
    "turkish": """
        ama bir bu da de değil gibi hangi için ile kaç kim mi mı mu mü nasıl ne neden nedir
        nerede olan olarak şu ve veya
    """,
    "arabic": """
        أن أي أين إلى التي الذي على عن في كان كم كيف لا لماذا ما ماذا متى مع من هذا هذه هل
        هو هي و
    """,
    "hindi": """
        और एक कब कर करता करते करने कहाँ कहां का कि कितना कितनी कितने किया किस किसका किसकी
        किसके किसने किसे की के कैसे को कौन क्या क्यों गई गया गए जाता जाती जाते जो तक था थी
        थे ने पर भी में यह या लिए वह सा सी से हम हुआ हुई हुए है हैं होता होती
    """,
    "russian": """
        а бы был была были было быть в во вы где да для до его ее её если есть же за зачем и
        из или их к как какая какие каким каких какого какое какой каком какую кем ко когда
        кого кому который которая которые кто куда ли мне можно мы на не но о об он она они
        от по почему при с сколько со то у чего чем чём что чтобы эта эти это этот я
    """,
}

# With a capital, these English stop words are more often names, and so are kept.
ALSO_NAMES = frozenset({"Don", "May", "Will"})

# Words that frame a question more than they name its subject. They count for little.
FRAMING = """
    able actually allow already always anymore approach ask best better care cause correct
    currently deal describe detail differ difference exactly exist explain find follow get give go
    going good handle happen help idea info information instead keep kind know let like look
    lot make many matter mean mention much need never now often ok okay one overview
    possible problem proper properly put really reason recommend right say see seem set show
    still summarise summarize summary suppose sure take tell thing think try understand use
    used usually want way without work wrong
"""
# After "how", these ask for an amount. The answer gives the amount, and seldom repeats the word.
MEASURES = "long big large small far fast old soon high"

# Irregular forms and common short forms, which a stemmer cannot join to their base word.
_PAST_TENSES = """
    ate>eat became>become began>begin bought>buy broke>break brought>bring
    built>build came>come caught>catch chose>choose drank>drink drew>draw drove>drive fell>fall
    felt>feel flew>fly forgot>forget found>find froze>freeze gave>give got>get grew>grow
    heard>hear held>hold hung>hang kept>keep knew>know led>lead lost>lose made>make meant>mean
    met>meet paid>pay ran>run said>say sang>sing saw>see sent>send slept>sleep sold>sell
    spent>spend spoke>speak stood>stand stuck>stick taught>teach thought>think threw>throw
    told>tell took>take went>go won>win wore>wear wrote>write
"""
_OTHER_FORMS = """
    begun>begin broken>break children>child chosen>choose drawn>draw driven>drive
    forgotten>forget frozen>freeze given>give goes>go gone>go grown>grow hidden>hide
    indices>index known>know men>man seen>see shown>show taken>take thrown>throw women>woman
    written>write app>application apps>application auth>authentication cert>certificate
    certs>certificate config>configuration configs>configuration db>database dbs>database
    dir>directory docs>documentation env>environment envs>environment k8s>kubernetes
    postgresql>postgres prod>production repo>repository repos>repository dev>development
    colour>color behaviour>behavior favourite>favorite
"""
IRREGULAR_PAST = dict(pair.split(">") for pair in _PAST_TENSES.split())
SAME_WORD = IRREGULAR_PAST | dict(pair.split(">") for pair in _OTHER_FORMS.split())

# Comma-separated groups of synonyms, which earn partial credit. They are not indexed.
SYNONYMS = """
    remove delete drop erase purge, create add generate, store save persist, error failure fail crash break,
    start launch boot, stop halt shutdown, change modify update edit alter, undo revert rollback, check verify validate,
    directory folder, limit maximum max cap, prefer like favorite enjoy love,
    喜欢 偏好 喜好, 删除 移除 去掉 删掉, 错误 报错 失败 故障, 运行 执行, 修改 更改 变更, 保存 存储 存放, 创建 新建
"""

# Chinese is searched as pairs of characters. These are cut from a question first, longest first,
# so that no pair is made of a question word and its neighbour.
CHINESE_STOP_WORDS = """
    可不可以 为什么 怎么样 怎么办 是不是 会不会 能不能 要不要 有没有 是什么 的时候 什么样
    为何 为啥 什么 怎么 怎样 如何 哪里 哪儿 哪些 哪个 哪种 多少 多久 是否 能否 可以
    应该 需要 请问 我们 你们 他们 这个 那个 这些 那些 一个 一下 之后 之前 以后 时候
    以前 曾经 还是 或者 以及 如果 因为 所以 已经 到底 没有 的 了 吗 呢 吧 啊 是 在 我 你
    谁 该 把 被 和 与 都 也 就 还 又 很 里 啥 哪
""".split()
CHINESE_FRAMING = "处理 使用 问题 方法 方式 办法 进行 情况 原因 现在 目前 东西 发生 出现 总结 介绍"
