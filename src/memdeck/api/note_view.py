"""A note prepared for reading: its blocks, the notes that it embeds, and those that cite it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING

from memdeck import clock
from memdeck.activities.read import read_activities
from memdeck.catalog.catalog import Entry
from memdeck.catalog.link_targets import Destination
from memdeck.errors import MemdeckError
from memdeck.notes.blocks import (
    MOST_CHARACTERS,
    Block,
    BlockKind,
    Frame,
    Source,
    is_org_plumbing,
    read_blocks,
    source_blocks,
)
from memdeck.notes.inline import Ref, RefKind, Run, plain_text, runs_of
from memdeck.notes.links import Style
from memdeck.notes.note import Note, parse_note, read_note
from memdeck.notes.words import composed
from memdeck.review.other_files import file_preview
from memdeck.review.visible_text import visible_text
from memdeck.search.passages import Finder, Snippet
from memdeck.search.query import parse_query
from memdeck.search.topics import as_topics
from memdeck.secrets.scan import redact
from memdeck.vault.paths import is_note, is_org
from memdeck.vault.use_log import Use, UseLog
from memdeck.vault.vault import Vault
from memdeck.wording import count, shorten

if TYPE_CHECKING:
    from memdeck.api.snapshot import VaultSnapshot
    from memdeck.search.meaning.neighbours import Neighbour

_DEEPEST_EMBED = 3
_MOST_EMBEDS = 100
_MOST_EMBEDDED_BLOCKS = 20_000
_LONGEST_PASSAGE = 160
_HEADING_KEYS = {"title", "date", "tags", "context"}
_BULLET = (Frame("item", "•"),)
_EMBED = Frame("embed")
_MADE_HERE = Source()


@dataclass(eq=False)
class NoteView:
    """Also shows a folder, an activity or any Markdown text, none of which has a `note`."""

    title: str
    blocks: list[Block]
    snapshot: "VaultSnapshot | None" = None
    subject: Path | str | None = None
    note: Note | None = None
    """A file that cannot be read gives a note with a `problem`."""
    tags: Sequence[str] = ()
    backlinks_at: int | None = None
    backlinks: int = 0
    related_at: int | None = None
    related: int | None = None
    """How many related notes are listed. None until they have been looked for."""
    use: Use = field(default_factory=Use)

    @classmethod
    def of_text(cls, title: str, markdown: str) -> "NoteView":
        return cls(title, read_blocks("", markdown))

    @classmethod
    def alone(cls, vault: Vault, subject: Path | str) -> "NoteView":
        """Before the vault has been read, and so without embeds or links that lead anywhere."""
        if isinstance(subject, str):
            return cls(subject, [], subject=subject)
        note = visible_note(vault, subject)
        return cls(note.title, _body(note), None, subject, note, note.tags)

    @classmethod
    def load(
        cls, snapshot: "VaultSnapshot", subject: Path | str, *, properties: bool = True, source: bool = False
    ) -> "NoteView":
        """A path, or an activity's name. Without `properties`, only a note with nothing else shows them."""
        if isinstance(subject, str):
            return cls(subject, _activity(snapshot, subject), snapshot, subject)
        snapshot.link_targets.prepare(subject)
        if subject.is_dir():
            listed = [_listed(entry) for entry in snapshot.overview.catalog.entries(folder=subject)]
            return cls(subject.name, listed or [_line(Run("This folder holds no note."))], snapshot, subject)
        if not is_note(subject):
            return cls._of_file(snapshot, subject)
        note = visible_note(snapshot.vault, subject)
        tags = _tags(snapshot, note)
        if source:
            return cls(note.title, source_blocks(str(subject), note.text), snapshot, subject, note, tags)
        blocks = list(_Embedder(snapshot).expand(_body(note), ((subject, ""),)))
        if properties or (not blocks and note.header.values.keys() - _HEADING_KEYS):
            header = _properties(note)
            blocks = header + [_blank()] * bool(header and blocks) + blocks
        return cls(note.title, blocks, snapshot, subject, note, tags)

    @classmethod
    def _of_file(cls, snapshot: "VaultSnapshot", path: Path) -> "NoteView":
        """A file that is not a note: its kind and size, and any text as it is written."""
        vault = snapshot.vault
        if vault.hides(path):
            raise MemdeckError("There is no such file.")
        about, text = file_preview(str(path))
        blocks = source_blocks(str(path), visible_text(vault, path, text)) if text.strip() else []
        return cls(
            redact(path.name), [_line(Run(f"{about}. Not a note.")), _blank(), *blocks], snapshot, path
        )

    def with_backlinks(self, sentences: int) -> "NoteView":
        """Adds the activities that list the note and the notes that cite it, the first with a sentence."""
        snapshot, path = self.snapshot, self.subject
        if not (snapshot and self.note and isinstance(path, Path)):
            return self
        targets, added = snapshot.link_targets, []
        citing = targets.citing(path)
        for number, entry in enumerate(citing):
            note = visible_note(snapshot.vault, Path(entry.path)) if number < sentences else None
            line, sentence = targets.citation([*_body(note), *_properties(note)], path) if note else (0, [])
            added.append(_listed(entry, "←", line, snapshot.vault.place(path, self.note.claimed_by).context))
            added += [_line(*sentence, frames=(Frame("item", "←"),), opens=0)] if sentence else []
        listed_by = (snapshot.activities_of.get(str(each), ()) for each in (path, *path.parents))
        added += map(_activity_line, dict.fromkeys(name for names in listed_by for name in names))
        if not added:
            return self
        blocks = [
            *self.blocks,
            *_section(count(len(citing), "backlink") if citing else "Listed under"),
            *added,
        ]
        return replace(self, blocks=blocks, backlinks_at=len(self.blocks) + 2, backlinks=len(citing))

    def with_related(self, neighbours: Sequence["Neighbour"]) -> "NoteView":
        """Adds the notes that are near in meaning, each with a passage. Backlinks are not repeated."""
        snapshot, path, added, listed = self.snapshot, self.subject, [], 0
        if neighbours and snapshot and self.note and isinstance(path, Path):
            citing = {entry.path for entry in snapshot.link_targets.citing(path)}
            context = snapshot.vault.place(path, self.note.claimed_by).context
            for row, _, passage, line in neighbours:
                if row.path not in citing and (entry := snapshot.overview.catalog.entry(row.path)):
                    quoted = Run(shorten(passage, _LONGEST_PASSAGE), ("muted",))
                    added.append(_listed(entry, "≈", line, context))
                    added += [_line(quoted, frames=(Frame("item", "≈"),), opens=0)] if passage else []
                    listed += 1
        if not listed:
            return replace(self, related=0)
        blocks = [*self.blocks, *_section("Related by meaning"), *added]
        return replace(self, blocks=blocks, related_at=len(self.blocks) + 2, related=listed)

    def with_use(self) -> "NoteView":
        """Adds how often the note was used. That the person has it open now is no news."""
        if not (self.snapshot and self.note):
            return self
        use = UseLog(self.snapshot.vault).of(self.note.path)
        return self if use in (self.use, Use(opened=1, last=clock.today())) else replace(self, use=use)

    def destination(self, ref: Ref) -> Destination | None:
        return self.snapshot.link_targets.destination(ref) if self.snapshot else None

    def can_show(self, subject: Path | str) -> bool:
        """False for an attachment, and for a file that is not the vault's."""
        if isinstance(subject, str) or subject.is_dir():
            return True
        return bool(self.snapshot and self.snapshot.overview.catalog.entry(subject))

    def block_named(self, fragment: str) -> int | None:
        """Where a link's heading, block id, footnote or Org search leads."""
        own = [(at, block) for at, block in enumerate(self.blocks) if _EMBED not in block.frames]
        if (found := _named([block for _, block in own], fragment)) is not None:
            return own[found][0]
        return 0 if self.note and _names_the_note(self.note, fragment) else None

    def block_at(self, line: int, word: str = "") -> int:
        """The block with this line of the note. Of a line that was cut up, the part that has the word."""
        own = [(block.line, at) for at, block in enumerate(self.blocks) if 0 < block.line <= line]
        nearest = max(own, default=(0, 0))[0]
        parts = [at for number, at in own if number == nearest] or [0]
        return next((at for at in parts if word and word in self.blocks[at].text), parts[0])

    def block_of(self, match: Snippet) -> int:
        return self.block_at(match.line, match.text[slice(*match.highlights[0])] if match.highlights else "")

    def outline(self) -> list[int]:
        return [at for at, b in enumerate(self.blocks) if b.kind is BlockKind.HEADING and not b.frames]


