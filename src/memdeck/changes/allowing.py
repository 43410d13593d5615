"""The person's word that what looked like a secret is none."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from memdeck.changes.apply import recover
from memdeck.changes.commits import commit_owed
from memdeck.changes.lock import locked
from memdeck.changes.withheld import text_of
from memdeck.errors import MemdeckError
from memdeck.notes.false_alarms import FINGERPRINT_LENGTH, false_alarms, record_false_alarms
from memdeck.notes.secrets import find_secrets
from memdeck.vault.caller import Caller
from memdeck.vault.paths import real
from memdeck.vault.vault import Vault


class Allowed(NamedTuple):
    findings: dict[str, str]
    """Each fingerprint, and where it was found."""
    commits: list[str]
    notices: list[str]

    def as_json(self) -> dict[str, Any]:
        return {"fingerprints": list(self.findings), "commits": self.commits, "notices": self.notices}


def allow(
    vault: Vault, caller: Caller, targets: Sequence[str], *, remove: bool = False, dry_run: bool = False
) -> Allowed:
    """A target is a refusal's fingerprint, or a note: then all that it holds now, and nothing later."""
    if caller.is_agent:
        raise MemdeckError(
            "Only the person can say that something is no secret.",
            "They can run this command in their own terminal.",
        )
    findings = {key: place for target in targets for key, place in _findings(vault, target).items()}
    if dry_run:
        return Allowed(findings, [], [])
    with locked(vault):
        notices = recover(vault)
        record_false_alarms(false_alarms() - findings.keys() if remove else false_alarms() | findings.keys())
        settled = commit_owed(vault)
    commits = [sha for shas in settled.commits.values() for sha in shas]
    return Allowed(findings, commits, notices + settled.notices + settled.failures)


def _findings(vault: Vault, target: str) -> dict[str, str]:
    if re.fullmatch(f"[0-9a-f]{{{FINGERPRINT_LENGTH}}}", target):
        return {target: target}
    path = vault.locate(target)
    text, label = text_of(real(path)), vault.label(path)
    if not (secrets := find_secrets(text, allowed_too=True)):
        raise MemdeckError(f"Nothing in {label} looks like a secret.", "Name the note that memdeck named.")
    return {secret.fingerprint_in(text): f"{label}, line {secret.line} ({secret.kind})" for secret in secrets}
