"""A note's header: frontmatter, Org keywords or `key:: value` properties. Edits change one key at a time."""

import json
import re
from typing import Any, NamedTuple

from memdeck.lazy_regex import lazy
from memdeck.notes.simple_yaml import simple_mapping
from memdeck.vault.fast_header import (
    HEADER_LIMIT,
    NOTHING,
    Block,
    Property,
    Syntax,
    fast_header_of_block,
    frontmatter_block,
    normalize_whitespace,
    org_block,
    page_properties,
    value_lines,
    with_line_feeds,
)
from memdeck.vault.text import BOM, line_end, with_lines_added
from memdeck.wording import one_line

TAG_KEYS = ("tags", "tag", "теги")
_KEY_LINE = lazy(r"""^["']?(\w[\w -]{0,60})["']?:(.*)""", re.M)
_TAGS_ENTRY = lazy(rf"""^["']?(?:{"|".join(TAG_KEYS)})["']? *+:{value_lines()}""", re.I | re.M)
_TITLE_WITH_HASH = lazy(r"""^(["']?title["']? *+: ++)(?=\w.* #\w|#\w)(.*)""", re.I | re.M)
_PROPERTY_ITEM = lazy(r"#?\[\[([^\[\]]++)\]\]|([^\s,](?:(?!#?\[\[)[^,])*+)")
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
DEPTH_LIMIT = 20
TOO_DEEP = f"is over {DEPTH_LIMIT} levels deep"
TOO_LARGE = f"grows past {HEADER_LIMIT // 1024} KB through its aliases"


