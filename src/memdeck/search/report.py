"""Results as text. Agents pay for every character, so the text has a budget."""

from collections.abc import Callable, Iterator

from memdeck.search.passages import SNIPPET_LENGTH, Snippet
from memdeck.search.results import Results
from memdeck.search.topics import Topic
from memdeck.vault.vault import Vault
from memdeck.wording import count, printable, shorten

Painter = Callable[[str, str], str]
"""Gets a piece of text and its role: heading, title, match or detail."""

CHARACTERS_PER_HIT = 395
_FEWEST_HITS_BUDGETED = 5
_TITLE_LENGTH = 80
# Snippet length, activities shown in full, and items in each of their lists.
_EVER_BRIEFER = ((SNIPPET_LENGTH + 2, 5, 8), (130, 3, 4), (100, 3, 3), (80, 2, 2), (60, 1, 1), (0, 0, 0))


def unpainted(text: str, role: str) -> str:
    return f"**{text}**" if role == "match" else text


def report(vault: Vault, results: Results, paint: Painter | None = None) -> str:
    """With `paint`, it is for a person's terminal, and nothing is cut."""
    if paint:
        return "\n".join(_lines(vault, results, paint, *_EVER_BRIEFER[0]))
    budget = CHARACTERS_PER_HIT * max(len(results.hits), _FEWEST_HITS_BUDGETED)
    for limits in _EVER_BRIEFER:
        text = "\n".join(_lines(vault, results, unpainted, *limits))
        if len(text) <= budget:
            break
    return text


def advice(results: Results, archive_hint: str) -> list[str]:
    """What to try when no note matches."""
    lines = []
    if results.in_archive:
        lines.append(f"{count(results.in_archive, 'archived note')} would match: {archive_hint}.")
    if results.spellings:
        lines.append(f"Similar words: {', '.join(results.spellings)}")
    if results.nearest_activities:
        lines.append(f"Nearest activities: {'; '.join(results.nearest_activities)}")
    return lines


def _lines(
    vault: Vault, results: Results, painter: Painter, length: int, topics: int, items: int
) -> Iterator[str]:
    def paint(text: str, role: str = "") -> str:
        return painter(printable(text), role)

    typed = shorten(results.query, 80)
    if results.corrected:
        yield paint(f"No match for “{typed}”; showing “{shorten(results.corrected, 80)}”.\n")
    for topic in results.activities[:topics]:
        yield paint(f"Activity: {topic.name}", "heading")
        yield from (paint(f"  {line}") for line in _topic_lines(vault, topic, items))
    if more := results.activities[topics:]:
        yield paint(shorten(f"Activities: {'; '.join(topic.name for topic in more)}", 160))
    if results.activities:
        yield ""
    for context, hits in results.by_context().items():
        yield paint(context, "heading")
        for hit in hits:
            title = paint(shorten(hit.title, _TITLE_LENGTH), "title")
            yield f"  {title} {paint(f'· {hit.tier.label} · {hit.date}', 'detail')}"
            yield "    " + paint(f"{vault.label(hit.path)}:{hit.snippet.line}", "detail")
            if hit.snippet.text and length:
                yield "    " + _highlighted(hit.snippet, length, paint)
    if not results.total:
        yield paint(f"No match for “{typed}”{' in the notes' if results.activities else ''}.")
        yield from map(paint, advice(results, "add --archive"))
    elif results.total > len(results.hits):
        yield paint(f"{len(results.hits)} of {count(results.total, 'note')}; -n shows more.", "detail")


def _topic_lines(vault: Vault, topic: Topic, most: int) -> Iterator[str]:
    yield from map(vault.label, topic.paths[:most])
    if len(topic.paths) > most:
        yield f"and {len(topic.paths) - most} more"
    if topic.related:
        yield f"Related: {'; '.join(topic.related)}"
    yield from map(str, topic.cross_links[:most])


def _highlighted(snippet: Snippet, length: int, paint: Callable[..., str]) -> str:
    first_end = snippet.highlights[0][1] if snippet.highlights else 0
    done = snippet.text.find(" ", first_end - length // 2, first_end) + 1 if first_end > length else 0
    end = done + length
    pieces = ["…"] if done else []
    for start, stop in snippet.highlights:
        if done <= start and stop < end:
            pieces += [paint(snippet.text[done:start]), paint(snippet.text[start:stop], "match")]
            done = stop
    return "".join(pieces) + paint(shorten(snippet.text[done:], end - done))
