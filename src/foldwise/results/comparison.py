"""Several models on the same folds, and whether they really differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import inf, isnan

from foldwise.errors import InputError
from foldwise.report import phrases, terminal
from foldwise.results.finding import Finding
from foldwise.results.result import Result
from foldwise.results.shown import Shown
from foldwise.stats import Difference, holm, tied_with
from foldwise.text import counted, listed, plain, quote, suggestion


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Shown):
    """`comparison["name"]` is a `Result`. The verdict is about the models as fitted to these data."""

    results: Mapping[str, Result]
    metric: str  # the primary one
    differences: Mapping[tuple[str, str], Difference]  # of each pair, with the p-value of that pair alone

    @classmethod
    def of(cls, results: Mapping[str, Result]) -> "Comparison":
        """Compare results that were made on the same folds, from `study.run` or `study.score`.

        Where they differ in their number of repeats, the first repeat is compared.
        """
        if not isinstance(results, Mapping) or not all(isinstance(each, Result) for each in results.values()):
            raise InputError(
                'Comparison.of takes results by name, as in {"a": study.run(one), "b": study.run(other)}. '
                "For models, use study.compare."
            )
        if len(results) < 2:
            raise InputError(f"Cannot compare {counted(len(results), 'result')}. Pass two or more.")
        if len({result.plan.repeats for result in results.values()}) > 1:
            results = {name: _first_repeat(result) for name, result in results.items()}
        if len({result.plan.fingerprint for result in results.values()}) > 1:
            raise InputError(
                "The results are not on the same folds. Make them in one study, or on one fold file."
            )
        first, *others = results.values()
        metric = next(
            (name for name in first.estimates if all(name in each.estimates for each in others)), None
        )
        if metric is None:
            raise InputError("The models have no score in common. Name one that all can give, with metrics=.")
        return cls(results, metric, _pairwise(results, metric))

    def __getitem__(self, name: str) -> Result:
        if name not in self.results:
            raise InputError(f"No model here is called {quote(name)}. {suggestion(name, self.results)}")
        return self.results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def ranking(self) -> list[str]:
        """The names, the best first."""

        def lag(name: str) -> float:
            score = self[name][self.metric]
            return inf if isnan(score.value) else -score.sign * score.value

        return sorted(self.results, key=lag)

    @property
    def best(self) -> str:
        return self.ranking[0]

    @property
    def tied(self) -> list[str]:
        """The other models that are not shown to be worse than the best."""
        tied = tied_with(self.best, {pair: each.p for pair, each in self.differences.items()})
        return [name for name in self.ranking if name in tied]

    def difference(self, a: str, b: str, metric: str | None = None) -> Difference:
        """The score of `a` less that of `b`. The p-value is corrected by Holm's method for all pairs."""
        metric, other = (self[name][metric or self.metric].name for name in (a, b))
        if metric != other:
            raise InputError(
                f"The models' scores are called {quote(metric)} and {quote(other)}. Use one name."
            )
        if a == b:
            raise InputError(f"Cannot compare {quote(a)} with itself. Name two models.")
        having = {name: result for name, result in self.results.items() if metric in result.estimates}
        pairs = self.differences if metric == self.metric else _pairwise(having, metric)
        ps = dict(zip(pairs, holm([each.p for each in pairs.values()]).tolist(), strict=True))
        return replace(pairs[a, b], p=ps[a, b]) if (a, b) in pairs else -replace(pairs[b, a], p=ps[b, a])

    @property
    def verdict(self) -> str:
        return phrases.verdict(self)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those about the data, once, and those about each model."""
        return tuple(dict.fromkeys(finding for name in self.ranking for finding in self[name].findings))

    @property
    def notes(self) -> list[str]:
        """Each note once, with the names of the models that it is about unless it is about all."""
        about: dict[str, list[str]] = {}
        for name, result in self.results.items():
            for note in result.notes:
                about.setdefault(note, []).append(plain(name))
        return [
            note if len(names) == len(self) else f"{listed(names)}: {note}" for note, names in about.items()
        ]

    def __repr__(self) -> str:
        return terminal.comparison(self)

    def _repr_html_(self) -> str:
        from foldwise.report import notebook

        return notebook.comparison(self)


def _first_repeat(result: Result) -> Result:
    evidence = result.evidence.first_repeat()
    return replace(result, evidence=evidence, estimates=evidence.estimates())


def _pairwise(results: Mapping[str, Result], metric: str) -> dict[tuple[str, str], Difference]:
    return {
        (a, b): results[a].evidence.difference(results[b].evidence, metric)
        for a, b in combinations(results, 2)
    }