def visible_note(vault: Vault, path: Path) -> Note:
    if vault.hides(path):
        raise MemdeckError("There is no such note.")
    note = read_note(path)
    visible = visible_text(vault, path, note.text)
    return note if visible == note.text else parse_note(path, visible)


def query_spans(query: str) -> Callable[[str], list[tuple[int, int]]]:
    """Gives the spans of a search's words in any text."""
    return Finder(parse_query(query, typing=True).terms).spans


def _tags(snapshot: "VaultSnapshot", note: Note) -> Sequence[str]:
    """The snapshot has them, and finding them in a long note takes half as long as reading its blocks."""
    listed = (each for group in snapshot.notes.values() for each in group if each.entry.path == note.path)
    return next((each.tags for each in listed), ())


def _body(note: Note) -> list[Block]:
    return _blocks_below_title(note.path, note.text, note.header.body_start, note.title)


@lru_cache(maxsize=16)
def _blocks_below_title(path: str, text: str, body_start: int, title: str) -> list[Block]:
    """Cached, as a note is previewed just before it is opened, and the same long lists cite many notes."""
    blocks = read_blocks(path, composed(text), len(composed(text[:body_start])))
    first = blocks[0] if blocks else None
    is_title = first and first.kind is BlockKind.HEADING and first.text == title and not is_org(path)
    return list(dropwhile(lambda block: block.kind is BlockKind.BLANK, blocks[1:])) if is_title else blocks


