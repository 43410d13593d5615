"""Rewriting a text's links, each in its own style, so that they still work after files have moved."""

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from memdeck.errors import MemdeckError
from memdeck.notes.links import WIKI_TARGET, Link, Style, definitions, find_links, link_name
from memdeck.notes.resolve import LinkMatch, Resolver, Target
from memdeck.vault.paths import MARKDOWN_SUFFIXES
from memdeck.vault.text import BOM, line_end
from memdeck.vault.vault import Vault
from memdeck.wording import with_tilde

_REFERENCE = re.compile(r"(?<!\[)\[([^\[\]]++)\](?!\(|\[[^\]])")
_REST_OF_PLAIN_LINK = re.compile(r"(?:::\S*[^\s.,;)])?")
_EXACT = (LinkMatch.ABSOLUTE, LinkMatch.RELATIVE, LinkMatch.FROM_ROOT)
_BREAKS_URL = re.compile(r"""[\0-\x1f\x7f\s%#?()<>\[\]\\"'`|&:]""")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class LinkRewriter:
    vault: Vault
    before: Resolver
    after: Resolver
    moved: Callable[[str], str]

    def rewritten(
        self,
        text: str,
        old_source: str,
        new_source: str,
        *,
        mixed: bool = False,
        names: set[str] | None = None,
    ) -> str:
        """Rewrites a text from `old_source` so that its links have the same targets from `new_source`.

        `mixed` is for a draft that holds both Markdown and Org. With `names`, links to other names are left.
        """
        edits: list[_Edit] = []
        labels: dict[str, str] = {}
        respelled: dict[tuple[Style, str], str | None] = {}
        for link in self._links(old_source, text, mixed=mixed):
            if (edits and link.start < edits[-1].end) or (names and link_name(link.target) not in names):
                continue
            if (link.style, link.target) not in respelled:
                respelled[link.style, link.target] = self._new_target(link, old_source, new_source)
            if (spelling := respelled[link.style, link.target]) is None:
                continue
            start, end = link.start, link.end
            target = escaped(link, text[start:end], spelling)
            if link.wrapper == " " and re.search(r"[\s()<>\[\]]", target):  # only brackets can hold these
                search = _REST_OF_PLAIN_LINK.match(text, end)
                start, end = start - len("file:"), search.end() if search else end
                target = f"[[file:{target}{text[link.end : end]}]]"
            elif link.style is Style.WIKI:
                before, after = text[text.rfind("[[", 0, start) + 2 : start], text[end : text.find("]]", end)]
                labels[_label_key(before + text[start:end] + after)] = before + target + after
            edits.append(_Edit(start, end, target))
        return _edited(text, sorted([*edits, *_relabelled(text, labels, edits)]))

    def _new_target(self, link: Link, old_source: str, new_source: str) -> str | None:
        """None for a link that can stay as it is."""
        was = self.before.resolve(old_source, link)
        if was is None:
            return None
        wanted = self.moved(was.path)
        if _still_works(link, was, self.after.resolve(new_source, link), wanted):
            return None
        spelling = self.spelling(link, was.way, new_source, wanted)
        if spelling is None:
            raise self.unlinkable(new_source, wanted)
        return spelling

    def spelling(self, link: Link, way: LinkMatch, source: str, wanted: str) -> str | None:
        for spelling in spellings(link, way, source, wanted, str(self.vault.root)):
            now = self.after.resolve(source, link._replace(target=spelling))
            if now and now.path == wanted and now.way.is_sure and not now.respelled:
                return spelling
        return None

    def unlinkable(self, source: str, target: str) -> MemdeckError:
        return MemdeckError(
            f"A link in {self.vault.label(source)} could not be made to lead to {self.vault.label(target)}.",
            "Choose a name without # | [ or ].",
        )

    def _links(self, source: str, text: str, *, mixed: bool) -> list[Link]:
        links = [
            link for name in ((".org", ".md") if mixed else (source,)) for link in find_links(name, text)
        ]
        if source == str(self.vault.memory_index):
            from memdeck.activities.parse import parse_activities

            listed = [link for activity in parse_activities(text).activities for link in activity.files]
            links += [link for link in listed if link.style is Style.LISTED]
        return sorted(links, key=lambda link: link.start)


