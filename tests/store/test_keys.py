"""Changed data or code is never served from the store, and unchanged data and code always are."""

import importlib
import mimetypes
import os
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy import sparse
from sklearn.dummy import DummyRegressor

import foldwise as fw
from foldwise.store import code, libraries
from foldwise.store.fingerprint import Fingerprints
from tests.samples import numbers
from tests.store.models import Logged


def digest(value):
    return Fingerprints().of(value)


def frame(text="b", number=2.0):
    return pd.DataFrame(
        {
            "number": [1.0, number, np.nan],
            "text": ["a", text, None],
            "kind": pd.Categorical(["a", "b", "a"]),
            "day": pd.date_range("2024-01-01", periods=3, tz="UTC"),
            "count": pd.array([1, None, 3], "Int64"),
        }
    )


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, pl.from_pandas, pa.table, pd.DataFrame.to_numpy])
def test_tables_are_told_apart_by_any_cell(convert):
    same, again, *others = (
        digest(convert(each)) for each in (frame(), frame(), frame("c"), frame(number=2.5))
    )
    assert same == again and len({same, *others}) == 3


def test_values_that_only_look_alike_differ():
    eye = np.eye(3)
    values = [
        *(
            1,
            1.0,
            True,
            "1",
            b"1",
            [1],
            (1,),
            {1},
            np.int64(1),
            np.array([1]),
            np.array([[1]]),
            np.array(["1"]),
        ),
        *(
            ["a", "bc"],
            ["ab", "c"],
            ["1"] * 200,
            [1] * 200,
            {"a": 1},
            {"a": 2},
            np.log,
            np.exp,
            len,
            "a".upper,
        ),
        *(eye, eye.astype("f4"), np.asfortranarray(eye), sparse.csr_array(eye), sparse.csr_array(2 * eye)),
        *(pd.DataFrame(eye), pd.DataFrame(eye, columns=list("abc")), pd.DataFrame(eye, index=[2, 1, 0])),
        *(np.random.RandomState(0), np.random.RandomState(1), np.ma.masked_array(eye, eye)),
    ]
    assert len(set(map(digest, values))) == len(values)


def test_data_changed_in_place_is_fitted_anew(study, log):
    X, y = numbers()
    one = study(X, y)
    one.run(Logged(log))
    one.data.X[7, 1] += 1e-9
    assert one.run(Logged(log)).served == {"refit": 5}


@pytest.mark.parametrize(
    "change", [{"y": numbers()[1] * 2}, {"weight": np.arange(60) + 1}, {"seed": 1}, {"group": np.arange(60)}]
)
def test_the_target_the_roles_and_the_seed_count(study, change):
    folds = study().plan
    study(cv=folds).run(DummyRegressor())
    assert study(cv=folds, **change).run(DummyRegressor()).served == {"refit": 5}


def test_library_versions_and_settings_count(study, monkeypatch):
    study().run(DummyRegressor())
    with sklearn.config_context(transform_output="pandas"):
        assert study().run(DummyRegressor()).served == {"refit": 5}
    monkeypatch.setattr(code, "release", lambda library: ("99",))
    assert study().run(DummyRegressor()).served == {"refit": 5}


def test_a_library_is_known_by_the_version_that_runs_and_by_the_files_of_a_local_install(
    tmp_path, monkeypatch
):
    def install(name, record=""):
        (folder := tmp_path / f"{name}-0.0.dist-info").mkdir(exist_ok=True)
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 0.0\n")
        (folder / "direct_url.json").write_text("{}")
        (folder / "RECORD").write_text(record)

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(libraries, "_direct_installs", libraries._direct_installs.__wrapped__)
    install("sklearn")
    assert sklearn.__version__ in libraries.release.__wrapped__("sklearn")
    monkeypatch.setitem(sys.modules, "house", SimpleNamespace(__version__="1"))
    releases = set()
    for content in "ab":
        install("house_models", f"house/__init__.py,sha256={content},1\n")
        releases.add(libraries.release.__wrapped__("house"))
    assert len(releases) == 2


@pytest.mark.parametrize("text", ["y ~ bend(x)", "SELECT * FROM bend", "select * from a join bend"])
def test_a_global_that_a_formula_or_sql_names_counts(text):
    def made(number):
        exec(f"def bend(x): return x * {number}\ndef model(fold): return {text!r}", scope := {})
        return digest(scope["model"])

    assert made(1) == made(1) != made(2)


