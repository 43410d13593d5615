"""Adding to memory-index.md in its own dialect, without touching what is already there."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from memdeck.changes.plan import Plan
from memdeck.errors import MemdeckError
from memdeck.notes.activities import (
    BULLET,
    Activity,
    ActivityIndex,
    listed_paths,
    name_key,
    parse_activities,
    read_activities,
)
from memdeck.notes.links import Style
from memdeck.notes.note import TITLE_LIMIT, read_note
from memdeck.vault.paths import is_note
from memdeck.vault.text import CONFIG_LIMIT, read_bytes, with_lines_added
from memdeck.vault.vault import Vault
from memdeck.wording import one_line, with_tilde

_UNFIT_FOR_LINK = re.compile(r"[\[\]<>|#?%\\]")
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
    name = one_line(name).lstrip("# ").strip("*_` ")
    if not name:
        raise MemdeckError("An activity needs a name.", "Give it a few words.")
    if len(name) > TITLE_LIMIT:
        raise MemdeckError(f"The name is over {TITLE_LIMIT} characters long.", "Give it a few words.")
    keywords = [one_line(word) for given in keywords for word in re.split("[,;]", given) if word.strip()]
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
        if os.path.lexists(plan.vault.memory_index):
            read_bytes(plan.vault.memory_index, CONFIG_LIMIT)  # what cannot be read is not added to
        self._original = plan.read(plan.vault.memory_index)
        self._set(self._original or "# Memory index\n")
        shown = read_activities(plan.vault) if plan.vault.hides_anything else self.index
        self._hidden = {a.name for a in self.index.activities} - {a.name for a in shown.activities}

    def _set(self, text: str) -> None:
        self._text = text
        self.index: ActivityIndex = parse_activities(text)

    def finished(self, report: str) -> Plan:
        label = self._plan.vault.label(self._plan.vault.memory_index)
        self._plan.write(self._plan.vault.memory_index, self._text)
        self._plan.report.append(
            f"{label} has that already" if self._text == self._original else f"{report} in {label}"
        )
        return self._plan

    def find(self, typed: str) -> Activity:
        activities = [a for a in self.index.activities if a.name not in self._hidden]
        key = name_key(typed)
        found = [a for a in activities if name_key(a.name) == key][:1]
        found = found or [a for a in activities if name_key(a.name).startswith(key)]
        if len(found) != 1:
            known = "; ".join(a.name for a in found or activities) or "none yet"
            problem = "could be several activities" if found else "is not an activity"
            raise MemdeckError(
                f"“{typed}” {problem}.", f"Known: {known}. `memdeck activity add NAME` adds one."
            )
        return found[0]

    def _labels(self, activity: Activity | None = None) -> dict[str, str]:
        """The activity's own language if it shows one, else that of most of the file."""
        sample = (
            self._text[activity.start : activity.end] if activity and len(activity.fields) > 1 else self._text
        )
        russian, english = (
            len(re.findall(words, sample, re.I)) for words in ("файлы|связанные", "files|related")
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
        return re.sub(r"[^\W\d_][^*_:：]*", lambda _: wording, written, count=1)

    def add_heading(self, name: str, keywords: Sequence[str]) -> None:
        level, at = "###", None
        if self.index.activities:
            last = self.index.activities[-1]
            level = self._text[last.start : last.end].split()[0]
            following = re.compile(rf"^#{{1,{len(level)}}}[ \t]", re.M).search(self._text, last.end)
            at = following.start() if following else None
        block = f"{level} {name}\n\n{self._line_start('keywords')} {', '.join(keywords)}\n"
        gap = "" if re.search(r"\n\s*\n\Z", self._text[:at][-8:]) else "\n"
        known = len(self.index.activities)
        self._set(with_lines_added(self._text, gap + block + ("" if at is None else "\n"), at))
        if len(self.index.activities) == known:
            raise MemdeckError(
                f"{with_tilde(self._plan.vault.memory_index)} has a code block that is never closed.",
                "Close it with a line of ```.",
            )

    def add_items(self, name: str, label: str, items: Sequence[str]) -> None:
        activity = self.find(name)
        present = activity.keywords if label == "keywords" else activity.related
        keys = {name_key(self.index.full_name(item) if label == "related" else item) for item in present}
        new = list({name_key(item): item for item in items if name_key(item) not in keys}.values())
        if not new:
            return
        field = activity.fields.get(label)
        if field is None:
            line = f"{self._line_start(label, activity)} {', '.join(new)}\n"
            self._set(with_lines_added(self._text, line, activity.end))
            return
        value = self._text[field.value_start : field.line_end]
        if not value and present:
            lines = "".join(f"{self._nested_bullet(activity, label)}{item}\n" for item in new)
            self._set(with_lines_added(self._text, lines, field.end))
            return
        separator = "; " if ";" in value else ", "
        at = field.value_start + len(value.rstrip(".,;"))
        self._set(self._text[:at] + (separator if value else " ") + separator.join(new) + self._text[at:])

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
            if field := model.fields.get(label):
                last_line = self._text[field.line_end : field.end].splitlines()[-1:]
                if last_line and (bullet := BULLET.match(last_line[0])):
                    return bullet[0]
        return "  - "

    def add_row(self, first: str, second: str, note: str) -> None:
        rows = set(self.index.cross_links_of(self.find(first)))
        rows &= set(self.index.cross_links_of(self.find(second)))
        if any(row.note == note or not note for row in rows):
            return
        row = "| " + " | ".join(cell.replace("|", "\\|") for cell in (first, second, note)) + " |\n"
        opening = "" if self.index.table_end else "\n" + self._labels()["table"]
        self._set(with_lines_added(self._text, opening + row, self.index.table_end))
