"""What the preview says when there is no note to show."""

from memdeck.vault.vault import Vault

SEARCHING = """\
- `"a phrase"` in that order
- `-word` without it
- `tag:name` by tag
- `pre*` by its start

English and Russian words match in any of their forms.
"""


def first_steps(vault: Vault) -> str:
    return f"""\
`/add-context` adds {"another" if vault.configured else "a"} project or part of life, and `/w` switches to it.

`/new` writes a note, and any words you type search them all.

`/save` records where you stopped.

`/review`, once a week, keeps what is worth keeping.
"""
