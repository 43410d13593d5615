"""Encoded data in a note, which holds no words: base64, long hex, data URIs and Excalidraw's drawings."""

import re

from memdeck.lazy_regex import lazy

_SHORTEST_LINE = 60
_SHORTEST_RUN = 100
"""Within a line of other text. Shorter runs are ids and hashes, which people search for."""
_LONGEST_HASH = 128
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=_-"
_ALPHABET_AS_X = bytes.maketrans(_ALPHABET, b"x" * len(_ALPHABET))
_DATA_URI = lazy(r"data:[a-z]++/[\w.+-]++(?:;[\w=-]++){0,3},[^\s)\"'>]++")
_DRAWING = lazy(r'```(?:compressed-json\n|json\n\s*+\{\s*+"type": ?"excalidraw")(?:.*+\n(?!```))*+.*+')
_WRAPPED_RUN = lazy(
    rf"(?<![\w+/=-])(?P<first>[\w+/=-]{{{_SHORTEST_LINE},}}+)"
    rf"(?P<more>(?:\n\n?[ \t>]*+[\w+/=-]{{{_SHORTEST_LINE},}}+$)++"
    r"(?:\n\n?[ \t>]*+(?=\S*[\d+=])[A-Za-z\d+/]++=*+$)?)?",
    re.A | re.M,
)


def without_blobs(text: str) -> str:
    """Line numbers are unchanged."""
    if "data:" in text:
        text = _DATA_URI.sub("", text)
    if "excalidraw" in text or "compressed-json" in text:
        text = _DRAWING.sub(lambda found: "```" + _line_ends(found), text)
    # Ten times quicker than the pattern, and few notes pass it.
    if b"x" * _SHORTEST_LINE in text.encode(errors="replace").translate(_ALPHABET_AS_X):
        text = _WRAPPED_RUN.sub(lambda found: _line_ends(found) if _is_encoded(found) else found[0], text)
    return text


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _is_encoded(found: re.Match[str]) -> bool:
    """Paths and long names have the same characters, but few capitals and many separators."""
    if len(found["first"]) < _SHORTEST_RUN and not found["more"]:
        return False
    sample = found[0][:2000]
    if sum(map(str.isupper, sample)) > len(sample) / 4 and sample.count("_") < len(sample) / 16:
        return True
    return len(found["first"]) > _LONGEST_HASH and sum(map(sample.count, "/_-")) < len(sample) / 32
