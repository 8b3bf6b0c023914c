"""Running jobs through joblib, on whichever backend is configured."""

from typing import Any

from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

from foldwise.request import Request
from foldwise.shortcuts import Job
from foldwise.shortcuts.serve import Done


def backend_chosen() -> bool:
    """Whether `joblib.parallel_config` names a backend, or asks for threads."""
    backend, _ = get_active_backend()
    # joblib makes its default backend anew each time, and keeps one that was chosen.
    return backend is get_active_backend()[0] or bool(getattr(backend, "uses_threads", False))


def run_in_joblib(request: Request, jobs: list[Job], done: Done, **options: Any) -> None:
    """`options` go to `joblib.Parallel`."""
    streams = get_active_backend()[0].supports_return_generator
    parallel = Parallel(return_as="generator" if streams else "list", **options)
    parts = parallel(delayed(job.run)(request.slice(job.tile)) for job in jobs)
    for job, part in zip(jobs, parts, strict=True):
        done(job, request.slice(job.tile), part)