MODELS = {
    "constant": "def model(fold): return fold.X_validation[:, 0] * {}",
    "global": "K = {}\ndef model(fold): return fold.X_validation[:, 0] * K",
    "default": "def model(fold, k={}): return fold.X_validation[:, 0] * k",
    "closure": "def make(k): return lambda fold: fold.X_validation[:, 0] * k\nmodel = make({})",
    "partial": """
        import functools
        def f(k, fold): return fold.X_validation[:, 0] * k
        model = functools.partial(f, {})""",
    "comprehension": "K = {}\ndef model(fold): return [row[0] * K for row in fold.X_validation]",
    "cached": """
        import functools
        @functools.cache
        def k(): return {}
        def model(fold): return fold.X_validation[:, 0] * k()""",
    "settings": """
        import dataclasses, enum, logging, threading
        log, lock = logging.getLogger("x"), threading.Lock()
        class Kind(enum.Enum): A = 1
        @dataclasses.dataclass
        class Settings:
            k: float = {}
            kind: Kind = Kind.A
        def model(fold):
            with lock: log.debug("fit")
            return fold.X_validation[:, 0] * Settings().k""",
    "hidden from pickle": """
        class Model:
            def __getstate__(self): return dict()
            def __call__(self, fold): return fold.X_validation[:, 0] * self.k
        model = Model()
        model.k = {}""",
    "base class": """
        from sklearn.base import BaseEstimator, RegressorMixin
        class Base(RegressorMixin, BaseEstimator):
            @property
            def k(self): return {}
        class Model(Base):
            def fit(self, X, y, sample_weight=None): return self
            def predict(self, X): return X[:, 0] * self.k
        model = Model()""",
    "wrapped transform": """
        from sklearn.base import BaseEstimator, TransformerMixin
        from sklearn.linear_model import Ridge
        from sklearn.pipeline import make_pipeline
        class Step(TransformerMixin, BaseEstimator):
            def fit(self, X, y=None): return self
            def transform(self, X): return X * {}
        model = make_pipeline(Step(), Ridge())""",
    "query": """
        import pandas as pd
        K = {}
        def model(fold): return pd.DataFrame(fold.X_validation, columns=list("abc")).eval("a * @K").values""",
    "query in a global": """
        import pandas as pd
        K, QUERY = {}, "a * @K"
        def model(fold): return pd.DataFrame(fold.X_validation, columns=list("abc")).eval(QUERY).values""",
    "setting kept in a library": """
        import mimetypes, sys, numpy as np, pandas as pd
        from scipy.special import expit
        mimetypes.suffix_map[".own"] = "{}"
        def model(fold):
            print(np.r_[np.pi], expit(0), pd.NA, pd.options.display.width, end="", file=sys.stderr)
            return fold.X_validation[:, 0] * int(mimetypes.suffix_map[".own"])""",
    "command line": """
        import argparse, sys
        sys.argv[1:] = ["{}"]
        def model(fold):
            (parser := argparse.ArgumentParser()).add_argument("k", type=int)
            return fold.X_validation[:, 0] * parser.parse_args().k""",
    "environment variable": """
        import os
        os.environ.update(OWN_FACTOR="{}", OWN_OTHER=os.urandom(4).hex())
        def model(fold): return fold.X_validation[:, 0] * int(os.environ["OWN_FACTOR"])""",
    "environment variable read by a helper": """
        import os
        os.environ["OWN_FACTOR"] = "{}"
        def setting(name): return int(os.environ.get(name, 1))
        def model(fold): return fold.X_validation[:, 0] * setting("OWN_FACTOR")""",
    "environment variable with a prefix": """
        import os
        from os import getenv as read
        os.environ.update(OWN_FACTOR="{}", OWN_OTHER=os.urandom(4).hex())
        def model(fold, rest="CTOR"): return fold.X_validation[:, 0] * int(read("OWN_FA%s" % rest))""",
    "class made by a call": """
        from sklearn.base import BaseEstimator, RegressorMixin
        import abc
        fit, predict = lambda self, X, y: self, lambda self, X: X[:, 0] * {}
        model = abc.ABCMeta("M", (RegressorMixin, BaseEstimator), dict(
            __module__="abc", fit=fit, predict=predict))()""",
    "class from text": """
        exec("class M:\\n def __call__(self, fold): return fold.X_validation[:, 0] * {}", scope := dict())
        model = scope["M"]()""",
    "file named like a library": """
        __name__ = "code"
        def model(fold): return fold.X_validation[:, 0] * {}""",
    "imported module": "import own_helper\ndef model(fold): return own_helper.scale(fold.X_validation[:, 0])",
    "imported name": "from own_helper import scale\ndef model(fold): return scale(fold.X_validation[:, 0])",
    "late import": "def model(fold):\n import own_helper\n return own_helper.scale(fold.X_validation[:, 0])",
    "late name": "def model(fold):\n from own_helper import scale\n return scale(fold.X_validation[:, 0])",
}


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Writes a model's modules with a number in them, and imports them as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "argv", sys.argv[:1])
    monkeypatch.setitem(mimetypes.suffix_map, ".own", "")
    for name in ("OWN_FACTOR", "OWN_OTHER"):
        monkeypatch.setenv(name, "")

    def write(source, number, before=""):
        (tmp_path / "own_deep.py").write_text(f"K = {number}")
        (tmp_path / "own_helper.py").write_text("from own_deep import K\ndef scale(x): return x * K")
        (tmp_path / "own_model.py").write_text(before + textwrap.dedent(source).format(number))
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("own_model").model

    def forget():
        for name in ("own_deep", "own_helper", "own_model"):
            sys.modules.pop(name, None)

    yield write
    forget()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", MODELS.values(), ids=MODELS)
