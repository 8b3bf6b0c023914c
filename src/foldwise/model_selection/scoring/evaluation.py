"""Scoring candidates on a plan: from their predictions where that can be done, else beside each fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.candidate import Candidate
from foldwise.data import Array
from foldwise.model_selection.arguments.call import Call
from foldwise.model_selection.running import FatalStages, engine_for
from foldwise.model_selection.scoring.eligibility import group_by_scoring
from foldwise.model_selection.scoring.from_models import ModelScoring
from foldwise.model_selection.scoring.from_predictions import PredictionScoring
from foldwise.model_selection.scoring.table import ScoreTable
from foldwise.model_selection.scoring.verbose import print_fit
from foldwise.plan import Plan
from foldwise.predictions import Predictions
from foldwise.request import Request
from foldwise.shortcuts import Job


@dataclass(frozen=True, eq=False)
class Evaluation:
    call: Call
    candidates: Sequence[Candidate]
    plan: Plan
    training: bool = False
    keep_models: bool = False
    numbered: bool = False  # whether `verbose` counts splits and candidates, as it does in a search

    def run(self, wanted: Array | None = None) -> ScoreTable:
        shape = len(self.candidates), len(self.plan)
        if not all(shape):
            raise ValueError("No fits were performed. Was the CV iterator empty? Were there no candidates?")
        table = ScoreTable(self.call, shape, self.training)
        for scoring, members in group_by_scoring(self.call, self.candidates, self.plan):
            cells = np.zeros(shape, bool)
            cells[members] = True if wanted is None else wanted[members]
            self._fill(table, scoring, cells)
            # What a scorer makes of a model that fails to predict, or predicts NaN, is for it to say.
            if (unscored := table.unscored & cells).any():
                self._fill(table, scoring.without_scorers(), unscored)
        return table

    def _fill(self, table: ScoreTable, scoring: PredictionScoring, wanted: Array) -> None:
        call, from_predictions = self.call, list(scoring.scorers)
        from_models = {
            name: scorer for name, scorer in call.scorers.each.items() if name not in from_predictions
        }
        watch = ModelScoring(
            from_models,
            call.routed.score,
            call.scorers.several,
            call.error_score,
            self.training,
            self.keep_models,
            among_others=len(call.scorers.each) > 1,
        )
        request = Request(
            scoring.data,
            tuple(self.candidates),
            self.plan,
            scoring.outputs,
            "all" if self.training and from_predictions else "none",
            watch if from_models or self.keep_models else None,
        )

        def record(job: Job, part: Predictions) -> None:
            table.record(job.tile, part, from_predictions)
            if call.verbose > 1:
                self._print(table, job, part)

        fatal = FatalStages(fit=call.error_score == "raise", predict=not from_predictions)
        engine_for(call.engine, fatal, record, singly=call.verbose > 1).run(
            request, score=scoring.score, wanted=wanted, tolerant=True
        )

    def _print(self, table: ScoreTable, job: Job, part: Predictions) -> None:
        for candidate, split in np.argwhere(part.answered).tolist():
            if (failure := part.failures.get((candidate, split))) is None or failure.stage == "fit":
                cell = job.tile.place((candidate, split))
                print_fit(table, cell, self.candidates[cell[0]].params, self.call.verbose, self.numbered)
