"""Adding to memory-index.md in the file's own style, without changing what is already there."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from memdeck.activities.listed_files import listed_paths
from memdeck.activities.parse import LIST_DEPTH, NOTHING, listed_keywords, parse_activities, strip_markup
from memdeck.activities.read import Activity, Field, name_key, read_activities
from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.hints import Action, Hint
from memdeck.notes.links import Style
from memdeck.notes.note import TITLE_LIMIT, read_note
from memdeck.notes.page import BOLD_DEPTH, BULLET, Page, bullet_like, with_plain_spaces
from memdeck.vault.paths import is_note
from memdeck.vault.text import CONFIG_LIMIT, check_fits, check_size, plain, with_lines_added
from memdeck.vault.vault import Vault
from memdeck.wording import one_line, shorten, with_tilde

_UNFIT_FOR_LINK = re.compile(r"[\[\]<>|#?%\\]")
_LISTED_CHARACTERS = 1000
_ENGLISH = {
    "keywords": "Keywords",
    "files": "Files",
    "related": "Related activities",
    "table": "## Cross-links\n\n| Activity A | Activity B | Link |\n|---|---|---|\n",
}
_RUSSIAN = {
    "keywords": "Keywords",
    "files": "Файлы",
    "related": "Связанные активности",
    "table": "## Кросс-ссылки между активностями\n\n| Активность A | Активность B | Связь |\n|---|---|---|\n",
}


def add_activity(
    vault: Vault,
    name: str,
    keywords: Sequence[str] = (),
    files: Sequence[Path] = (),
    related: Sequence[str] = (),
    reason: str = "",
) -> Plan:
    """Makes the activity or, if it exists, adds what it lacks."""
    plan = Plan(vault, reason=reason or "keep the index up", result=vault.memory_index)
    editor = _Editor(plan)
    name = strip_markup(one_line(name).lstrip("# ")).strip()
    if not name:
        raise MemdeckError("An activity needs a name.", "Give it a few words.")
    if len(name) > TITLE_LIMIT:
        raise MemdeckError(f"The name is over {TITLE_LIMIT} characters long.", "Give it a few words.")
    keywords = [word for given in keywords for word in listed_keywords(one_line(given))]
    is_new = not any(name_key(a.name) == name_key(name) for a in editor.index.activities)
    others = [editor.find(other).name for other in related]
    if is_new:
        editor.add_heading(name, keywords or re.findall(r"\w{3,}", name.lower()) or [name])
    editor.add_items(name, "keywords", keywords)
    for path in files:
        editor.add_file(name, path)
    editor.add_items(name, "related", others)
    plan.action = f"{'add' if is_new else 'extend'} activity {name}"
    return editor.finished(f"{'Added' if is_new else 'Extended'} “{editor.find(name).name}”")


def link_activities(vault: Vault, first: str, second: str, note: str = "", reason: str = "") -> Plan:
    plan = Plan(vault, reason=reason or note or "related topics", result=vault.memory_index)
    editor = _Editor(plan)
    first, second = editor.find(first).name, editor.find(second).name
    if first == second:
        raise MemdeckError(f"“{first}” cannot be linked to itself.", "Name two activities.")
    editor.add_items(first, "related", [second])
    editor.add_items(second, "related", [first])
    editor.add_row(first, second, one_line(note))
    plan.action = f"link {first} and {second}"
    return editor.finished(f"Linked “{first}” and “{second}”")


class _Editor:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        check_size(plan.vault.memory_index, CONFIG_LIMIT)
        self._original = plan.read(plan.vault.memory_index)
        self._set(self._original if plain(self._original).strip() else "# Memory index\n")
        shown = read_activities(plan.vault) if plan.vault.hides_anything else self.index
        self._hidden = {a.name for a in self.index.activities} - {a.name for a in shown.activities}

    def _set(self, text: str) -> None:
        self._text = text
        self.index = parse_activities(text, commented_too=False)

    def finished(self, report: str) -> Plan:
        path = self._plan.vault.memory_index
        label = self._plan.vault.label(path)
        check_fits(path, self._text, CONFIG_LIMIT)
        self._plan.write(path, self._text)
        self._plan.notices += [f"{label} {warning}." for warning in self.index.warnings[:1]]
        self._plan.report.append(
            f"{label} has that already" if self._text == self._original else f"{report} in {label}"
        )
        return self._plan

    def find(self, typed: str) -> Activity:
        activities = [a for a in self.index.activities if a.name not in self._hidden]
        key = name_key(typed)
        begun = [a for a in activities if name_key(a.name).startswith(key)]
        found = [a for a in begun if name_key(a.name) == key][:1] or begun
        if len(found) != 1:
            known = shorten("; ".join(a.name for a in found or activities), _LISTED_CHARACTERS) or "none yet"
            problem = "could be several activities" if found else "is not an activity"
            raise MemdeckError(
                f"“{typed}” {problem}.", Hint(f"Known: {known}. ", Action.ADD_ACTIVITY, " adds one.")
            )
        return found[0]

    def _labels(self, activity: Activity | None = None) -> dict[str, str]:
        """Labels in the activity's language, if it has enough of them, else in that of most of the file."""
        sample = (
            self._text[activity.start : activity.end] if activity and len(activity.fields) > 1 else self._text
        )
        russian, english = (
            len(re.findall(words, sample, re.I)) for words in ("фа[йи]\u0306?лы|связанные", "files|related")
        )
        return _RUSSIAN if russian > english else _ENGLISH

    def _line_start(self, label: str, activity: Activity | None = None) -> str:
        """The bullet, emphasis and label as the file writes them."""
        wording = self._labels(activity)[label]
        model = activity or (self.index.activities[-1] if self.index.activities else None)
        if model is None:
            return f"- {wording}:"
        field = model.fields.get(label) or next(iter(model.fields.values()))
        written = self._text[field.start : field.value_start].rstrip()
        if label in model.fields:
            return written
        return re.sub(r"[^\W\d_][^*_`:：]*(?<![ —–-])", lambda _: wording, written, count=1)

    def _labelled(self, label: str, items: Sequence[str], activity: Activity | None = None) -> str:
        start = self._line_start(label, activity)
        below = "" if _takes_value(start) else f"\n{_margin(start)}{'  ' if BULLET.match(start) else ''}-"
        return f"{start}{below} {', '.join(items)}\n"

    def add_heading(self, name: str, keywords: Sequence[str]) -> None:
        heading, at = self._place_for(name)
        block = f"{heading}\n\n{self._labelled('keywords', keywords)}"
        is_item = bool(BULLET.match(heading))
        gap = "" if re.search(r"\n\s*\n\Z", plain(self._text[:at][-8:])) else "\n"
        known = len(self.index.activities)
        block = block.replace("\n\n", "\n") if is_item else gap + block + ("" if at is None else "\n")
        self._set(with_lines_added(self._text, block, at))
        if len(self.index.activities) != known + 1 or not self.index.knows(name):
            raise self._read_back_error()

    def _place_for(self, name: str) -> tuple[str, int | None]:
        """A heading like the last activity's, and where that activity's section ends."""
        if not self.index.activities:
            return f"### {name}", None
        last, page = self.index.activities[-1], Page(self._text)
        if last.depth == LIST_DEPTH:
            return _next_item(page, last, name)
        own, *later = (heading for heading in page.headings if page.starts[heading.at] >= last.start)
        ends = (page.starts[heading.at] for heading in later if heading.depth <= own.depth)
        at = next((start for start in ends if start >= last.end), None)
        if own.depth == BOLD_DEPTH:
            return f"**{name}**", at
        if own.is_underlined:
            return f"{name}\n{'=-'[own.depth - 1] * max(len(name), 4)}", at
        return f"{'#' * own.depth} {name}", at

    def _read_back_error(self) -> MemdeckError:
        file = with_tilde(self._plan.vault.memory_index)
        if problem := Page(self._text).problem:
            return MemdeckError(f"{file} {problem}.", "Close it, and try again.")
        return MemdeckError(
            f"{file} would not read back as written.", "Use plainer words, or edit it by hand."
        )

    def add_items(self, name: str, label: str, items: Sequence[str]) -> None:
        if items and (new := self._missing(name, label, items)):
            self._set(self._with_items(self.find(name), label, new))
            if self._missing(name, label, new):
                raise self._read_back_error()

    def _missing(self, name: str, label: str, items: Sequence[str]) -> list[str]:
        activity = self.find(name)
        present = activity.keywords if label == "keywords" else map(self.index.full_name, activity.related)
        keys = set(map(name_key, present))
        return list({name_key(item): item for item in items if name_key(item) not in keys}.values())

    def _with_items(self, activity: Activity, label: str, items: list[str]) -> str:
        text, field = self._text, activity.fields.get(label)
        if field is None:
            return with_lines_added(text, self._labelled(label, items, activity), activity.end)
        value, has_lines_below = text[field.value_start : field.line_end], self._last_line_below(field)
        if not value and (has_lines_below or not _takes_value(text[field.start : field.value_start])):
            lines = "".join(f"{self._nested_bullet(activity, label)}{item}\n" for item in items)
            return with_lines_added(text, lines, field.end)
        separator = "; " if ";" in value else ", "
        if value.lower().rstrip(".") in NOTHING:
            added = ("" if value else " ") + separator.join(items)
            return text[: field.value_start] + added + text[field.line_end :]
        is_bracketed = value.startswith("[") and "]" not in value[:-1]
        at = field.value_start + len(value.rstrip(".,;]" if is_bracketed else ".,;"))
        return text[:at] + separator + separator.join(items) + text[at:]

    def add_file(self, name: str, path: Path) -> None:
        vault, activity = self._plan.vault, self.find(name)
        if path in listed_paths(vault, activity):
            return
        line = f"{self._nested_bullet(activity, 'files')}{self._file_entry(path)}\n"
        if field := activity.fields.get("files"):
            self._set(with_lines_added(self._text, line, field.end))
        else:
            at = activity.fields["related"].start if "related" in activity.fields else activity.end
            self._set(with_lines_added(self._text, f"{self._line_start('files', activity)}\n{line}", at))

    def _file_entry(self, path: Path) -> str:
        """A link or a bare path, as most of the file's own are."""
        vault = self._plan.vault
        title = one_line(re.sub(r"[:`\[\]]", " ", read_note(path).title if is_note(path) else path.name))
        title = title.lstrip("~/. ") or "Note"
        links = [link for activity in self.index.activities for link in activity.files]
        style = Counter(link.style for link in links).most_common(1)[0][0] if links else Style.LISTED
        if path.suffix == ".md" and path.is_relative_to(vault.root) and not _UNFIT_FOR_LINK.search(str(path)):
            if style is Style.WIKI:
                return f"[[{vault.label(path).removesuffix('.md')}]]"
            if style is Style.MARKDOWN:
                relative = os.path.relpath(path, vault.memory_index.parent)
                return f"[{title}]({f'<{relative}>' if re.search(r'[ ()]', relative) else relative})"
        bare = [link for link in links if link.style is Style.LISTED]
        from_home = sum(link.target.startswith("~") for link in bare) * 2 > len(bare)
        written = (with_tilde(path) if from_home else vault.label(path)) + ("/" if path.is_dir() else "")
        if (bare and self._text[bare[-1].start - 1] == "`") or re.search(r"\[|: ", written):
            written = f"`{written}`"
        return f"{title}: {written}"

    def _nested_bullet(self, activity: Activity, label: str) -> str:
        for model in (activity, *self.index.activities):
            field = model.fields.get(label)
            if field and (bullet := BULLET.match(with_plain_spaces(self._last_line_below(field)))):
                return bullet_like(bullet, None if model is activity else 1)
        return _margin(self._line_start(label, activity)) + "  - "

    def _last_line_below(self, field: Field) -> str:
        return "".join(plain(self._text[field.line_end : field.end]).rstrip().split("\n")[1:][-1:])

    def add_row(self, first: str, second: str, note: str) -> None:
        rows = set(self.index.cross_links_of(self.find(first)))
        rows &= set(self.index.cross_links_of(self.find(second)))
        if any(row.note == note or not note for row in rows):
            return
        row = "| " + " | ".join(cell.replace("|", "\\|") for cell in (first, second, note)) + " |\n"
        opening = "" if self.index.table_end else "\n" + self._labels()["table"]
        self._set(with_lines_added(self._text, opening + row, self.index.table_end))


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _next_item(page: Page, last: Activity, name: str) -> tuple[str, int]:
    """An item like the one that names the last activity, and where all that is nested below that one ends."""
    at = page.starts.index(last.start)
    bullet, end = BULLET.match(page.lines[at]), at + 1
    assert bullet
    for below in range(at + 1, len(page.lines)):
        if line := page.lines[below]:
            if len(_margin(line).expandtabs(4)) <= len(bullet["indent"].expandtabs(4)):
                break
            end = below + 1
    return bullet_like(bullet) + name, max(page.starts[end], last.end)


def _takes_value(label: str) -> bool:
    """Whether values go on the label's line. Without a colon, as in a subheading, they go below."""
    return bool(re.search(r"[:：]|\w[*_`]* [—–-]", label))
