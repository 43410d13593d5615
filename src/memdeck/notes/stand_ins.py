"""Files that decode as UTF-8 and yet do not hold a note's text."""

_LFS_POINTER = "version https://git-lfs.github.com/spec/"


def why_not_text(text: str) -> str:
    if "\0" in text:
        return "is not UTF-8 text (it holds NUL bytes, as UTF-16 does)"
    if text.startswith(_LFS_POINTER):
        return "is only a Git LFS pointer; `git lfs pull` fetches its text"
    return ""