def _properties(note: Note) -> list[Block]:
    header, source = note.header, Source(note.path)
    if header.problem:
        return source_blocks(note.path, note.text[: header.body_start])
    in_the_body = {"title", *(entry.key.lower() for entry in header.properties)}
    shown = {
        key: _spelled(value)
        for key, value in header.values.items()
        if key not in in_the_body and not (is_org(note.path) and is_org_plumbing(key))
    }
    if shown.get("date") == str(note.written):  # it stands above every note
        del shown["date"]
    longest = max(map(len, shown), default=0)
    return [
        Block(BlockKind.PROPERTY, value[at : at + MOST_CHARACTERS], source, 1, label=key, level=longest)
        for key, value in shown.items()
        for at in range(0, len(value) or 1, MOST_CHARACTERS)
    ]


def _spelled(value: object) -> str:
    match value:
        case [[str(name)]]:  # how YAML reads a wikilink without quotes
            return f"[[{name}]]"
        case list():
            return ", ".join(map(_spelled, value))
        case dict():
            return "; ".join(f"{key}: {_spelled(each)}" for key, each in value.items())
    return "" if value is None else str(value).strip()


def _comparable(heading: str) -> str:
    """Obsidian drops a heading's punctuation from a link, and GitHub its spaces too."""
    return re.sub(r"[\W_]+", "", composed(heading).casefold()) or heading.strip()


def _names_the_note(note: Note, fragment: str) -> bool:
    own_id = f"id:{note.header.text('id')}".lower()
    return fragment.lower() == own_id or _comparable(fragment) == _comparable(note.title)


def _named(blocks: list[Block], fragment: str) -> int | None:
    anchors = {fragment, fragment.lower(), f"<<{fragment.lower()}"}
    if named := [at for at, block in enumerate(blocks) if block.anchors and anchors & {*block.anchors}]:
        return named[0]
    headings = [(at, block) for at, block in enumerate(blocks) if block.kind is BlockKind.HEADING]

    def first(name: str, after: int) -> int | None:
        wanted, later = _comparable(name), [(at, block) for at, block in headings if at > after]
        found = next((at for at, block in later if _comparable(block.text) == wanted), None)
        shown = (at for at, block in later if _comparable(_without_tags(block)) == wanted)
        return next(shown, None) if found is None else found

    found = first(fragment, -1)
    if found is None and "#" in fragment:  # a heading below another
        for part in filter(None, fragment.split("#")):
            found = first(part, -1 if found is None else found)
    return found


def _without_tags(heading: Block) -> str:
    return plain_text([run for run in runs_of(heading) if "tag" not in run.styles])


def _part(blocks: list[Block], fragment: str) -> list[Block]:
    """A heading's section, or a named block with whatever is nested in it."""
    if (start := _named(blocks, fragment)) is None:
        return []
    first, end = blocks[start], start + 1
    for block in blocks[end:]:
        if first.kind is BlockKind.HEADING:
            goes_on = block.kind is not BlockKind.HEADING or block.level > first.level
        else:
            goes_on = fragment.lower() in block.anchors or len(block.frames) > len(first.frames) > 0
        if not goes_on:
            break
        end += 1
    return blocks[start : end - (blocks[end - 1].kind is BlockKind.BLANK)]


