"""A note's tags: those in its header, Obsidian's `#tag` in its text, and those on Org's headlines."""

import re

from memdeck.lazy_regex import lazy
from memdeck.notes.code_blocks import prose_of
from memdeck.notes.header import TAG_KEYS, Header, load_mapping
from memdeck.vault.paths import is_org
from memdeck.vault.text import nfc

# Obsidian takes any character but spaces and punctuation. The zero-width joiner is part of some emoji.
_NAME = r"""[^\s\0!-,.:-@\[-^`{-~«»\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f\u3001\u3002\uff0c]++"""
_HASH = r"#(?:(?<!\S#)|(?<=[*~=%>]#)(?<!\w.#)(?<!\w..#))"
_MAY_HAVE_TAG = lazy(rf"{_HASH}(?:{_NAME}|\[\[)")
_TAG_OR_NOT_PROSE = lazy(
    rf"{_HASH}(?:({_NAME})|\[\[([^\[\]\n]++)\]\])"
    r"|\[\[[^\[\]\n]*+\]\]|\]\([^()\n]*+\)|^ {0,3}\[[^\[\]\n^]++\]: ++#\S++"
    r"|<style\b(?s:.*?)(?:</style>|\Z)|<[A-Za-z][\w-]*+\s++[\w-]++=[^<>]*+>",
    re.M,
)
_HEADLINE_TAGS = lazy(r"^\*++ (?:.*[ \t])?:((?:[\w@#%]++:)++)[ \t]*+$", re.M)
_GAP = lazy(r"[,;]| #")
_ORG_GAP = lazy(r"[,;:]")
_DECLARATION = lazy(r"\(\w\)|[{\[] ")


def tags_of(path: str, header: Header, body: str) -> list[str]:
    """In lower case, each once."""
    # Org's `#+TAGS: { work(w) home(h) }` only declares the tags that a headline may take.
    only_declares = is_org(path) and _DECLARATION.search(header.text("tags"))
    listed = [] if only_declares else header.items(*TAG_KEYS, separators=r",;\s")
    listed += header.items("filetags", "roam_tags", separators=r":,;\s")
    if is_org(path):
        listed += [tag for tags in _HEADLINE_TAGS.findall(nfc(body)) for tag in tags.split(":") if tag]
    if _MAY_HAVE_TAG.search(body):
        found = map("".join, _TAG_OR_NOT_PROSE.findall(nfc(prose_of(path, body))))
        listed += [tag for tag in found if tag and not tag.isdecimal()]
    # Commas separate tags inside a list item too, and so do colons in Org's `:a:b:`.
    parts = (part for tag in listed for part in (_ORG_GAP if tag[0] == ":" else _GAP).split(tag))
    bare = (nfc(part).strip("[]\"' ").lstrip("#[").lower() for part in parts)
    return list(dict.fromkeys(filter(None, bare)))


def typed_tags(typed: str) -> list[str]:
    """One tag, or several: `a, b`, `#a #b`, or a list as JSON, Python or YAML writes it."""
    listed = (load_mapping(f"tags: {typed}") or {}).get("tags") if typed.lstrip().startswith("[") else None
    items = listed if isinstance(listed, list) and all(isinstance(item, str) for item in listed) else [typed]
    parts = (part for item in items for part in re.split(r"[,;]|\s#|\]\s++\[", item))
    return [tag for part in parts if (tag := part.strip().strip("[]\"'#").strip())]