def _edited(text: str, edits: list[_Edit], start: int = 0, end: int | None = None) -> str:
    pieces, done = [], start
    for edit in edits:
        if edit.start >= done:
            pieces += [text[done : edit.start], edit.text]
            done = edit.end
    return "".join(pieces) + text[done:end]


def _label_key(label: str) -> str:
    return " ".join(label.split()).casefold()


def _relabelled(text: str, labels: dict[str, str], edits: list[_Edit]) -> Iterator[_Edit]:
    """Foam defines `[old]: old.md` so that any Markdown reader follows `[[old]]`. The label goes with it.

    If `[text][old]` needs the old label too, the new one gets a line of its own.
    """
    found = definitions(text) if labels else []
    defined = Counter(_label_key(definition["label"]) for definition in found)
    used = Counter(map(_label_key, _REFERENCE.findall(text) if found else ()))
    for definition in found:
        old = _label_key(definition["label"])
        new = labels.get(old, "")
        if not new or _label_key(new) in defined or re.search(r"[\[\]]", new):
            continue
        label, (start, end) = _Edit(*definition.span("label"), new), definition.span()
        if used[old] <= defined[old]:
            yield label
        else:
            inside = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]
            end = start + len(text[start:end].rstrip())
            copy = _edited(text, sorted([label, *inside]), start, end).removeprefix(BOM)
            yield _Edit(end, end, line_end(text) + copy)


def _still_works(link: Link, was: Target, now: Target | None, wanted: str) -> bool:
    if now is None or now.path != wanted:
        return False
    # Only Obsidian would still find an exact path by its ending, or in another case; other readers would not.
    was_exact = link.style is not Style.WIKI and was.way in _EXACT
    if was_exact and now.respelled and not was.respelled:
        return False
    return now.way is was.way or (now.way.is_sure and not was_exact)


def spellings(link: Link, way: LinkMatch, source: str, target: str, root: str) -> Iterator[str]:
    """Ways to write a link from `source` to `target`, the most like the old link first."""
    bare, suffix = os.path.splitext(target)
    if suffix in MARKDOWN_SUFFIXES and not link.target.lower().endswith(MARKDOWN_SUFFIXES):
        yield from _spellings(link, way, source, bare, root)
    yield from _spellings(link, way, source, target, root)


def _spellings(link: Link, way: LinkMatch, source: str, target: str, root: str) -> Iterator[str]:
    old = link.target.replace("\\", "/")
    relative = os.path.relpath(target, os.path.dirname(source))
    dotted = relative if relative.startswith(("./", "../")) else f"./{relative}"
    forms = []
    if way is LinkMatch.ABSOLUTE:
        variable = re.match(r"\$\{?\w+\}?", old)
        if variable and target.startswith(base := os.path.expandvars(variable[0]).rstrip("/") + "/"):
            forms.append(f"{variable[0]}/{target.removeprefix(base)}")
        forms.append(with_tilde(target) if old.startswith("~") else target)
    elif old.startswith(("./", "../")) and way is LinkMatch.RELATIVE:
        forms.append(dotted)
    elif way is LinkMatch.RELATIVE and link.style not in (Style.WIKI, Style.CANVAS):
        forms.append(relative)
    else:
        if "/" not in old and link.style in (Style.WIKI, Style.MARKDOWN):
            forms.append(os.path.basename(target))
        if target.startswith(root + os.sep):
            forms.append(("/" if old.startswith("/") else "") + os.path.relpath(target, root))
    for form in (*forms, dotted):
        if link.style is not Style.WIKI or WIKI_TARGET.fullmatch(form):
            yield form + ("/" if old.endswith("/") else "")


def escaped(link: Link, written: str, target: str) -> str:
    """`written` is the old target as it stood in the file."""
    if link.style in (Style.MARKDOWN, Style.HTML):
        if re.search(r"%[C-F][0-9A-F]", written, re.I):
            return quote(target)
        kept = " " if link.wrapper == "<" else ""
        return _BREAKS_URL.sub(lambda found: quote(found[0], safe=kept), target)
    if link.style is Style.ORG:
        return re.sub(r"[\[\]]", r"\\\g<0>", target)
    if link.wrapper == "'":
        return target.replace("'", "''")
    return re.sub(r'["\\]', r"\\\g<0>", target) if link.wrapper == '"' else target
