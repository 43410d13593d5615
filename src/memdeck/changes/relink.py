"""Link repair: resolve each link before a plan's moves and after, and rewrite those that would differ."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path

from memdeck.catalog.catalog import Catalog
from memdeck.catalog.link_rewriter import LinkRewriter, escaped
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.links import Link, Style, is_canvas, link_name
from memdeck.notes.resolve import LinkMatch
from memdeck.vault.paths import is_note
from memdeck.vault.text import UnreadableError, read_text
from memdeck.wording import count


class Relinker:
    """Made once the plan holds all of its moves and new files. `coming` are files it will add later."""

    def __init__(self, plan: Plan, catalog: Catalog, coming: Iterable[Path] = ()) -> None:
        self._plan = plan
        self._catalog = catalog.whole  # links in hidden notes are repaired too
        self._moves = {str(old): str(new) for old, new in plan.moves.items()}
        self._folder_moves = {str(old): str(new) for old, new in plan.folder_moves.items()}
        self._created = [str(step.target) for step in plan.steps if step.source is None]
        self._created += [str(path) for path in coming if not plan.exists(path)]
        self._new_paths = {*self._moves.values(), *map(str, plan.folders_to_make)}
        after = catalog.resolver.after(self._moves, self._created, self._will_exist)
        self._rewriter = LinkRewriter(plan.vault, catalog.resolver, after, self.moved)

    def repair_vault(self) -> None:
        """Features call `NoteFormat.repair_references`, which also updates card ids."""
        repaired = sum(map(self._repair_file, self._affected_files()))
        if repaired:
            self._plan.report.append(f"Repaired links in {count(repaired, 'file')}")

    def repair_newer(self, is_newer: Callable[[Path], bool]) -> None:
        """For an undo, which restores exact bytes: repairs only other files, changed after the change."""
        touched = {str(path) for step in self._plan.steps for path in step.paths}
        for path in self._affected_files():
            if path not in touched and self._will_break(path):
                label = self._plan.vault.label(path)
                if is_newer(Path(path)):
                    if self._repair_file(path) and self._plan.vault.exists(path):
                        self._plan.report.append(f"Repaired links in {label}, which is newer")
                elif self._plan.vault.exists(path):
                    self._plan.notices.append(
                        f"{label} links to a file that this undo moves; check that link."
                    )

    def rewritten(self, text: str, old_source: str, new_source: str, *, mixed: bool = False) -> str:
        """Rewrites a text from `old_source` so that its links have the same targets from `new_source`."""
        return self._rewriter.rewritten(text, old_source, new_source, mixed=mixed)

    def link_to(self, target: Path, source: Path) -> str:
        """A new link, for use in `source` once the plan is applied."""
        for style, way, form in (
            (Style.WIKI, LinkMatch.BY_NAME, "[[{}]]"),
            (Style.MARKDOWN, LinkMatch.RELATIVE, "[note]({})"),
        ):
            link = Link(style, "" if style is Style.WIKI else target.name, 0, 0)
            if spelling := self._rewriter.spelling(link, way, str(source), str(target)):
                return form.format(escaped(link, "", spelling))
        raise self._rewriter.unlinkable(str(source), str(target))

    def moved(self, path: str) -> str:
        for old, new in self._folder_moves.items():
            if path not in self._moves and (path + os.sep).startswith(old + os.sep):
                return new + path[len(old) :]
        return self._moves.get(path, path)

    @cached_property
    def _touched_names(self) -> set[str]:
        touched = [*self._moves, *self._new_paths, *self._created, *map(str, self._plan.folders_to_prune)]
        return set(map(link_name, touched))

    def _affected_files(self) -> list[str]:
        return sorted(
            {
                *self._catalog.mentioning(self._touched_names),
                *filter(is_note, self._moves),
                *filter(is_canvas, self._catalog.listing.attachments),
                *filter(os.path.lexists, [str(self._plan.vault.memory_index)]),
            }
        )

    def _repair_file(self, source: str) -> bool:
        path = Path(self.moved(source))
        # A note that stays may list thousands of others. The index may also hide a name in a variable.
        stays = str(path) == source and not self._folder_moves and path != self._plan.vault.memory_index
        repair = partial(self._rewriter.rewritten, names=self._touched_names if stays else None)
        try:
            on_disk = read_text(source)
            repaired = repair(on_disk, source, str(path))
            if repaired == on_disk:
                return False
            planned = self._plan.read(path)
        except UnreadableError as error:
            label = self._plan.vault.label(source)
            self._plan.notices.append(f"{label} {error.cause}; its links are as they were.")
            return False
        if planned != on_disk:
            repaired = repair(planned, source, str(path))
        self._plan.write(path, repaired, keeps_time=True)
        return True

    def _will_break(self, source: str) -> bool:
        try:
            text = read_text(source)
            return self.rewritten(text, source, source) != text
        except MemdeckError as error:
            return not isinstance(error, UnreadableError)

    def _will_exist(self, path: str) -> bool:
        return path in self._new_paths or (self.moved(path) == path and os.path.exists(path))
