"""What a result and a comparison both offer: a report and pictures."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from foldwise.results import Comparison, Curve, PermutationTest, Result


class Shown:
    """Matplotlib and Jinja2 are imported by the first call."""

    def report(
        self,
        path: str | PathLike[str],
        *,
        by: Any = None,
        curves: "Sequence[Curve] | Curve" = (),
        permutation: "PermutationTest | None" = None,
        test: "Result | None" = None,
        command: str | Sequence[str] | None = None,
    ) -> Path:
        """Write one HTML file that needs nothing else, and return its path.

        `by` adds the scores within each value of a column. `curves`, `permutation` and `test` add what the
        study's other methods returned for this model, or for the best of a comparison.
        """
        from foldwise.report.page import write_report

        shown = cast("Result | Comparison", self)
        return write_report(
            shown, path, by=by, curves=curves, permutation=permutation, test=test, command=command
        )

    def save(self, path: str | PathLike[str]) -> Path:
        """Write a folder of JSON and Parquet files, with no feature and no model, which `fw.load` opens."""
        from foldwise.results.saved import save

        return save(cast("Result | Comparison", self), path)

    def plot(
        self,
        kind: str | None = None,
        ax: "Axes | None" = None,
        *,
        metric: str | None = None,
        by: Any = None,
        output: str | int | None = None,
    ) -> "Axes":
        """Draw one of the report's pictures: by default "scores", or "by" where `by` is given.

        An unknown kind gets a list of those that apply. `output` picks one of a regression's several targets.
        """
        from foldwise.report.plots import plot

        return plot(cast("Result | Comparison", self), kind, ax, metric=metric, by=by, output=output)
