"""People's text as Content, which is never read as markup."""

from collections.abc import Iterable
from datetime import date

from textual.content import Content

from memdeck import clock
from memdeck.wording import printable

MUTED = "$text-muted"
MATCH = "bold $accent"
KEY = "bold $primary"


def plain(text: object, style: str = "") -> Content:
    content = Content(printable(str(text)).expandtabs(4))
    return content.stylize(style) if style else content


def lit(text: str, spans: Iterable[tuple[int, int]], style: str = "") -> Content:
    content = plain(text, style)
    for start, end in spans:
        content = content.stylize(MATCH, start, end)
    return content


def lines(*parts: Content) -> Content:
    return Content("\n").join(parts)


def dotted(*parts: Content) -> Content:
    return plain(" · ", MUTED).join(part for part in parts if part)


def age(day: date) -> str:
    days = (clock.today() - day).days
    for unit, length, least in (("y", 365, 365), ("mo", 30, 60), ("w", 7, 14), ("d", 1, 1)):
        if abs(days) >= least:
            return f"{int(days / length)}{unit}"
    return "today"
