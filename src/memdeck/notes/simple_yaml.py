"""The frontmatter that most notes have: keys with one-line texts, or with lists of them.

Importing and calling PyYAML is slow, so it reads only the rest.
"""

import re
from typing import Any

from memdeck.lazy_regex import lazy
from memdeck.vault.fast_header import HEADER_LIMIT

_LINE = lazy(
    r"""(?: (?P<key>\w[\w-]{0,60}+): | (?P<dash>[ ]*+-) )
    (?: [ ]++ (?: "(?P<double>[^"\\]*+)" | '(?P<single>[^']*+)' | (?P<empty_list>\[\])
                | (?P<plain>\w(?:[^ :]++|:(?=[^ ])|[ ]++(?=[^ \#]))*+) ) )? [ ]*+""",
    re.X,
)


def simple_mapping(block: str) -> dict[str, Any] | None:
    """What YAML's base loader gives, or None if the block is of any other form."""
    if len(block) > HEADER_LIMIT // 2 or not block.replace("\n", "").isprintable():
        return None
    values: dict[str, Any] = {}
    list_key = dash = ""
    for line in filter(None, block.split("\n")):
        if not (found := _LINE.fullmatch(line)):
            return None
        value = [] if found["empty_list"] else found["plain"] or found["double"] or found["single"] or ""
        if key := found["key"]:
            values[key] = value
            list_key, dash = key if found.lastgroup == "key" else "", ""
        elif list_key and not dash:
            values[list_key], dash = [value], found["dash"]
        elif found["dash"] == dash:
            values[list_key].append(value)
        else:
            return None
    return values
