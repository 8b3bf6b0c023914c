import pandas as pd
import pytest

from foldwise.tables import read_table


@pytest.mark.parametrize(
    ("name", "shape", "texts"),
    [
        ("parkinsons_updrs.data", (5875, 22), []),
        ("Data_Cortex_Nuclear.csv", (1080, 82), ["MouseID", "Genotype", "Treatment", "Behavior", "class"]),
        ("hour.csv", (17379, 17), []),
        ("grunfeld.csv", (220, 5), ["firm"]),
        ("mammography.csv", (11183, 7), []),
        ("titanic3.csv", (1309, 14), ["name", "sex", "ticket", "cabin", "embarked", "boat", "home.dest"]),
        ("winequality-white.csv", (4898, 12), []),
        ("gasoline.csv", (60, 402), []),
        ("housing.csv", (20640, 10), ["ocean_proximity"]),
        ("Raisin_Dataset.xlsx", (900, 8), ["Class"]),
        ("emotions.csv", (593, 78), []),
        ("Auto.csv", (392, 9), ["name"]),
    ],
)
def test_public_tables(shared, name, shape, texts):
    frame = read_table(shared / "data" / name)
    assert frame.shape == shape
    assert [column for column in frame if frame[column].dtype.kind == "O"] == texts


def test_a_header_one_name_short(shared):
    assert read_table(shared / "data/gasoline.csv")["octane"].tolist()[:3] == [85.3, 85.25, 88.45]


@pytest.mark.parametrize(
    "name", ["german-excel.csv", "unicode-text.txt", "title-and-empty-rows.csv", "month-first.csv"]
)
def test_saved_forms_equal_the_clean_one(shared, name):
    pd.testing.assert_frame_equal(
        read_table(shared / "inputs" / name), read_table(shared / "inputs/clean.csv")
    )
