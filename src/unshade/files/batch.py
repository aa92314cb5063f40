"""Run many jobs so that one bad file stops nothing, and a stopped run can carry on."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from unshade.errors import UnshadeError
from unshade.files.convert import Recipe, convert
from unshade.files.failures import cause_of
from unshade.files.parallel import in_order, share_cores
from unshade.files.plan import STANDARD_STREAM, Job
from unshade.images.formats import PDF, named_format

Existing = Literal["refuse", "skip", "overwrite"]


@dataclass(frozen=True)
class Outcome:
    """What became of a job. `stale` marks a skipped output that is older than its input."""

    job: Job
    status: Literal["written", "skipped", "failed"]
    error: str = ""
    stale: bool = False


def _attempt(job: Job, step: Callable[[], Outcome | None]) -> Outcome | None:
    """Report any failure of a step instead of raising it."""
    try:
        return step()
    except Exception as error:  # a fault of ours must not cost the rest of the batch either
        return Outcome(job, "failed", cause_of(error))


def settled(job: Job, existing: Existing) -> Outcome | None:
    """Return the outcome of a job that is to be skipped or refused, or None if it is to be done."""

    def check() -> Outcome | None:
        if job.problem:
            raise UnshadeError(job.problem)
        if job.target != STANDARD_STREAM and os.path.lexists(job.target):
            if not job.target.is_file():
                raise UnshadeError(f"{job.target} exists and is not a regular file")
            if existing == "refuse":
                raise UnshadeError(f"{job.target} already exists: pass --overwrite to replace it")
            if existing == "skip":
                stale = job.target.stat().st_mtime < job.sources[0].stat().st_mtime
                return Outcome(job, "skipped", stale=stale)
        return None

    return _attempt(job, check)


def run_job(job: Job, recipe: Recipe, existing: Existing) -> Outcome:
    """Do a job, and report any failure instead of raising it."""
    return (
        settled(job, existing)
        or _attempt(job, partial(convert, job, recipe))
        or Outcome(job, "written")
    )


def run_jobs(
    jobs: Sequence[Job], recipe: Recipe, existing: Existing, cores: int | None
) -> Iterator[Outcome]:
    """Yield each job's outcome. Sets OpenCV's thread count for the whole process."""
    paged = any(job.format is PDF or named_format(job.target) is PDF for job in jobs)
    files_at_once, spare = share_cores(cores, len(jobs), paged)
    work = partial(run_job, recipe=replace(recipe, threads=spare), existing=existing)
    return in_order(work, jobs, files_at_once)
