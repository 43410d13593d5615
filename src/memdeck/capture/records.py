"""Looking into JSON records whose shape nobody has promised."""

from typing import Any

Record = dict[str, Any]


def part(record: Record, key: str) -> Record:
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def text(record: Record, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def blocks(content: Any) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def texts(content: Any) -> list[str]:
    return [text(block, "text") for block in blocks(content) if block.get("type") == "text"]
