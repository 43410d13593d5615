"""Whether capture runs by itself. It is set for each vault, so that a demo never fills with real words."""

from memdeck.vault import machine
from memdeck.vault.paths import real
from memdeck.vault.vault import Vault

_KEY = "capture_into"


def is_enabled(vault: Vault) -> bool:
    return bool(roots := _roots()) and str(real(vault.root)) in roots


def set_enabled(vault: Vault, *, enabled: bool) -> None:
    root = str(real(vault.root))
    others = [other for other in _roots() if other != root]
    machine.update_settings(**{_KEY: [*others, root] if enabled else others})


def _roots() -> list[object]:
    roots = machine.read_settings().get(_KEY)
    return roots if isinstance(roots, list) else []
