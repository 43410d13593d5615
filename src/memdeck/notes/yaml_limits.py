"""Measuring YAML before it is loaded: loading recurses, and a few aliases can stand for gigabytes."""

from dataclasses import dataclass
from typing import Any

from memdeck.vault.header_block import HEADER_LIMIT

DEPTH_LIMIT = 20
TOO_DEEP = f"is over {DEPTH_LIMIT} levels deep"
TOO_LARGE = f"grows past {HEADER_LIMIT // 1024} KB through its aliases"


@dataclass
class _Extent:
    """Of a value with its aliases written out."""

    size: int = 1
    depth: int = 0


def text_loader() -> Any:
    """The base loader is the safe loader without its guessing of numbers, dates and booleans."""
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def limit_passed(block: str) -> str:
    """Empty for YAML that is safe to load, valid or not."""
    import yaml

    if "&" not in block and sum(map(block.count, "[{-?:")) <= DEPTH_LIMIT:
        return ""
    opened: list[_Extent] = []
    anchored: dict[str | None, _Extent] = {}
    try:
        for event in yaml.parse(block, text_loader()):
            if isinstance(event, yaml.CollectionStartEvent):
                extent = anchored[event.anchor] = _Extent(depth=1)
            elif isinstance(event, yaml.ScalarEvent):
                extent = anchored[event.anchor] = _Extent(len(event.value) or 1)
            elif isinstance(event, yaml.AliasEvent):
                extent = anchored.get(event.anchor, _Extent())
            elif isinstance(event, yaml.CollectionEndEvent):
                extent = opened.pop()
            else:
                continue
            if len(opened) + extent.depth > DEPTH_LIMIT:
                return TOO_DEEP
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append(extent)
            elif opened:
                opened[-1].size += extent.size
                opened[-1].depth = max(opened[-1].depth, extent.depth + 1)
                if opened[-1].size > HEADER_LIMIT:
                    return TOO_LARGE
    except (yaml.YAMLError, UnicodeError) as error:
        return TOO_DEEP if "nesting depth" in str(error) else ""  # libyaml's own, far higher limit
    return ""
