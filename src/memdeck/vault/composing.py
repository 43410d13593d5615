"""One Unicode form for text that is compared: macOS writes й as и and a mark."""

import re
import unicodedata

_RUN_OF_MARKS = r"([^\w\x00-\x7f]{32})"


def nfc(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return text
    # Normalizing sorts each run of marks in quadratic time, so long runs are taken in pieces.
    return "".join(unicodedata.normalize("NFC", piece) for piece in re.split(_RUN_OF_MARKS, text))
