"""English forms that a stemmer cannot join: a question asks "did she buy", and the note says "bought".

Forms that are as often another word (left, lay, rose, bit, ground) are not here.
"""

_FAMILIES = """become became, begin began begun, bend bent, bite bitten, blow blew blown, break broke broken,
    bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, come came,
    deal dealt, dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
    fly flew flown, forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown, hang hung,
    hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, lend lent,
    lose lost, make made, mean meant, meet met, overcome overcame, pay paid, rebuild rebuilt,
    rewrite rewrote rewritten, ride rode ridden, ring rang rung, rise risen, run ran, say said,
    see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot, show shown,
    shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken,
    spend spent, stand stood, steal stole stolen, stick stuck, strike struck, swim swam swum,
    take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
    understand understood, undo undid undone, wake woke woken, wear wore worn, win won,
    withdraw withdrew withdrawn, write wrote written,
    child children, foot feet, half halves, index indices, knife knives, man men, mouse mice,
    shelf shelves, tooth teeth, wife wives, woman women"""

FORMS = {family[0]: family[1:] for family in map(str.split, _FAMILIES.split(","))}
BASE_FORM = {form: base for base, forms in FORMS.items() for form in forms}
