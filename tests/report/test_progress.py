import sys
from io import StringIO
from threading import Event

from foldwise.report import progress


class Terminal(StringIO):
    def __init__(self):
        super().__init__()
        self.drawn = Event()

    def isatty(self):
        return True

    def write(self, text):
        if "fits" in text:
            self.drawn.set()
        return super().write(text)


def test_quick_work_shows_nothing_and_lasting_work_shows_its_count(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "_AFTER", 3600)
    with progress.progress_bar("quick") as update:
        update(1, 5)
    assert terminal.getvalue() == ""
    monkeypatch.setattr(progress, "_AFTER", 0)
    with progress.progress_bar("[red]slow") as update:
        assert terminal.drawn.wait(60)
        update(3, 5)
    assert "[red]slow" in terminal.getvalue() and "3/5" in terminal.getvalue()
