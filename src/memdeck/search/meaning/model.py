"""Runs a prepared model. Importing this without the extra raises `MeaningUnavailableError`."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memdeck.search.meaning import prepared
from memdeck.search.meaning.settings import damaged, needs_extra

with needs_extra():
    import numpy as np
    from numpy.typing import NDArray

_FATAL_ONLY = 4
# Added to an attention score. A lower one makes subnormal numbers, which halve the speed of attention.
_OUT_OF_SIGHT = np.float32(-50)


def import_runtime() -> Any:
    # ONNX Runtime reports to Microsoft unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with needs_extra():
        import onnxruntime

    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    return onnxruntime


class Model:
    """Threads may share one. `threads` is how many texts `embed` works on at once.

    One for `many_texts` takes longer to load, and is then quicker on each.
    """

    def __init__(self, folder: Path, threads: int = 1, *, many_texts: bool = False) -> None:
        """Reads little: the model is loaded by the first `embed`."""
        manifest = prepared.verify(folder, contents=())
        self.dimensions = manifest.dimensions
        self.identity = manifest.identity
        """Changes whenever the vectors would."""
        self._folder, self._threads, self._window = folder, threads, manifest.window
        self._many_texts = many_texts
        self._loading = threading.Lock()
        self._session: Any = None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for the first 512 tokens of each text, whatever the other texts are."""
        with self._loading:
            if texts and self._session is None:
                self._load()
        if self._threads == 1 or len(texts) == 1:
            vectors = [self._vector(text) for text in texts]
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(self._threads) as pool:
                vectors = list(pool.map(self._vector, texts))
        return np.array(vectors, np.float32).reshape(len(texts), self.dimensions)

    def _load(self) -> None:
        onnxruntime = import_runtime()
        with needs_extra():
            from memdeck.search.meaning.tokenizer import Tokenizer

        folder = self._folder
        prepared.verify(folder, [prepared.GRAPH, prepared.MATRICES])  # of the tables, a query reads little
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        options.enable_mem_pattern = False  # it would keep a plan for each length of text
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # built fused
        options.add_session_config_entry("session.disable_prepacking", "0" if self._many_texts else "1")
        try:
            self._tokenizer = Tokenizer(folder / prepared.VOCABULARY)
            self._table = os.open(folder / prepared.TOKENS, os.O_RDONLY)
            weakref.finalize(self, os.close, self._table)
            self._session = onnxruntime.InferenceSession(
                folder / prepared.GRAPH, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise damaged(folder, error) from error

    def _vector(self, text: str) -> NDArray[np.float32]:
        # One text a run: a batch would share its int8 scales, and is no faster on a CPU.
        size = 2 * self.dimensions
        try:
            ids = self._tokenizer.ids(text)
            rows = b"".join([os.pread(self._table, size, id * size) for id in ids])
            tokens = np.frombuffer(rows, "<f2").astype(np.float32).reshape(1, len(ids), self.dimensions)
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            raise damaged(self._folder, error) from error
        places = np.arange(len(ids))
        far = np.abs(places[:, None] - places) > self._window
        inputs = {"tokens": tokens, "window": far[None, None] * _OUT_OF_SIGHT}
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0].ravel()
        if not (length := np.linalg.norm(vector)) > 0:
            raise damaged(self._folder, "it gives no vector")
        return vector / length
