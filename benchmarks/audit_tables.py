"""Generated tables for `benchmarks.audit`: clean ones, many of them awkward, and ones with a planted leak.

Each maker adds to a `Draft`: random columns of mixed kinds, and a signal that some of them carry.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

CLEAN, LEAKY = {}, {}


class Draft:
    def __init__(self, rng):
        self.rng, self.n = rng, int(np.exp(rng.uniform(np.log(200), np.log(2500))))
        self.classes = bool(rng.random() < 0.4)
        width = int(rng.integers(4, 13))
        normal = rng.normal(size=(self.n, width)) + rng.uniform(0, 1) * rng.normal(size=(self.n, 1))
        shapes = [
            lambda z: z,
            lambda z: z.round(2),
            lambda z: np.exp(z).round(2),
            lambda z: (40 + 12 * z).round(),
            lambda z: np.array(list("abcd"))[np.digitize(z, [-1, 0, 1])],
        ]
        picks = [0, 1, *rng.integers(0, len(shapes), width - 2)]
        self.X = pd.DataFrame({f"v{at}": shapes[pick](normal[:, at]) for at, pick in enumerate(picks)})
        self.signal = unit(normal[:, :3] @ rng.normal(size=3)) * rng.uniform(0.3, 1.2)
        self.noise = rng.normal(size=self.n) * rng.uniform(0.4, 1)
        self.groups = self.order = self.leaking = self.real = None  # what an honest score takes
        self.y = None

    def levels(self, count):
        return self.rng.integers(0, count, self.n)

    def per(self, codes):
        return self.rng.normal(size=codes.max() + 1)[codes]

    def entities(self):
        self.groups = self.levels(max(30, self.n // int(self.rng.integers(4, 25))))
        self.signal = self.signal + self.per(self.groups) * self.rng.uniform(1, 2)
        return self.groups

    def dates(self, days):
        stamps = pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D")
        return stamps if self.rng.random() < 0.5 else stamps.strftime("%Y-%m-%d")

    def target(self):
        if self.y is None:
            latent = self.signal + self.noise
            self.y = (
                (latent > np.quantile(latent, self.rng.uniform(0.5, 0.8))) * 1 if self.classes else latent
            )
        return self.y

    def keep(self, rows):
        self.X, self.y, self.n = self.X.iloc[rows].reset_index(drop=True), self.target()[rows], len(rows)

    def name(self, *choices):
        return str(self.rng.choice(choices))


def unit(values):
    return (values - values.mean()) / values.std()


def clean(maker):
    CLEAN[maker.__name__.replace("_", " ")] = maker
    return maker


def leaky(code):
    def register(maker):
        LEAKY[maker.__name__.replace("_", " ")] = maker, code
        return maker

    return register


@clean
def mixed_columns(d):
    d.X.loc[d.rng.random(d.n) < 0.2, "v1"] = np.nan


@clean
def few_coarse_columns(d):
    d.X = pd.DataFrame({f"q{at}": d.levels(d.rng.integers(2, 9)) for at in range(d.rng.integers(2, 8))})
    d.signal = unit(d.X["q0"].to_numpy())


@clean
def correlated_ratings(d):
    answers = d.signal[:, None] + d.rng.normal(size=(d.n, d.rng.integers(4, 15))) * d.rng.uniform(0.3, 1)
    d.X = pd.DataFrame((3 + answers).round().clip(1, 5)).add_prefix("q")


@clean
def one_hot_columns(d):
    codes = d.levels(d.rng.integers(10, 60))
    d.X = pd.get_dummies(pd.DataFrame({"a": codes, "b": d.levels(4)}).astype(str))
    d.signal = d.per(codes)


@clean
def code_beside_its_encoding(d):
    codes = d.levels(d.rng.integers(25, 80))
    d.signal = d.signal + d.per(codes) * d.rng.uniform(0, 1)
    bits = pd.DataFrame(codes[:, None] >> np.arange(7) & 1)
    blocks = [pd.get_dummies(codes), pd.get_dummies(codes, drop_first=True), bits, pd.DataFrame(codes)]
    d.X = d.X.join(blocks[d.rng.integers(4)].add_prefix("e"))
    d.X["item"] = list(map(d.name("k{}", "E1{:02}").format, codes))


@clean
def codes_that_end_in_a_step(d):
    steps = d.levels(d.rng.integers(25, 80))
    d.X["sample"] = [f"{row}_{step}" for row, step in enumerate(steps)]
    d.X["v0"] += unit(steps) * d.rng.uniform(1, 10)
    d.signal = d.signal + np.sin(steps / 10)


@clean
def powers_of_rounded_numbers(d):
    a, b = d.levels(d.rng.integers(25, 200)), d.levels(d.rng.integers(1, 12))
    d.X, d.signal = pd.DataFrame({"a": a, "a2": a**2, "a3": a**3, "b": b, "ab": a * b}), unit(a)


@clean
def many_rows_of_zeros(d):
    d.X = d.X.select_dtypes("number").mul(d.rng.random(d.n) < 0.6, axis=0)
    d.X["kind"] = d.levels(d.rng.integers(1, 30))


@clean
def category_with_an_effect(d):
    codes = d.levels(d.rng.integers(8, 80))
    d.X[d.name("colour", "job", "product", "zip")] = (
        codes if d.rng.random() < 0.5 else [f"k{c}" for c in codes]
    )
    d.signal = d.signal + d.per(codes)


@clean
def state_with_its_own_columns(d):
    codes = d.levels(50)
    d.X[d.name("state", "area")] = [f"{chr(65 + c // 8)}{chr(65 + c % 8)}" for c in codes]
    d.X = d.X.assign(**{f"s{at}": d.per(codes) for at in range(3)})
    d.signal = d.signal + d.X["s0"].to_numpy()


@clean
def age_with_its_correlates(d):
    age = d.levels(60) + 18
    d.X = d.X.assign(age=age, tenure=age - 18 + d.levels(3), band=age // 10)
    d.signal = d.signal + np.sin(age / 12)


@clean
def identifier_with_no_effect(d):
    d.X["customer_id"] = d.levels(d.n // 5)


@clean
def shuffled_row_codes(d):
    d.X["id"] = [f"{code // 10:03}-{code % 10}" for code in d.rng.permutation(d.n)]


@clean
def birth_date_with_an_effect(d):
    days = d.levels(20_000)
    d.X[d.name("birth_date", "dob", "issued")] = d.dates(-days)
    d.signal = d.signal + [unit(days), unit(days) ** 2, days > 12_000][d.rng.integers(3)]


@clean
def date_with_no_effect(d):
    d.X["date"] = d.dates(np.sort(d.levels(d.rng.integers(30, 2000))))


@clean
def duration_with_an_effect(d):
    d.X["wait_time"], d.X["hour"] = d.rng.gamma(2, 10, d.n).round(1), d.levels(24)
    d.signal = d.signal + np.log1p(d.X["wait_time"].to_numpy()) + np.sin(d.X["hour"].to_numpy() / 4)


@clean
def strong_predictors(d):
    d.signal, d.noise = d.X["v0"].to_numpy() + d.rng.uniform(0, 1) * d.X["v1"].to_numpy(), d.noise / 5


@clean
def well_separated_classes(d):
    d.y, d.classes = d.levels(d.rng.integers(2, 5)), True
    for name in ("v0", "v1"):
        d.X[name] += d.y * d.rng.uniform(2, 8)


@clean
def informative_gaps(d):
    d.X.loc[d.signal + d.noise + d.rng.normal(size=d.n) * 1.5 > 1, "v1"] = np.nan


@clean
def rare_class(d):
    d.y, d.classes = (d.signal + d.noise > np.quantile(d.signal + d.noise, 0.96)) * 1, True


@clean
def wide_spectra(d):
    d.keep(np.arange(80))
    d.X = pd.DataFrame(d.rng.normal(size=(80, 6)) @ d.rng.normal(size=(6, 150)).cumsum(axis=1)).add_prefix(
        "w"
    )
    d.X += d.rng.normal(size=d.X.shape) * 0.1
    d.y, d.classes = unit(d.X["w70"].to_numpy()) + d.noise[:80] / 4, False


@clean
def sorted_by_the_target(d):
    d.keep(np.argsort(d.target()))


@leaky("duplicates")
def copies(d):
    d.groups = d.rng.permutation(np.r_[: d.n, d.rng.integers(0, d.n, int(d.n * d.rng.uniform(0.3, 2)))])
    d.keep(d.groups)


def _oversample(d):
    d.y, d.classes = (
        (d.signal + d.noise > np.quantile(d.signal + d.noise, d.rng.uniform(0.8, 0.95))) * 1,
        True,
    )
    d.groups = np.r_[: d.n, d.rng.choice(np.flatnonzero(d.y), d.n - 2 * d.y.sum())]
    d.keep(d.groups)


@leaky("duplicates")
def oversampled_copies(d):
    _oversample(d)


@leaky("duplicates prepared-outside")
def jittered_copies(d):
    d.X = d.X.select_dtypes("number")
    (copies if d.rng.random() < 0.5 else _oversample)(d)
    d.X += d.rng.normal(size=d.X.shape) * d.X.std().to_numpy() * d.rng.uniform(0.002, 0.05)


@leaky("prepared-outside")
def synthetic_oversampling(d):
    from scipy.spatial import KDTree

    d.X = d.X.select_dtypes("number").assign(extra=d.rng.normal(size=d.n))
    d.signal, d.real = d.signal / 3, np.arange(d.n)
    _oversample(d)
    X, new = d.X.to_numpy(copy=True), np.arange(len(d.real), d.n)
    rare = X[d.real][d.y[d.real] == 1]
    others = rare[KDTree(rare).query(X[new], k=6)[1][np.arange(len(new)), d.rng.integers(1, 6, len(new))]]
    X[new] += d.rng.random((len(new), 1)) * (others - X[new])
    d.X, d.groups = pd.DataFrame(X, columns=d.X.columns), None


def _traits(d, codes, count, blur):
    for at in range(count):
        d.X[f"t{at}"] = d.per(codes) + blur * d.rng.normal(size=d.n)


@leaky("group")
def named_entities(d):
    codes = d.entities()
    d.X[d.name("patient_id", "Customer", "unitNo")] = codes + 1000
    _traits(d, codes, d.rng.integers(2, 8), d.rng.uniform(0, 0.3))


@leaky("group")
def unnamed_entities(d):
    codes = d.entities()
    d.X["a"] = codes if d.rng.random() < 0.5 else [f"n{code}" for code in codes]
    _traits(d, codes, d.rng.integers(2, 8), d.rng.uniform(0, 0.3))


@leaky("group")
def entities_in_a_prefix(d):
    codes, mark = d.entities(), d.name("_", "-", "/")
    d.X["sample"] = [f"R{code}{mark}{row}" for row, code in enumerate(codes)]
    _traits(d, codes, d.rng.integers(2, 8), d.rng.uniform(0, 0.3))


@leaky("group")
def entities_in_a_suffix_or_middle(d):
    codes, form = d.entities(), d.name("{1}_R{0}", "scan-{1}-R{0}.png", "v{1}R{0}", "{1}/R{0}/{1}.wav")
    d.X["sample"] = [form.format(code, row) for row, code in enumerate(codes)]
    _traits(d, codes, d.rng.integers(2, 8), d.rng.uniform(0, 0.3))


@leaky("group")
def one_constant_column(d):
    codes = d.entities()
    _traits(d, codes, 1, 0)
    if d.rng.random() < 0.6:
        d.X[d.name("customer_id", "a")] = codes


@leaky("group time")
def daily_shocks(d):
    d.X["date"] = d.dates(d.entities())


@leaky("time")
def a_series_in_time(d):
    d.order = np.arange(d.n) // d.rng.integers(1, 5)
    walk = lfilter([1], [1, -d.rng.choice([0.8, 0.95, 1])], d.rng.normal(size=d.n))[d.order]
    d.signal = d.signal + unit(walk) * d.rng.uniform(0.7, 2)
    if d.rng.random() < 0.7:
        d.X["when"] = d.dates(d.order)
    else:
        days = pd.DatetimeIndex(d.dates(d.order))
        d.X = d.X.assign(year=days.year, month=days.month, day=days.day)


@leaky("space")
def neighbours_on_a_map(d):
    places, centres = d.rng.uniform(0, 8, (d.n, 2)), d.rng.uniform(0, 8, (150, 2))
    field = np.exp(-((places[:, None] - centres) ** 2).sum(axis=2) / 0.4) @ d.rng.normal(size=150)
    d.X["lon"], d.X["lat"] = places.T
    d.signal, d.groups = d.signal + 2 * unit(field), (places // 2 @ [4, 1]).astype(int)


def _leak(d, **columns):
    d.X, d.leaking = d.X.assign(**columns), list(columns)


@leaky("target-leak")
def category_from_the_target(d):
    y = d.target()
    codes = (
        y * 3 + d.levels(d.rng.integers(1, 4))
        if d.classes
        else pd.qcut(y, d.rng.integers(2, 8), labels=False)
    )
    codes = np.where(d.rng.random(d.n) < d.rng.choice([0, 0.005]), d.rng.permutation(codes), codes)
    _leak(d, z=[f"k{code}" for code in codes])


@leaky("target-leak")
def target_on_another_scale(d):
    y = d.target()
    _leak(d, z=(np.exp(y) if d.rng.random() < 0.5 else 3 * y + 7) + d.rng.normal(size=d.n) * 0.002)


@leaky("target-leak")
def exact_sum_or_product(d):
    d.classes = False
    y, part = np.exp(d.target() / 3) * 100, d.rng.uniform(1, 50, d.n)
    d.y = y.round(2)
    _leak(
        d,
        z1=part.round(2),
        z2=[y - part, y + 20 * part.round(2), y / part.round(2)][d.rng.integers(3)].round(3),
    )


@leaky("target-leak")
def exact_rule_of_categories(d):
    d.classes, other = True, d.levels(3)
    _leak(d, z1=other, z2=(other + d.target()) % 3)


@leaky("target-leak")
def gaps_that_fix_the_class(d):
    d.classes = True
    _leak(
        d, z=np.where((d.target() == 1) & (d.rng.random(d.n) < d.rng.uniform(0.5, 1.1)), d.levels(99), np.nan)
    )