def test_an_edit_that_the_model_reaches_is_fitted_anew_and_any_other_is_not(study, written, source):
    first = study().run(written(source, 1))
    assert set(study().run(written(source, 1, "# a comment\nGRID = [1, 2]\n")).served) == {"store"}
    edited = study().run(written(source, 2))
    assert "store" not in edited.served and edited["rmse"].value != first["rmse"].value


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "K = {}\ndef model(fold): return fold.X_validation[:, 0] * globals()['K']",
            "model finds code as it runs",
        ),
        (
            "import pandas as pd\nK = {}\ndef model(fold): return fold.X_validation[:, 0] * pd.eval('K')",
            "with eval",
        ),
        (
            "import numpy as np\nf = np.frompyfunc(lambda x: x * {}, 1, 1)\n"
            "def model(fold): return f(fold.X_validation[:, 0]).astype(float)",
            "vectorized",
        ),
        ("g = (i for i in [{}])\ndef model(fold): return fold.X_validation[:, 0] * bool(g)", "generator"),
    ],
)
def test_a_model_that_cannot_be_fingerprinted_is_refitted_with_a_warning(study, written, source, cause):
    for _ in range(2):
        with pytest.warns(fw.StoreWarning, match=f"cannot fingerprint the model .*{cause}.*are not kept"):
            assert study().run(written(source, 1)).served == {"refit": 5}


@pytest.mark.parametrize("edit", [("= 1", "= 2"), ("k + 1", "k + 2"), ("after", "before"), ("ge=0", "ge=1")])
def test_a_pydantic_class_is_known_by_its_fields_and_validators(edit):
    pytest.importorskip("pydantic")
    source = """
        from pydantic import BaseModel, Field, field_validator
        class Inner(BaseModel):
            k: int = 1
        class Settings(BaseModel):
            inner: list[Inner]
            k: int = Field(0, ge=0)
            @field_validator("k", mode="after")
            @classmethod
            def raised(cls, k): return k + 1"""
    scopes = [{"__name__": "__main__"} for _ in range(3)]
    for scope, text in zip(scopes, (source, source, source.replace(*edit)), strict=True):
        exec(textwrap.dedent(text), scope)
    same, again, edited = (digest(scope["Settings"]) for scope in scopes)
    assert same == again != edited


def test_a_captured_array_changed_in_place_is_fitted_anew(study):
    weights = np.ones(3)

    def model(fold):
        return fold.X_validation @ weights

    one = study()
    before = one.run(model)["rmse"].value
    weights[1:] = 0
    assert one.run(model)["rmse"].value < before


SCRIPT = """
import sys
import numpy as np, pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
import foldwise as fw
from foldwise import models
WORDS = {"a", "b", "c", "d", "e"}
class Known(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None): return self
    def transform(self, X): return X[X.word.isin(WORDS) | X.word.map(lambda w: w in {"x", "y", "z"})]
table = pd.DataFrame({"word": list("abcde") * 12, "x": np.arange(60.0) % 7, "y": np.sin(np.arange(60))})
study = fw.Study(table, "y", cv=fw.kfold(2, repeats=1), store=sys.argv[1], n_jobs=1, test=0.2, infer=False)
own = make_pipeline(Known(), models.builtin("linear", study.data))
both = study.compare({"own": own, "trees": models.builtin("trees", study.data)})
print(sorted({*both["own"].served, *both["trees"].served}) == ["store"], study.test(own).looks)
"""


def test_keys_and_looks_hold_across_processes(store):
    def run(seed):
        command = [sys.executable, "-W", "error::UserWarning", "-c", SCRIPT, store]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True).split()

    assert [run("1"), run("2")] == [["False", "1"], ["True", "2"]]
