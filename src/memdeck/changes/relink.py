"""Link repair: resolve each link before a plan's moves and after, and rewrite those that would differ."""

import os
import re
from pathlib import Path

from memdeck.changes.plan import Plan
from memdeck.changes.spelling import escaped, spellings
from memdeck.errors import MemdeckError
from memdeck.notes.activities import parse_activities
from memdeck.notes.catalog import Catalog
from memdeck.notes.links import Link, Style, find_links, is_canvas, link_name
from memdeck.notes.resolve import Resolver, Target, Way
from memdeck.vault.paths import is_note
from memdeck.vault.text import NOTE_LIMIT, UnreadableError, read_text
from memdeck.wording import count

_REST_OF_PLAIN_LINK = re.compile(r"(?:::\S*[^\s.,;)])?")


class Relinker:
    """Made once the plan holds all of its moves and new files."""

    def __init__(self, plan: Plan, catalog: Catalog) -> None:
        self._plan = plan
        self._catalog = catalog
        self._moves = {str(old): str(new) for old, new in plan.moves.items()}
        self._folder_moves = {str(old): str(new) for old, new in plan.folder_moves.items()}
        self._created = [str(step.target) for step in plan.steps if step.source is None]
        self._arrivals = {*self._moves.values(), *map(str, plan.folders_to_make)}
        files = [self._moves.get(path, path) for path in catalog.files]
        self._after = Resolver(plan.vault, [*files, *self._created], self._will_exist)

    def repair_vault(self) -> None:
        vault = self._plan.vault
        touched = [*self._moves, *self._arrivals, *self._created, *map(str, self._plan.folders_to_prune)]
        sources = {
            *self._catalog.mentioning(set(map(link_name, touched))),
            *filter(is_note, self._moves),
            *filter(is_canvas, self._catalog.listing.attachments),
            *filter(os.path.lexists, [str(vault.memory_index)]),
        }
        repaired = sum(map(self._repair_file, sorted(sources)))
        if repaired:
            self._plan.report.append(f"Repaired links in {count(repaired, 'file')}")

    def _repair_file(self, source: str) -> bool:
        path = Path(self.moved(source))
        try:
            text = read_text(source, NOTE_LIMIT)
            if self.rewritten(text, source, str(path)) == text:
                return False
            text = self._plan.read(path)
        except UnreadableError as error:
            self._plan.notices.append(
                f"{self._plan.vault.label(source)} {error.cause}; its links are as they were."
            )
            return False
        self._plan.write(path, self.rewritten(text, source, str(path)), keeps_time=True)
        return True

    def rewritten(self, text: str, old_source: str, new_source: str) -> str:
        """A text that stood at `old_source` before the plan, made to link the same from `new_source`."""
        links = find_links(old_source, text)
        if old_source == str(self._plan.vault.memory_index):
            listed = [link for activity in parse_activities(text).activities for link in activity.files]
            links = sorted([*links, *(x for x in listed if x.style is Style.LISTED)], key=lambda x: x.start)
        pieces, done = [], 0
        for link in links:
            was = self._catalog.resolver.resolve(old_source, link)
            if was is None or link.start < done:
                continue
            wanted = self.moved(was.path)
            if _still_holds(link, was, self._after.resolve(new_source, link), wanted):
                continue
            target = escaped(
                link, text[link.start : link.end], self._spell(link, was.way, new_source, wanted)
            )
            start, end = link.start, link.end
            if link.wrapper == " " and re.search(r"[\s()<>]", target):  # a plain Org link must get brackets
                search = _REST_OF_PLAIN_LINK.match(text, end)
                start, end = start - len("file:"), search.end() if search else end
                target = f"[[file:{target}{text[link.end : end]}]]"
            pieces += [text[done:start], target]
            done = end
        return "".join(pieces) + text[done:]

    def link_to(self, target: Path, source: Path) -> str:
        """A new link, to stand in `source` once the plan is applied."""
        for style, way, form in (
            (Style.WIKI, Way.BY_NAME, "[[{}]]"),
            (Style.MARKDOWN, Way.RELATIVE, "[note]({})"),
        ):
            link = Link(style, "" if style is Style.WIKI else target.name, 0, 0)
            if spelling := self._best_spelling(link, way, str(source), str(target)):
                return form.format(escaped(link, "", spelling))
        raise self._unlinkable(str(source), str(target))

    def moved(self, path: str) -> str:
        for old, new in self._folder_moves.items():
            if path not in self._moves and (path + os.sep).startswith(old + os.sep):
                return new + path[len(old) :]
        return self._moves.get(path, path)

    def _will_exist(self, path: str) -> bool:
        return path in self._arrivals or (self.moved(path) == path and os.path.exists(path))

    def _spell(self, link: Link, way: Way, source: str, wanted: str) -> str:
        if spelling := self._best_spelling(link, way, source, wanted):
            return spelling
        raise self._unlinkable(source, wanted)

    def _best_spelling(self, link: Link, way: Way, source: str, wanted: str) -> str | None:
        for spelling in spellings(link, way, source, wanted, str(self._plan.vault.root)):
            now = self._after.resolve(source, link._replace(target=spelling))
            if now and now.path == wanted and now.way is not Way.GUESSED:
                return spelling
        return None

    def _unlinkable(self, source: str, target: str) -> MemdeckError:
        label = self._plan.vault.label
        return MemdeckError(
            f"A link in {label(source)} could not be made to lead to {label(target)}.",
            "Choose a name without # | [ or ].",
        )


def _still_holds(link: Link, was: Target, now: Target | None, wanted: str) -> bool:
    if now is None or now.path != wanted:
        return False
    # Only Obsidian would still find an exact path by its ending; other readers would not.
    was_exact = link.style is not Style.WIKI and was.way in (Way.RELATIVE, Way.FROM_ROOT)
    return now.way is was.way or not (was_exact or now.way is Way.GUESSED)
