"""How rules, preferences, corrections and decisions are worded in English."""

from memdeck.capture.cues import language, words

_DO = words(
    """add address answer ask assume avoid be branch build bump call capitali[sz]e check cite commit confirm
    convert create default deploy document end explain flag follow format give go include indent keep label
    leave let limit link list log make mark mention merge name note open pin prefer prefix push put quote read
    rebase refer reply respond return round run save say send set show sign skip sort spell squash start stick
    store suggest tag talk tell test treat update use validate verify wait warn wrap write"""
)
_DONT = r"(?:don'?t|do not)"
_ASKING = r"~(?:(?:please|pls|also|just|oh|ok|okay|btw|(?:can|could|would) you|make sure(?: to| you)?),? )*"
_THEN_DO = rf"{_ASKING}(?:{_DO}|{_DONT})"
_WE = r"(?:we|i)(?:'ve|'re|'m|'ll| have| are| am| will|ve)?"
_WE_ARE = r"we(?:'re| are|'ll| will|'ve| have)(?: not| now| officially)?"
_I = r"i(?: \w+ly| much| do| always| still| just)?"
_I_AM = r"i(?:'?m| am)"
_STATE = words(r"mind been seen heard had got thought knew saw did said forget the a an \w+[^e]ed \w+[^su]s")
_EVERY = r"(?:every|each|all|any)"
_CHANGING = words(
    "switch mov migrat dropp? ditch stay stick keep retir kill adopt abandon sunsett? shelv cancell? scrapp?"
)
_PRODUCE = words(
    """answers replies responses messages commits comments summaries explanations emails posts drafts titles
    headings headlines dates times prices amounts names functions tests prs docs notes recipes examples
    paragraphs sentences units migrations branches reports secrets changes releases meetings deploys errors
    dependencies imports timestamps citations sources links lists plans workouts reviews"""
)
_GAP = r"[^,.;]{1,50}"
_PLURAL = r"(?!(?:this|it|that|there|what|thanks|sorry|yes|does|was|has|looks|seems|sounds)\b)\w{2,}[^su\W]s"
_GENERIC = rf"(?:(?:all|new|any|our|my) )?(?:(?!(?:the|an?|these|those|some|two|both) )[\w-]+ )?{_PLURAL}"
_NO_CUSTOM = words(
    r"""are were have had need want can could should would will might may got get see saw know think did just
    seem also still found lost ran made went took \w*[^e]ed"""
)
_LAID_OUT = words(
    "go live belong stay get use start end take come require follow carry ship need should must always only"
)
_SOMEONE = words(
    """he she they docs? documentation readme article author guide book error linter someone people tutorial
    post manual colleague coworker friend boss teacher"""
)

