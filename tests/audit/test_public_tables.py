"""Public tables whose traps are known, with only the target named."""

import pytest
from sklearn import datasets

import foldwise as fw
from foldwise import audit
from foldwise.engine import Engine
from tests.audit.tables import audited, codes, inferred


@pytest.fixture
def examine(shared):
    def examined(name, target, **options):
        table = fw.read_table(shared / "data" / name)
        study = inferred(table, target or table.columns[-1], **options)
        return study, {each.code: each for each in reversed(audit.audit(Engine(1), *study, quick=True))}

    return examined


def test_patients(examine):
    study, found = examine("parkinsons_updrs.data", "total_UPDRS", drop="motor_UPDRS")
    assert study.data.group.names == ("subject#",) and list(found) == ["group"]
    assert found["group"].with_leak > 0.9 and found["group"].without_leak < 0


def test_mice(examine):
    study, found = examine("Data_Cortex_Nuclear.csv", "class")
    assert study.data.group.names == ("MouseID",) and study.data.group.codes.max() == 71
    assert found["target-leak"].columns == ("Genotype", "Treatment", "Behavior")


def test_bicycles(examine):
    study, found = examine("hour.csv", "cnt")
    assert study.plan.kind == "walk_forward" and found["target-leak"].columns == ("casual", "registered")


def test_wines(examine):
    study, found = examine("winequality-white.csv", "quality", task="regression")
    assert study.data.group.codes.max() + 1 == 4898 - 937
    full = audit.audit(Engine(1), *study)[0]
    assert (full.with_leak, full.without_leak) == pytest.approx((0.47, 0.36), abs=0.02)
    assert list(found) == ["duplicates"]


def test_passengers(examine):
    study, found = examine("titanic3.csv", "survived")
    leak = found["target-leak"]
    assert not study.data.structured and leak.columns == ("boat", "body")
    assert (leak.with_leak, leak.without_leak) == pytest.approx((0.99, 0.85), abs=0.03)


def test_firms(examine):
    _, found = examine("grunfeld.csv", "invest")
    assert found["group"].columns == ("firm",) and "panel" in found["group"].message


def test_houses(examine):
    study, found = examine("housing.csv", "median_house_value")
    assert not study.data.structured and list(found) == ["space"]


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("mammography.csv", None),
        ("Raisin_Dataset.xlsx", "Class"),
        ("gasoline.csv", "octane"),
        ("emotions.csv", [f"class{i}" for i in range(1, 7)]),
    ],
)
def test_tables_with_no_leak(examine, name, target):
    study, found = examine(name, target)
    assert not study.data.structured and found.keys() <= {"rare-class", "prepared-outside"}
    assert not any(each.leak for each in found.values())


@pytest.mark.parametrize("name", ["iris", "digits", "breast_cancer", "wine", "diabetes"])
@pytest.mark.parametrize("as_frame", [False, True])
def test_scikit_learns_tables(name, as_frame):
    assert codes(audited(*getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=as_frame))) == []
