"""Reading the files of a survey, once the person has agreed, into `imported` candidates."""

from datetime import date
from pathlib import Path

from memdeck.capture.delivering import deliver
from memdeck.capture.findings import title_for
from memdeck.capture.report import Delivery
from memdeck.capture.statements import statements_in
from memdeck.capture.survey import Survey
from memdeck.cards.inbox import INBOX, QUARANTINE, Candidate, Quote
from memdeck.notes.secrets import REDACTED, find_secrets, redact, redact_personal
from memdeck.vault.active import context_at
from memdeck.vault.caller import Caller
from memdeck.vault.text import MEGABYTE, UnreadableError, plain, read_text
from memdeck.vault.vault import Vault
from memdeck.wording import printable, with_tilde


def import_files(
    vault: Vault, caller: Caller, survey: Survey, *, dry_run: bool = False, reason: str = ""
) -> Delivery:
    candidates, skipped = [], []
    for path, project in survey.files.items():
        try:
            text = plain(read_text(path, MEGABYTE))
        except UnreadableError as error:
            skipped.append(f"Skipped {with_tilde(path)}: it {error.cause}.")
            continue
        if secrets := find_secrets(text):
            skipped.append(f"Skipped {with_tilde(path)}: line {secrets[0].line} holds a secret.")
        else:
            candidates += _candidates(path, text, (context_at(vault, project) or vault.shared).name)
    delivery = deliver(vault, caller, candidates, dry_run=dry_run, reason=reason)
    delivery.notices += skipped
    return delivery


def _candidates(path: Path, text: str, context: str) -> list[Candidate]:
    day, source = date.fromtimestamp(path.stat().st_mtime), printable(with_tilde(path))
    candidates = []
    for statement in statements_in(printable(text)):
        title, said = (redact_personal(redact(each)) for each in (statement.title, statement.text))
        box = QUARANTINE if REDACTED in title + said else INBOX
        place = redact_personal(redact(statement.place))
        quotes = [Quote(said, day, f"{source} § {place}" if place else source)]
        title = title_for(title.replace("**", ""))
        candidates.append(Candidate(title, said, statement.type, "imported", context, box, quotes))
    return candidates
