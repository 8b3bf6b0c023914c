"""Race foldwise against scikit-learn, and against the specialist for each workload.

Ratio       scikit-learn's time over that of foldwise.model_selection: the same call, interleaved, each
            at the better of n_jobs=1 and n_jobs=2, best of five runs or of those that start within 1.5 s
In fits     foldwise's time over that of one fit on all rows
Study       Study's time over foldwise.model_selection's, on the same folds (target: at most 1.5)
Specialist  its time over foldwise's (target: at least 2); see benchmarks/requirements.txt
Difference  the largest, between any score of foldwise and scikit-learn's
Peak        the memory that Python and NumPy add to foldwise's process at n_jobs=1
"""

import argparse
import os
import sys
from pathlib import Path

from benchmarks.speed import measure, report
from benchmarks.speed.tables import Tables
from benchmarks.speed.workloads import WORKLOADS


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="workloads:\n" + "\n".join(f"  {each.key:28}{each.title}" for each in WORKLOADS),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("filters", nargs="*", metavar="FILTER", help="part of a workload's name")
    parser.add_argument("--seed", type=int, default=0, help="changes the data and the shapes")
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the rows; above 1, compares growth with one fit's"
    )
    parser.add_argument("--cpu", action="store_true", help="one-thread CPU time, for a busy machine")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the table here too")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios, as .svg or .png")
    options = parser.parse_args()
    chosen = [w for w in WORKLOADS if any(part.lower() in w.key for part in options.filters or [""])]
    if not chosen:
        parser.error(f"No workload matches {' or '.join(options.filters)}. --help lists them.")
    if options.chart and options.scale > 1:
        parser.error("--chart draws the ratios, which a --scale above 1 does not measure.")
    if options.cpu:
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # LightGBM counts the cores for itself
    lines = []
    for line in (_growth if options.scale > 1 else _comparison)(list(_installed(chosen)), options):
        print(line, flush=True)
        lines.append(line)
    if options.markdown:
        options.markdown.write_text("\n".join(lines) + "\n")


def _installed(workloads):
    for workload in workloads:
        try:
            workload.make(Tables(seed=0, scale=0))
        except ModuleNotFoundError as error:
            print(f"Left out: {workload.title}. {error.name} is not installed.", file=sys.stderr)
        else:
            yield workload


def _comparison(workloads, options):
    yield report.heading(report.COMPARISON)
    measured = []
    for workload in workloads:
        measured.append(measure.compare(workload, options.seed, options.scale, cpu=options.cpu))
        yield report.comparison_line(measured[-1])
    yield "\n" + report.summary(measured)
    if options.chart:
        report.chart(measured, options.chart)


def _growth(workloads, options):
    yield report.heading(report.GROWTH)
    for workload in workloads:
        grown = measure.growth(workload, options.seed, options.scale, cpu=options.cpu)
        yield report.growth_line(workload, grown)


if __name__ == "__main__":
    main()
