"""Noticing what agents, editors and Git do to the vault."""

import os
import threading
from collections.abc import Callable

from memdeck.vault.vault import Vault
from memdeck.vault.walk import is_skipped_name


def watched_folders(vault: Vault) -> frozenset[str]:
    """Each memory folder that is not really inside another."""
    folders = {os.path.realpath(place.folder) for place in vault.places.values() if place.folder.is_dir()}
    return frozenset(f for f in folders if not any(f.startswith(other + os.sep) for other in folders))


class Watcher:
    def __init__(
        self, vault: Vault, on_change: Callable[[], object], on_failure: Callable[[str], object]
    ) -> None:
        self.folders = watched_folders(vault)
        loose = {os.path.realpath(path) for path in (vault.config, vault.memory_index) if path.exists()}
        self._paths = [*self.folders, *(path for path in loose if not path.startswith(tuple(self.folders)))]
        self._on_change, self._on_failure = on_change, on_failure
        self._stopping = threading.Event()
        self.started = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(2)

    def _matters(self, _change: object, path: str) -> bool:
        top = next((folder for folder in self._paths if path.startswith(folder)), "")
        below = path[len(top) :].split(os.sep)
        return below[1:3] == [".git", "refs"] or not any(map(is_skipped_name, below))

    def _run(self) -> None:
        from watchfiles import watch

        try:
            for changes in watch(
                *self._paths,
                watch_filter=self._matters,
                stop_event=self._stopping,
                rust_timeout=300,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                # The first round also covers whatever happened while the watch was being set.
                if changes or not self.started.is_set():
                    self._on_change()
                    self.started.set()
        except (OSError, RuntimeError) as error:
            self._on_failure(f"Changes by other programs will not show by themselves: {error}")
        finally:
            self.started.set()
