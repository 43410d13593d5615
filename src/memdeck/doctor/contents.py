"""What is wrong inside a file: its encoding, its header, a secret, or an unsettled conflict."""

from collections.abc import Iterator
from pathlib import Path

from memdeck.changes.conflict_copies import is_conflict_copy, original_of
from memdeck.changes.withheld import text_of
from memdeck.doctor.finding import Action, Finding, Fix
from memdeck.doctor.kinds import Kind
from memdeck.doctor.quoting import with_values_quoted
from memdeck.notes.catalog import Catalog
from memdeck.notes.note import Note
from memdeck.notes.secrets import find_secrets
from memdeck.review.log import read_log
from memdeck.vault.layout import Tier
from memdeck.vault.paths import real
from memdeck.vault.vault import Vault

_DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".txt", ".canvas")


def secrets_in(path: Path, text: str) -> Iterator[Finding]:
    for secret in find_secrets(text):
        yield Finding(Kind.SECRET, path, f"seems to hold a secret ({secret.kind})", secret.line)


def of_note(vault: Vault, path: Path, note: Note) -> Iterator[Finding]:
    if not note.readable:
        yield Finding(Kind.UNREADABLE, path, note.problem)
    elif note.problem and note.problem == note.header.problem:
        can_fix = with_values_quoted(note.text) and not vault.is_read_only(path)
        fix = Fix(Action.QUOTE, "put the values that break it in quotes", path) if can_fix else None
        yield Finding(Kind.BAD_FRONTMATTER, path, note.header.problem, fix=fix)
    elif note.problem:
        yield Finding(Kind.UNCLEAR_NOTE, path, note.problem)
    if is_conflict_copy(path):
        yield Finding(Kind.CONFLICT, path, f"is another machine's version of {original_of(path).name}")


def of_other_files(catalog: Catalog) -> Iterator[Finding]:
    vault = catalog.vault
    for path in map(Path, catalog.listing.attachments):
        is_memory = vault.place(path).tier not in (Tier.OTHER, Tier.INBOX)
        if is_memory and path.suffix.lower() in _DATA_SUFFIXES and path != vault.config:
            yield from secrets_in(path, text_of(path))
    for path in (vault.config, vault.memory_index):
        yield from secrets_in(path, text_of(real(path)))
    for problem in read_log(vault).problems:
        advice = "The review does not know of the decisions in it until it can be read."
        yield Finding(Kind.UNREADABLE, Path(problem.path), problem.cause, advice=advice)
