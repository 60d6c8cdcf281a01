"""Long work in a thread of its own, so that the kernel can still hear Cancel."""

from __future__ import annotations

import threading
from collections.abc import Callable

import ipywidgets as widgets

from clusterlib.analysis.process_wide import collecting_warnings
from clusterlib.core.progress import Progress, watch
from clusterlib.widgets.compiling import announce_compiling
from clusterlib.widgets.markup import paragraph
from clusterlib.widgets.parts import Notice, button, row, show_if, styled


class _Cancelled(BaseException):
    """Not an Exception, so that nothing on its way up takes it for a failed fit."""


class Jobs:
    """Runs one job at a time. `on_busy` is told when one starts and ends."""

    def __init__(self, on_busy: Callable[[bool], None]) -> None:
        self._on_busy = on_busy
        self._is_busy = False
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()
        self._bar = widgets.FloatProgress(max=1.0)
        self._words, self._aside = widgets.HTML(), Notice()
        self.cancel = button("Cancel", self._cancel, "Stop, and keep your choices")
        self.widget = styled(row(self._bar, self.cancel, self._words, self._aside), "cl-busy")
        show_if(self.widget, False)

    def start(self, work: Callable[[], object], notice: Notice) -> None:
        """Start `work` and return at once. Its errors and warnings go to `notice`."""
        if not self._is_busy:
            self._begin()
            self._thread = threading.Thread(target=self._report, args=(work, notice), daemon=True)
            self._thread.start()

    def run(self, work: Callable[[], object], notice: Notice) -> None:
        """Do `work` now, for a call from Python, where an error should be raised too."""
        self.wait()
        self._begin()
        self._report(work, notice, raising=True)

    def wait(self) -> None:
        """Wait for the running job, if there is one."""
        if self._thread is not None:
            self._thread.join()

    def stage(self, words: str) -> None:
        """Say what the job is doing now. A cancelled job stops here."""
        self.checkpoint()
        self._words.value, self._bar.value = paragraph(words), 0.0

    def checkpoint(self) -> None:
        """Stop the job here if it was cancelled."""
        if self._cancelled.is_set():
            raise _Cancelled

    def _begin(self) -> None:
        self._cancelled.clear()
        self._set_busy(True)

    def _set_busy(self, busy: bool) -> None:
        self._is_busy = busy
        show_if(self.widget, busy)
        self._on_busy(busy)

    def _cancel(self) -> None:
        self._cancelled.set()
        self._words.value = paragraph("Stopping…")

    def _progress(self, progress: Progress) -> None:
        self.checkpoint()
        self._bar.value = round(progress.done / max(progress.total, 1), 2)

    def _report(self, work: Callable[[], object], notice: Notice, raising: bool = False) -> None:
        notice.say()
        try:
            with (
                watch(self._progress),
                announce_compiling(self._aside.say),
                collecting_warnings() as caught,
            ):
                work()
            told = [message for category, message in caught if issubclass(category, UserWarning)]
            if told:
                notice.say(" ".join(dict.fromkeys(told)), wrong=True)
        except _Cancelled:
            notice.say("Cancelled. Your choices are as you left them.")
        except Exception as error:
            is_plain = isinstance(error, ValueError | OSError)
            notice.say(str(error) if is_plain else f"{type(error).__name__}: {error}", wrong=True)
            if raising:
                raise
        finally:
            self._set_busy(False)
