"""A worker imports the user's modules anew, and must not fit with other values than its parent has."""

import importlib
import sys

import pytest

import foldwise as fw
from foldwise.candidate import Candidate
from foldwise.engine.local import parcel
from foldwise.fitting import Function
from foldwise.request import Request
from tests.samples import numbers

SOURCE = """
K = 1
def model(fold): return K
class Model:
    K = 1
    def __call__(self, fold): return self.K
"""


def late(module):
    def model(fold):
        import own_settings

        return own_settings.K

    return model


MODELS = {
    "function": lambda module: module.model,
    "class attribute": lambda module: module.Model(),
    "module": lambda module: lambda fold: module.K,
    "late import": late,
}


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_a_value_set_after_the_import_keeps_the_fits_from_a_worker(tmp_path, monkeypatch, make):
    (tmp_path / "own_settings.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(parcel, "_edited", lambda: False)
    study = fw.Study(*numbers(), infer=False)
    for value in (1, 5):
        module = importlib.import_module("own_settings")
        module.K = module.Model.K = value
        request = Request(study.data, (Candidate(Function(make(module))),), study.plan)
        with parcel.Parcel(request) as packed:
            folder = packed.pack()
            del sys.modules["own_settings"]  # as in a worker
            if value == 1:
                assert len(parcel.unpack(folder)[0].candidates) == 1
            else:
                with pytest.raises(parcel.Stale):
                    parcel.unpack(folder)
        del sys.modules["own_settings"]