class Header(NamedTuple):
    """Keys are in lower case and scalars stay text, so `title: 1.10` is what was typed."""

    values: dict[str, Any]
    start: int = 0
    end: int = 0
    body_start: int = 0
    problem: str = ""
    properties: tuple[Property, ...] = ()
    """They count among the values, below the frontmatter's, and are part of the body too."""

    def text(self, *keys: str) -> str:
        for key in keys:
            value = self.values.get(key)
            while isinstance(value, list) and len(value) == 1:  # twice for a bare [[wikilink]]
                value = value[0]
            if isinstance(value, str) and value.strip().lower() not in NOTHING:
                return one_line(value)
        return ""

    def items(self, *keys: str, separators: str = ",;") -> list[str]:
        found: list[Any] = []
        for key in keys:
            value = self.values.get(key, [])
            found += re.split(f"[{separators}]", value) if isinstance(value, str) else list(value)
        if not found:
            return []
        texts = dict.fromkeys(item.strip() for item in found if isinstance(item, str))
        return [text for text in texts if text not in NOTHING]

    def flag(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on", "1", "t", "да")


def read_header(text: str, *, org: bool = False) -> Header:
    block = org_block(text) if org else frontmatter_block(text)
    properties = tuple(page_properties(text, block.body_start if block and not org else 0))
    inline = {entry.key: _property_value(entry) for entry in properties}
    if block is None:
        return Header(inline, properties=properties)
    values: dict[str, Any] | None
    if block.is_too_large:
        context = fast_header_of_block(block, properties).context
        values = {"context": context} if context else {}
        problem = f"has more than {HEADER_LIMIT // 1024} KB of frontmatter"
    elif org:
        values, problem = _org_values(block), ""
    else:
        values, problem = _frontmatter_values(block)
    if values is None:
        return Header(inline, properties=properties)  # prose between two rules
    lowered = {key.lower(): value for key, value in values.items()}
    return Header(inline | lowered, block.start, block.end, block.body_start, problem, properties)


def _property_value(entry: Property) -> str | list[str]:
    """In a list, commas part the items, and one may have spaces or be a [[page]]."""
    if entry.key not in (*TAG_KEYS, "alias", "aliases"):
        return entry.value
    return ["".join(item).strip() for item in _PROPERTY_ITEM.findall(entry.value)]


def _org_values(block: Block) -> dict[str, str]:
    """Of a repeated keyword the first counts, but tags add up."""
    keywords = block.org_keywords()
    tags = " ".join(value for key, value in keywords if key == "filetags")
    return dict(reversed(keywords)) | ({"filetags": tags} if tags else {})


def _frontmatter_values(block: Block) -> tuple[dict[str, Any] | None, str]:
    text = _with_hashes_kept(block.as_yaml())
    values, cause = load_mapping(text), ""
    if values is None and _KEY_LINE.search(text):
        values, bad_keys = _key_by_key(text)
        fault = "is not valid YAML" if block.syntax is Syntax.YAML else "is not plain TOML"
        cause = limit_passed(text) or fault + "".join(f" at `{key}`" for key in bad_keys[:1])
    cause = cause if block.is_closed else "is never closed"
    return values, cause and f"has frontmatter that {cause}"


def _with_hashes_kept(text: str) -> str:
    """YAML reads the # in `tags: #idea` and `title: Fix #12` as a comment, which the writer did not mean."""
    if "#" not in text:
        return text
    text = _TAGS_ENTRY.sub(lambda entry: re.sub(r"(?<=[\s,\[])#(?=\w)", "", entry[0]), text)
    return _TITLE_WITH_HASH.sub(lambda entry: entry[1] + scalar(entry[2].strip()), text)


def load_mapping(block: str) -> dict[str, Any] | None:
    return simple_mapping(block) or _load_yaml(block)


def _load_yaml(block: str) -> dict[str, Any] | None:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        values = False if limit_passed(block) else YAMLHandler().load(block, Loader=_text_loader())
    except (yaml.YAMLError, UnicodeError):
        return None
    return {} if values is None else values if isinstance(values, dict) else None


def _key_by_key(text: str) -> tuple[dict[str, Any], list[str]]:
    """Loads each key separately, so that one bad value, such as `description: a: b`, loses no others."""
    values: dict[str, Any] = {}
    bad_keys = []
    lines = list(_KEY_LINE.finditer(text))
    for line, end in zip(lines, [*(later.start() for later in lines[1:]), len(text)], strict=True):
        key, entry = line[1].strip(), load_mapping(text[line.start() : end])
        if not entry:
            bad_keys.append(key)
        values |= entry or load_mapping(line[0]) or {key: line[2].strip()}
    return values, bad_keys


def scalar(value: str) -> str:
    """Text as a YAML value, quoted if any parser could read it as something else."""
    words = re.fullmatch(r"[^\W\d_][\w-]*(?: [\w-]+)*", value)
    if words and value.lower() not in ("null", "true", "false", "yes", "no", "on", "off", "y", "n"):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", quoted)


def with_key(text: str, key: str, value: str, *, org: bool = False) -> str:
    """Sets one key and leaves every other byte as it is."""
    return with_written_value(text, key, value if org else scalar(value), org=org)


def with_written_value(text: str, key: str, written: str, *, org: bool = False) -> str:
    """`written` is in Org or YAML syntax, such as a date or a list. A placeholder file is left as it is."""
    header = read_header(text, org=org)
    if not header.body_start and placeholder_problem(text):
        return text
    if org:
        return _with_keyword(text, header, key, written)
    if header.start and (block := frontmatter_block(text)):
        return _with_entry(text, block, key, written)
    if header.properties and (edited := _with_property(text, header, key, written)):
        return edited
    bom = BOM if text.startswith(BOM) else ""
    return bom + line_end(text).join(["---", f"{key}: {written}", "---", ""]) + text.removeprefix(bom)


def _with_property(text: str, header: Header, key: str, written: str) -> str | None:
    """Logseq reads no properties below frontmatter, so it gets none. None for what a property cannot hold."""
    value = (load_mapping(f"value: {written}") or {}).get("value")
    if isinstance(value, list) and all(isinstance(item, str) for item in value) and key in TAG_KEYS:
        value = ", ".join(value)
    if not isinstance(value, str) or value != one_line(value):
        return None
    if old := next((entry for entry in reversed(header.properties) if entry.key == key), None):
        gap = "" if text[old.start - 1].isspace() else " "
        edited = text[: old.start] + gap + value + text[old.start + len(old.value) :]
    else:
        last = header.properties[-1]
        line = with_line_feeds(text[: last.start]).rpartition("\n")[2].removeprefix(BOM)
        margin = re.sub(r"[-*] ", "  ", line[: len(line) - len(re.sub(r"^[ \t]*(?:[-*] )?", "", line))])
        edited = with_lines_added(text, f"{margin}{key}:: {value}\n", last.end)
    return edited if (key, value) in [entry[:2] for entry in read_header(edited).properties] else None


def _with_keyword(text: str, header: Header, key: str, written: str) -> str:
    line, even = f"#+{key}: {written}", normalize_whitespace(text)
    if old := re.search(rf"(?im)(?:^|(?<={BOM}))[ \t]*+#\+{key}:[^\r\n]*", even[: header.end]):
        return text[: old.start()] + line + text[old.end() :]
    bom, last_line = len(BOM) if text.startswith(BOM) else 0, len(text[: header.end].rstrip())
    at = even.find("\n", last_line) + 1 or len(text) if last_line > bom else bom
    return with_lines_added(text, line + "\n", at)


def _with_entry(text: str, block: Block, key: str, written: str) -> str:
    if block.syntax is Syntax.TOML:
        value = (load_mapping(f"value: {written}") or {}).get("value", written)
        line, sign, at = f"{key} = {json.dumps(value, ensure_ascii=False)}", "=", block.start
    else:
        line, sign, at = f"{key}: {written}", ":", block.end
    margin = block.margin
    entry = re.compile(rf"""^{margin}(["']?{key}["']?[ \t]*+{sign}{value_lines(margin)})""", re.I | re.M)
    if found := list(entry.finditer(block.keys_text)):
        start, end = found[-1].span(1)  # of a repeated key, the one that counts
        return text[: block.start + start] + line + text[block.start + end :]
    return with_lines_added(text, f"{margin}{line}\n", at)


def placeholder_problem(text: str) -> str:
    if "\0" in text:
        return "is not UTF-8 text (it holds NUL bytes, as UTF-16 does)"
    if text.startswith(_LFS_POINTER):
        return "is only a Git LFS pointer; `git lfs pull` fetches its text"
    return ""


class _Extent:
    """The size and depth of a YAML value with its aliases expanded."""

    def __init__(self, size: int = 1, depth: int = 0) -> None:
        self.size = size
        self.depth = depth


def _text_loader() -> Any:
    """The base loader is the safe loader without its guessing of numbers, dates and booleans.

    It does not apply the merge key, `<<`.
    """
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def limit_passed(block: str) -> str:
    """The limit that the YAML exceeds, or empty. Loading recurses, and aliases can expand to gigabytes."""
    import yaml

    if "&" not in block and sum(map(block.count, "[{-?:")) <= DEPTH_LIMIT:
        return ""
    opened: list[_Extent] = []
    anchored: dict[str | None, _Extent] = {}
    try:
        for event in yaml.parse(block, _text_loader()):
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
