"""Files in a short-term folder that are not notes. Their entries are made here, not by the catalogue."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from memdeck.catalog.catalog import Catalog, Entry
from memdeck.lazy_regex import lazy
from memdeck.notes.dates import AmbiguousDateError, parse_date
from memdeck.notes.links import find_links, is_canvas
from memdeck.secrets.scan import redact
from memdeck.vault.layout import Tier
from memdeck.vault.text import MEGABYTE, NOTE_LIMIT, UnreadableError, nfc, read_bytes, text_or_empty
from memdeck.vault.vault import Vault

_NOT_THE_PERSONS = lazy(
    r"""(?ix)
      /(?: ~\$[^/]* | [^/]*~ | \#[^/]*\# | thumbs\.db | ehthumbs\.db | desktop\.ini | icon\r )\Z
    | \.(?: bak|orig|rej|tmp|temp|sw[a-p]|lock|part|partial|crdownload|py[co]|lnk|edtz )\Z
    | :zone\.identifier\Z
    | /(?: __pycache__ | ltximg | data/\w\w/[^/]+ )/   # the last two are Org's previews and attachments
    """
)


def file_entry(vault: Vault, path: str) -> Entry | None:
    """None for a file that is gone."""
    try:
        modified = date.fromtimestamp(os.stat(path).st_mtime)
    except OSError:
        return None
    name, place, written = os.path.basename(path), vault.place(path), None
    with suppress(AmbiguousDateError):
        written = parse_date(name)
    title = nfc(redact(name))
    return Entry(path, title, place.context, place.tier, written, modified, False, "", place.searched)


def file_entries(catalog: Catalog, paths: Iterable[object]) -> list[Entry]:
    """For those of these paths that the vault lists, and that are not notes."""
    listed = sorted(set(map(str, paths)).intersection(catalog.listing.attachments))
    return [entry for path in listed if (entry := file_entry(catalog.vault, path))]


def loose_files(catalog: Catalog, context: str | None = None) -> list[Entry]:
    """Short-term files that nothing links to or embeds, without what programs leave behind."""
    found = set()
    for path in catalog.listing.attachments:
        place = catalog.vault.place(path)
        is_wanted = place.tier is Tier.SHORT_TERM and context in (None, place.context)
        if is_wanted and not _NOT_THE_PERSONS.search(path[len(str(place.folder)) :]):
            found.add(path)
    if found:
        found -= catalog.linked_files(found)
    for canvas in filter(is_canvas, catalog.whole.listing.attachments) if found else ():
        targets = (
            catalog.resolver.resolve(canvas, link) for link in find_links(canvas, text_or_empty(canvas))
        )
        found -= {target.path for target in targets if target}
    return file_entries(catalog, found)


def file_preview(path: str) -> tuple[str, str]:
    """What kind of file it is and how large, then its text if it has any."""
    import mimetypes

    from memdeck.changes.secret_guard import as_text

    try:
        size = os.path.getsize(path)
        kind = mimetypes.guess_type(path)[0] or ""
        is_read = size <= NOTE_LIMIT and not kind.endswith(("pdf", "postscript"))
        text = as_text(read_bytes(path)) if is_read else ""
    except (OSError, UnreadableError):
        return "This file cannot be read.", ""
    amount = f"{size / MEGABYTE:,.1f} MB" if size >= MEGABYTE else f"{-(-size // 1024):,} KB"
    family = kind.partition("/")[0]
    noun = family if family in ("image", "audio", "video") else "file"
    named = f"{os.path.splitext(path)[1][1:].upper()} {noun}".strip()
    return f"{named[0].upper()}{named[1:]}, {amount}", text
