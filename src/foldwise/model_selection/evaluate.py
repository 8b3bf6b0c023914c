"""Scoring candidates on a plan: from their predictions where that can be done, else beside each fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.candidate import Candidate
from foldwise.data import Array
from foldwise.model_selection.call import Call
from foldwise.model_selection.reading import Reading, readings
from foldwise.model_selection.refit import Raises, observed
from foldwise.model_selection.sheet import Sheet
from foldwise.model_selection.verbose import print_fit
from foldwise.model_selection.watch import Watch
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

    def run(self, wanted: Array | None = None) -> Sheet:
        shape = len(self.candidates), len(self.plan)
        if not all(shape):
            raise ValueError("No fits were performed. Was the CV iterator empty? Were there no candidates?")
        sheet = Sheet(self.call, shape, self.training)
        for reading, members in readings(self.call, self.candidates, self.plan):
            cells = np.zeros(shape, bool)
            cells[members] = True if wanted is None else wanted[members]
            self._fill(sheet, reading, cells)
            # What a scorer makes of a model that fails to predict, or predicts NaN, is for it to say.
            if (unscored := sheet.unscored & cells).any():
                self._fill(sheet, reading.nothing(), unscored)
        return sheet

    def _fill(self, sheet: Sheet, reading: Reading, wanted: Array) -> None:
        call, read = self.call, list(reading.readers)
        live = {name: scorer for name, scorer in call.scorers.each.items() if name not in read}
        watch = Watch(
            live,
            call.routed.score,
            call.scorers.several,
            call.error_score,
            self.training,
            self.keep_models,
            among_others=len(call.scorers.each) > 1,
        )
        request = Request(
            reading.data,
            tuple(self.candidates),
            self.plan,
            reading.outputs,
            "all" if self.training and read else "none",
            watch if live or self.keep_models else None,
        )

        def record(job: Job, part: Predictions) -> None:
            sheet.record(job.tile, part, read)
            if call.verbose > 1:
                self._print(sheet, job, part)

        raises = Raises(fit=call.error_score == "raise", predict=not read)
        observed(call.engine, raises, record, singly=call.verbose > 1).run(
            request, score=reading.score, wanted=wanted, tolerant=True
        )

    def _print(self, sheet: Sheet, job: Job, part: Predictions) -> None:
        for candidate, split in np.argwhere(part.answered).tolist():
            if (failure := part.failures.get((candidate, split))) is None or failure.stage == "fit":
                cell = int(job.tile.candidates[candidate]), int(job.tile.splits[split])
                print_fit(sheet, cell, self.candidates[cell[0]].params, self.call.verbose, self.numbered)