class _Embedder:
    def __init__(self, snapshot: "VaultSnapshot") -> None:
        self._snapshot = snapshot
        self._embeds = self._blocks = 0

    def expand(self, blocks: list[Block], around: tuple[tuple[Path, str], ...]) -> Iterator[Block]:
        """`around` has the notes, each with its part, that these blocks are inside of."""
        for block in blocks:
            if block.kind is BlockKind.EMBED and not re.search(r"(?i)\.(png|jpe?g|gif|svg)\b", block.text):
                yield from self._embedded(block, around)
            else:
                yield block

    def _embedded(self, block: Block, around: tuple[tuple[Path, str], ...]) -> Iterator[Block]:
        ref = next((run.link for run in runs_of(block) if run.link), None)
        to = self._snapshot.link_targets.destination(ref) if ref else None
        if not (to and isinstance(path := to.subject, Path) and self._snapshot.overview.catalog.entry(path)):
            is_missing = ref and ref.kind is RefKind.FILE and not to
            yield _with_remark(block, "not found") if is_missing else block
            return
        if (path, to.fragment) in around:
            yield _with_remark(block, "embedded in itself")
        elif len(around) > _DEEPEST_EMBED:
            yield _with_remark(block, "nested too deep to show here")
        elif self._embeds >= _MOST_EMBEDS or self._blocks >= _MOST_EMBEDDED_BLOCKS:
            yield _with_remark(block, "too many embeds to show here")
        else:
            self._embeds += 1
            note = visible_note(self._snapshot.vault, path)
            is_whole = not to.fragment or _names_the_note(note, to.fragment)
            inner = (to.fragment and _part(_body(note), to.fragment)) or (_body(note) if is_whole else [])
            self._blocks += len(inner)
            frames = (*block.frames, _EMBED)
            name = [Run(" › ".join(filter(None, (note.title, to.fragment))), link=ref)]
            head = replace(block, frames=frames, opens=block.opens + 1, runs=name)
            yield head if inner else _with_remark(head, "no text" if is_whole else "no such heading or block")
            for each in self.expand(inner, (*around, (path, to.fragment))):
                yield replace(each, frames=frames + each.frames, line=block.line, anchors=())


def _with_remark(block: Block, remark: str) -> Block:
    return replace(block, runs=[*runs_of(block), Run(f" ({remark})", ("muted",))])


def _blank() -> Block:
    return Block(BlockKind.BLANK, "", _MADE_HERE)


def _section(title: str) -> list[Block]:
    """Opens a list below the note's own text."""
    heading = Block(BlockKind.HEADING, title, _MADE_HERE, level=1, runs=[Run(title)])
    return [_blank(), Block(BlockKind.RULE, "", _MADE_HERE), heading]


def _line(*runs: Run, frames: tuple[Frame, ...] = (), opens: int = 1) -> Block:
    return Block(BlockKind.TEXT, plain_text([*runs]), _MADE_HERE, 0, frames, opens, runs=[*runs])


def _link_to(path: Path | str, line: int = 0) -> Ref:
    return Ref(RefKind.FILE, "", source=str(path), style=Style.MARKDOWN, line=line)


def _listed(entry: Entry, marker: str = "•", line: int = 0, context: str = "") -> Block:
    elsewhere = Run(f"  {entry.context}" if context not in ("", entry.context) else "", ("muted",))
    return _line(
        Run(entry.title, link=_link_to(entry.path, line)), elsewhere, frames=(Frame("item", marker),)
    )


def _activity_line(name: str) -> Block:
    return _line(Run(name, link=Ref(RefKind.ACTIVITY, name)), frames=(Frame("item", "◆"),))


def _activity(snapshot: "VaultSnapshot", name: str) -> list[Block]:
    vault, listing = snapshot.vault, snapshot.overview.catalog.listing
    index = read_activities(vault, listing)
    named = [activity for activity in index.activities if activity.name == name]
    if not named:
        return [_line(Run("No activity has this name."))]
    topic = as_topics(vault, index, named[:1], listing.notes)[0]
    return [
        _line(Run("Keywords: ", ("bold",)), Run(", ".join(topic.keywords))),
        _blank(),
        *(_line(Run(vault.label(path), link=_link_to(path)), frames=_BULLET) for path in topic.paths),
        *map(_activity_line, topic.related),
        *(_line(Run(str(row)), frames=_BULLET) for row in topic.cross_links),
    ]
