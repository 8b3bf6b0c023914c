"""All that an audit found."""

from foldwise.report import terminal
from foldwise.results.finding import Finding


class Audit(tuple[Finding, ...]):
    """A tuple of findings, the gravest first, that prints as a list of their messages."""

    __slots__ = ()

    @property
    def leaks(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self if finding.leak)

    def text(self, reword: terminal.Reword = str) -> str:
        return terminal.join(*(terminal.findings([each], reword) for each in self)) or "Nothing was found."

    def __repr__(self) -> str:
        return self.text()