_OUTRIGHT_RULES = rf"""
    from (?:now|here|today|this point) on(?:wards?| out)?|(?:going|moving) forward|henceforth
    ~(?:in|for) (?:the )?future|for future reference|{_EVERY} (?:future|later|subsequent)
    (?:this|now) and (?:in )?(?:the )?future|no exceptions|without exception|under no circumstances
    (?:house|hard|ground|standing|golden|general|new|team|my|our) (?:rule|policy|convention)s?(?:[:,]| is)
    (?:house|hard|ground|standing|golden|general|new|team|one) rules? (?:here|for|of|[-—])
    ~(?:rule(?: of thumb)?|convention|policy)(?: for [\w ]{{1,30}})?:|as a (?:general )?rule
    make (?:it|that|this) (?:a|the|your) (?:rule|habit|default)|standing (?:instruction|order|request)
    {_ASKING}(?:remember|keep in mind|bear in mind)(?: this)?(?::|,| that(?!.*\?)| i| we| my| our)
    how many times (?:do|have|must) i|i(?:'ve| have)? (?:already )?told you|i keep telling you
"""
_REPROACHES = r"""
    why (?:do|did|are|would) you (?:keep|always|still|[^?]{1,60} again)|(?:we've|we have) been over this
    (?:second|third|fourth|fifth|\d+th) time (?:now |today )?(?:you|i(?:'ve| have|'m| am))
"""
_RULES = rf"""
    {_ASKING}(?:always|never)(?:,? ever,?)? (?!{_STATE}\b)\w+
    (?<!\bi )(?<!\bit )(?<!they )(?:always|never) (?:{_DO}|do|touch|delete|edit|modify|change|guess)
    (?:should|must|shall|we|you to) (?:always|never|only ever)|(?:must|should) not ever|, (?:always|ever)\W*$
    {_DONT} (?:you )?ever|{_DONT} [^.]{{1,80}} (?:again|anymore|unless|without (?:\w+ing|my|a|an))
    {_ASKING}(?:whenever|every ?time|any ?time|each time) (?:you|we|i (?:ask|say|send|paste|give|share))
    ~(?:when|if|before|after) (?:you(?! start| find| can| need)|\w+ing|in doubt|unsure)\b.*{_THEN_DO}
    ~(?:when|if) i (?:ask|say|send|paste|give|share|write|mention)\b.*(?:, |i mean|it means|that means)\w*
    {_ASKING}{_DO} .*(?:before|after|on|for|with|of) (?:every|each|any)
    ~(?:answer|reply|respond|talk)(?: to me)? (?:in|when)|that'?s (?:how we|the rule|our)|in all (?:my|our)
    {_ASKING}{_DO} .*(?:whenever|by default|every time|at all times|everywhere|as standard)|~default to
    {_ASKING}(?:ask|check with|confirm with|warn|tell)(?: me)?(?: first)? before|~by default,? {_DO}
    ~{_EVERY} [^,.]{{1,50}} (?:must|should|needs?|ha(?:s|ve) to|gets?|go(?:es)? (?:in|through|to)|requires?)
    (?:is|are) (?:strictly )?(?:off[- ]limits|forbidden|banned|mandatory|non-negotiable|a no-go)
    you(?:'re| are) (?:not|never) (?:allowed )?to|~nothing (?:gets|goes|ships) .* (?:without|until|unless)
    we (?:{_DONT}|only|no longer) (?!know|have|need|want|see|get|care)\w+
    ~(?:in|for|on) (?:this|our|my) (?:repo|project|codebase|team|blog|house)\w*,? (?:we|i|use|all|no|the)
    ~no [\w -]{{1,30}} (?:in|on|after|before) (?:\w+ ){{0,3}}(?:{_PRODUCE}|\w+days|weekends|ever|please)
    ~no [\w -]{{1,30}} (?:without|anywhere|in (?:this|our|my|any\w*))
"""
_WEAK_RULES = rf"""
    {_ASKING}{_DONT} (?!worry|know|think|see|get|bother|understand|care|have|mind|remember|forget)\w+
    {_ASKING}(?:avoid|only use|no more)|next time|must(?: not|n'?t)? (?!have|be (?:a|the|some|\w+y\b))\w+
    {_PRODUCE} (?:should|go|live|belong|stay|are always|need|only|have to)
    {_ASKING}{_DO} (?:all |your |my )?(?:\w+ )?{_PRODUCE} (?:in|as|with|under|without)
    {_ASKING}{_DO} .* (?:in|to|for) (?:every|all)|~one \w+ per
    ~(?:never|max|at most|no more than) \w+
    ~{_GENERIC} (?:(?:in|for|to|on|from|over|under) (?:[\w/.-]+ ){{1,3}})?{_LAID_OUT}(?! \w+ing| an? \d)
    ~{_GENERIC} (?:are|is) (?:always|never|only|to be|written|named|kept|stored|done|[\w-]+-only)
    ~we (?!{_NO_CUSTOM}\b)[a-z]+ \w+|(?:nobody|no one|only \w+) (?:ever )?(?:should|may|can|\w+(?:es|its|ys))
    {_ASKING}(?:{_DO}|do) {_GENERIC} (?:in|as|with|under|without|by|before)(?! the)
    {_ASKING}(?:use|prefer|write|say|pick|choose) {_GAP}(?:,? (?:not|never)| instead of| rather than| over)
    {_ASKING}{_DO} .{{1,80}} (?:when(?:ever)? (?:you|i|\w+ing)|unless|only (?:if|when|after)|no matter)
    {_ASKING}be (?:\w+ )?(?:blunt|direct|brief|concise|honest|terse|frank|strict|critical)
    ~(?:for|in|on|with) {_GENERIC},? (?:always |only )?(?:{_DO}|i|we|no)
    ~anything {_GAP} (?:{_LAID_OUT}s?|goes)
    in (?:this|our) (?:repo|project|codebase|team|house|company|family)
    around here|across the board|in general
    (?:not|never) (?:allowed|permitted|acceptable|negotiable)|(?:is|are) (?:required|sacred|read-only|frozen)
    (?:hard|upper|strict) (?:limit|cap|ceiling)|source of truth|(?:is|as) (?:the|our|my) (?:default|standard)
    ~no (?!idea|worries|problem|luck|need|rush|change|thanks|errors?|output|way)\w+(?:s|ing)(?:,| in| on| for)
    (?:got|been|get) (?:burned|burnt|bitten)|(?:you|we) (?:should|may) (?:only|not)|shouldn'?t ever|hands off
    ~(?:if|when|whenever|once) (?:an?|any\w*|something|there'?s|i|we) [^,]{{1,80}},? {_DO}
    ~an? {_GAP} (?:only|never|always|isn'?t \w+ until)|counts? as (?:done|finished|ready)
"""
_DECISIONS = rf"""
    {_WE} (?:\w+ )?(?:decided|agreed|settled on|opted|chose|chosen|picked|ruled out|standardi[sz]\w+|voted)
    ~(?:decided|settled on|agreed (?:with|on|to|that)|going with|sticking (?:with|to)|went with|landed on)
    (?:decision|verdict)(?: made| is|'s made|:| -| —)|final (?:call|answer|decision|choice)
    (?:it|that)(?:'s| is|s) (?:decided|settled|final|official)|made up my mind|made (?:the|a|my) call
    ~(?:settled|decided|final|approved|agreed)(?::| -| —)|signed off|green-?lit|lock(?:ed|ing)? (?:\w+ )?in
    (?:{_WE}|let'?s|~gonna)(?: just| going to| gonna)? (?:go(?:ing)?|went|stick(?:ing)?|stay(?:ing)?) with
    {_WE_ARE} {_CHANGING}(?:e|ed|ing)?|{_I_AM} (?:switching|dropping|ditching|staying|quitting|giving up)
    in the end,? (?:we|i)|ended up (?:choos|go|pick)ing|{_WE} landed on|pull\w* the plug|off the table
    \w+ (?:it is|won|is out|are out|is the winner|stays)(?=[.,!;]|$)|(?:going to|will) be (?:called|named)
    we(?:'re| are) not (?:doing|going to|gonna|\w+ing)|we won'?t (?!know|see|have|need)\w+|^final\W*$
"""
_WEAK_DECISIONS = rf"""
    we(?:'ll| will|'re going to| are going to) (?!see|need|have|talk|get|come|look|discuss|find|know)\w+
    let'?s (?:use|keep|drop|switch|stay|stick|standardi[sz]e|settle)|the plan is|\w+ wins|for good
    (?:thought|talked) (?:it|about it) (?:over|through)|slept on it|{_I_AM} (?:taking|going for)
    ~(?:ok |so )?(?:go with|switching to|moving to|dropping|keeping|staying (?:on|in|with)|chose|picked)
    (?:signed|accepted|booked) (?:the|a|an|their) (?:contract|lease|offer|deal)
    (?:we|i) (?:chose|committed to)
    {_WE_ARE} (?:\w+ing|going to) .{{1,60}}(?:instead|from|starting|after all)|~(?:from|starting|as of) next
    (?:end of|no more|not up for) (?:discussion|debate)|(?:case|question|matter) closed|not revisiting
    (?:is|are|was|got) (?:approved|cancell?ed|scrapped|shelved|confirmed|postponed|a go|staying|happening)
    after (?:\w+ ){{0,3}}(?:comparing|trying|weighing|thought|debate|discussion|back and forth)|that settles
    {_I_AM} (?:going to|gonna) (?:keep|stay|stick|sell|quit|switch|drop|use)|\w+ (?:stays|remains) \w+
    done (?:debating|deciding|discussing|arguing)|in favou?r of|on balance
"""
_PREFERENCES = rf"""
    (?:{_I}|we|i'd|i would)(?: much| really)? prefer|my preference|i(?:'d| would)(?: much| always)? rather
    {_I} (?:hate|dislike|detest|loathe|can'?t stand|cannot stand)(?! (?:to|this|that|mondays)\b)
    (?:not a|a big|a huge|no) fan of|pet peeve|drives? me (?:nuts|crazy|mad|up the wall)
    (?:annoy|irritate|bug|distract|suit)s? me|not my (?:thing|style)|(?:how|the way) i like
    (?:{_I}|i {_DONT}) (?:like|love|enjoy)(?: it)? (?:when|my|to|having|being|things)
    works? (?:best|better|well) for me|easier (?:for me|to read)|for me,? please|i always want
    i (?:work|learn|think|read|focus|write) (?:best|better)|(?:is|are) what i (?:want|like|prefer)
    (?:call|address) me(?! (?:back|when|at|if|later))|i go by|my pronouns
    {_I_AM} (?:a )?(?:vegan|vegetarian|allergic|colou?r-?blind|dyslexic|left-handed|lactose|gluten)
    {_I_AM} an? (?:(?:morning|night|visual|early) \w+|\w+ (?:person|guy|girl))|i {_DONT} (?:eat|drink|use)
    i (?:can'?t|don'?t) (?:think|read|work|do) (?:in|with|well)|{_I} (?:appreciate|value) (?!it|th|you)\w+
    keep (?:your |the |all |my )?{_PRODUCE} \w+|i (?:want|like|need) (?:\w+ ){{0,2}}{_PRODUCE} (?:to|in|with)
    (?:~give me|i(?:'ll| will|'d) take) [^.]{{1,40}} over|any day
"""
_WEAK_PREFERENCES = rf"""
    (?:{_I}|i {_DONT}) (?:like|love)(?! (?:it|this|that|the|how|what|where|you)\b)|~prefer|my favou?rite
    i (?:usually|normally|generally|tend to|always|never) (?!{_STATE}\b)\w+|{_I_AM} more of an?
    i find .{{1,50}} (?:easier|harder|clearer|hard|annoying|distracting|more \w+)|~personally
    i {_DONT} (?:want|need|care for) (?:any |you to |the )?\w+(?:s|ing)|{_I_AM} (?:happier|not into)
    (?:useless|noise|confusing|unreadable|important|matters?) (?:to|for) me
    (?:worth|better|best|easier|nicer|clearer|enough|nothing|too \w+) (?:[\w-]+ ){{0,4}}(?:to|for) me
    my (?:go-to|default|usual|preferred|style|taste|ideal|choice|pick)
    (?:makes?|gives?) me (?:\w+ous|a headache)
    (?:puts?|throws?|turns?) me (?:off|to sleep)|(?:bores?|loses?|tires?|stress(?:es)?|helps|bothers?) me
    gets? on my nerves|grates?|my eyes glaze|(?:sick|tired|fond|a fan) of|partial to|keen on|a sucker for
    {_I} (?:avoid|favou?r|skim|stick to|lean towards?|care (?:more )?about|struggle with|do (?:better|best))
    i (?:only|mostly|rarely) (?!{_STATE}\b)\w+|i (?:can'?t|cannot|won'?t) (?:eat|drink|bear|digest|abide)
    {_I_AM} (?:\w+ )?(?:happiest|comfortable|productive|sharpest|picky|averse)|i {_DONT} (?:do|enjoy|trust)
    ~(?:love|hate|loathe) (?!it|th|to)\w+|{_GENERIC} (?:beats?|>) \w+|given (?:the|a) choice|spare me
"""
_CORRECTIONS = rf"""
    {_ASKING}(?:stop|quit) (?!\w*thing)\w+ing|you (?:keep \w+ing|always \w+)|for the (?:last|\w+th|third) time
    ^(?:no|nope|nah|wrong|actually|again|correction|not quite|incorrect)\b.*(?:\b(?:we|our|my|{_I_AM})|, not)
    ^(?:no|nope|wrong|actually|again),? i (?:don'?t|use|live|work|have|only)|^wrong \w+(?: again)?[,.:;] .+
    (?:got|have) (?:it|that|them|this) (?:backwards?|wrong|mixed up|the wrong way)|other way a?round
    you(?:'re| are)? (?:mix|confus)\w+|{_I_AM} not (?:an?|in|on) [^,]{{1,30}}, i(?:'m|'ve)?|~correction:
    for the record|fyi,? (?:we|i|our|my)|(?:that'?s|is) (?:outdated|out of date|no longer true)
"""
_WEAK_CORRECTIONS = rf"""
    (?:is|are|it'?s|use|uses|spelled|called|runs?|lives?) [^,]{{1,50}}(?:,| -| —) (?:not|never) \w+
    (?:isn'?t|is not|it'?s not|aren'?t) [^,]{{1,40}}[,;] (?:it'?s|they'?re)|no longer \w+
    we (?:use|call|write|deploy|keep|moved|switched|stopped|dropped|migrated)|we(?:'re| are) on
    (?:{_I_AM}|we're|we are|our|my) [^,]{{1,50}}(?:rather than|, not)|(?:we|i) {_DONT} (?:have|own) an?
    (?:hasn't|haven't) (?:been|used|had)\b.* (?:years|months|since)|(?:isn't|aren't|don't) .* anymore
    (?:was|were|got|been) (?:renamed|retired|replaced|decommissioned)
    (?:old|former|previous) (?:name|address|one|way)|(?:is|are) (?:deprecated|obsolete|long gone)|ages ago
    you(?:'ve| have)? (?:\w+ )?(?:assum\w+|called|misspel\w+|misread|mistook)
    there(?:'s| is) no \w+, (?:it|we)
    (?:my|our) {_GAP} (?:is|are) .{{1,50}}(?:btw|by the way|actually|though)|(?:is|are|it'?s) actually
    ~not [^,]{{1,30}}, (?:it'?s|we|i'?m|they)
    (?:we|i) (?:left|quit|stopped|moved|switched) .{{1,50}} (?:ago|last)
    ^(?:no|nope|nah|wrong)[,.] {_GAP} (?:is|are|means|lives|runs)|(?:doesn'?t|don'?t) .{{1,40}} any ?more
    you [^.]{{1,60}} again|~again,|(?:like|as) i (?:said|told you)|\w+ means {_GAP}, not
"""
_CANCELLING = rf"""
    for now|for today|this time|this once|for the moment|for (?:just )?this (?:one|task|run|pr|message|draft)
    just (?:for|here)|right now|temporar\w+|yet|never ?mind|undecided|not sure|no idea|wonder\w*|maybe|perhaps
    some ?day|idk|torn between|(?:prefer|rather) .{{1,60}} first, then
    (?:haven'?t|not|never) (?:\w+ )?(?:decided|agreed|settled)|what if|suppose|imagine|hypothetically|pretend
    {_SOMEONE} (?:\w+ )?(?:says?|said|claims?|thinks?|recommends?|suggests?|insists?)|according to
    (?<!'m )used to(?!.*\bnow\b)|^(?:translate|proofread|rephrase|grep|search|find)
    (?:write|draft) (?:me )?an? [\w ]{{1,30}} (?:about|where|titled|called)
    ^(?:why|what(?! i )|how|which|who|should (?:i|we)|do (?:you|we|i)|did|does|is (?:it|there)|are (?:you|we))
"""
_POINTING = r"""
    this(?! (?:repo|project|codebase|team|house|company|family|blog|book|year))|these|line \d+
    ^here|^now|(?:for|by) now|today|tonight|tomorrow
    (?:that|the (?:first|second|third|last|other)) (?:one|file|line|part|paragraph|version|option)|the rest
    anything else|anything\W*$|just (?:tell|show|explain|give|list)|i meant
"""
_LEAD_INS = r"""
    ^(?:remember (?:this|that)|decided|settled|decision made|final decision|new rule)[.!]*$
    ^(?:(?:no|nope|wrong|that'?s (?:wrong|not right|incorrect)|not quite)[,.! ]*)+$
    ^(?:(?:a few|some|my|our|new|house|ground) )*(?:rules?|conventions|preferences)(?: [\w ]{1,30})?:$
"""

ENGLISH = language(
    outright_rules=_OUTRIGHT_RULES,
    reproaches=_REPROACHES,
    decisions=_DECISIONS,
    rules=_RULES,
    preferences=_PREFERENCES,
    corrections=_CORRECTIONS,
    weak_decisions=_WEAK_DECISIONS,
    weak_preferences=_WEAK_PREFERENCES,
    weak_corrections=_WEAK_CORRECTIONS,
    weak_rules=_WEAK_RULES,
    cancelling=_CANCELLING,
    pointing=_POINTING,
    lead_ins=_LEAD_INS,
)
