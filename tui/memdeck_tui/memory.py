"""The app's hold on the vault: reading, indexing and writing, all away from the app's own thread."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.signal import Signal

from memdeck.errors import MemdeckError, NeedsConfirmationError
from memdeck.vault.caller import Caller
from memdeck.vault.config import load_vault
from memdeck.vault.vault import Vault
from memdeck.wording import printable
from memdeck_tui.lane import Lane, StoppedError
from memdeck_tui.watcher import Watcher, watched_folders

if TYPE_CHECKING:
    from memdeck.changes.apply import Outcome
    from memdeck.changes.plan import Plan
    from memdeck.search.index import Index, Progress
    from memdeck_tui.shelves import Shelves

_MOST_WARNINGS = 3


class Memory:
    def __init__(self, app: App[Any], vault: Vault) -> None:
        self._app = app
        self.vault = vault
        self.caller = Caller.new("tui")
        self.shelves: Shelves | None = None
        self.index: Index | None = None
        self.progress: Progress | None = None
        self.reread: Signal[None] = Signal(app, "reread")
        self.reindexed: Signal[None] = Signal(app, "reindexed")
        self.progressed: Signal[None] = Signal(app, "progressed")
        self.writes = Lane(app, self.complain, latest_only=False)
        self._lanes = {"write": self.writes}
        self._watcher: Watcher | None = None
        self._warned: set[str] = set()
        self._stopping = False

    def lane(self, name: str) -> Lane:
        if name not in self._lanes:
            self._lanes[name] = Lane(self._app, self.complain, latest_only=True)
        return self._lanes[name]

    @property
    def is_busy(self) -> bool:
        watching = self._watcher is not None and self._watcher.started.is_set()
        return not watching or any(lane.is_busy for lane in self._lanes.values())

    def start(self) -> None:
        self.reload()
        self._watch()

    def stop(self) -> None:
        """Writes are waited for. The index build is only told to stop: it resumes next time."""
        self._stopping = True
        if self._watcher:
            self._watcher.stop()
        self.writes.join()
        self.lane("index").join(1 if self.progress else 0)

    def reload(self) -> None:
        config: Path = self.vault.config

        def read() -> "Shelves":
            from memdeck_tui.shelves import Shelves

            return Shelves.load(load_vault(config))

        self.lane("read").submit(read, self._take, lambda error: self.warn([str(error)]))
        self._reindex()

    def _take(self, shelves: "Shelves") -> None:
        is_reconfigured = shelves.vault != self.vault
        self.shelves, self.vault = shelves, shelves.vault
        if is_reconfigured:
            self._reindex()
        if self._watcher and self._watcher.folders != watched_folders(self.vault):
            self._watcher.stop()
            self._watch()
        self.warn(shelves.warnings)
        self.reread.publish(None)

    def _watch(self) -> None:
        later = self._app.call_later
        self._watcher = Watcher(self.vault, lambda: later(self.reload), lambda why: later(self.warn, [why]))

    def _reindex(self) -> None:
        vault = self.vault

        def refresh() -> None:
            from memdeck.search.index import Index

            if self.index is None or self.index.vault != vault:
                self.index = Index(vault)
            try:
                self.index.refresh(report)
            finally:
                self._app.call_later(self._show_progress, None)

        def report(progress: "Progress") -> None:
            if self._stopping:
                raise StoppedError
            self._app.call_later(self._show_progress, progress)

        def done(_: None) -> None:
            self.reindexed.publish(None)
            if self.index and self.index.snapshot.missing:  # another process is building it
                self._app.set_timer(1, self._reindex)

        self.lane("index").submit(refresh, done, lambda error: self.warn([str(error)]))

    def _show_progress(self, progress: "Progress | None") -> None:
        if progress != self.progress:
            self.progress = progress
            self.progressed.publish(None)

    def write(
        self,
        build: "Callable[[Vault], Plan]",
        done: "Callable[[Outcome], object] | None" = None,
        failed: Callable[[MemdeckError], object] | None = None,
        *,
        confirmed: bool = False,
    ) -> None:
        """Writes run in the order given. Without `done`, the outcome is announced."""
        config = self.vault.config

        def work() -> "Outcome":
            from memdeck.changes.apply import apply

            vault = load_vault(config)
            return apply(vault, self.caller, lambda: build(vault), confirmed=confirmed)

        def finished(outcome: "Outcome") -> None:
            for notice in outcome.notices:
                self._app.notify(printable(notice), severity="warning", markup=False, timeout=10)
            (done or self.announce)(outcome)
            self.reload()

        def refused(error: MemdeckError) -> None:
            if not isinstance(error, NeedsConfirmationError):
                (failed or self.complain)(error)
                return

            from memdeck_tui.screens.chooser import confirm

            def declined() -> None:
                (failed or self.complain)(MemdeckError("Nothing was changed."))

            confirm(
                self._app, error.message, lambda: self.write(build, done, failed, confirmed=True), declined
            )

        self.writes.submit(work, finished, refused)

    def announce(self, outcome: "Outcome") -> None:
        self._app.notify(printable("\n".join(outcome.plan.report[:4])), markup=False)

    def complain(self, error: MemdeckError) -> None:
        self._app.notify(printable(str(error)), severity="error", markup=False, timeout=10)

    def warn(self, warnings: list[str]) -> None:
        """Each once: the vault is read again after every change."""
        news = [warning for warning in dict.fromkeys(warnings) if warning not in self._warned]
        self._warned.update(news)
        if len(news) > _MOST_WARNINGS:
            news[_MOST_WARNINGS:] = [
                f"…and {len(news) - _MOST_WARNINGS} more; `memdeck review --list` has them."
            ]
        if news:
            self._app.notify(printable("\n".join(news)), severity="warning", markup=False, timeout=10)
