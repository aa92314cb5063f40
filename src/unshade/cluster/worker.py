"""What runs on the cluster: workers, and the ledger that stops a file from killing them forever."""

import pickle
import socket
from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import ray

from unshade.files.batch import Existing, Outcome, run_job
from unshade.files.convert import Recipe
from unshade.files.plan import Job

MOST_DEATHS = 2  # of workers, in the middle of one file


class Ledger:
    """Counts work that was begun and not ended, which Ray would retry without limit."""

    def __init__(self) -> None:
        self._begun: Counter[object] = Counter()

    def begin(self, work: object) -> int:
        """Return how often this work has been left unfinished."""
        self._begun[work] += 1
        return self._begun[work] - 1

    def end(self, work: object) -> None:
        del self._begun[work]


class Worker:
    """Does parcels of jobs on one core. Its process loads each model once."""

    def __init__(self, recipe: Recipe, existing: Existing, ledger: Any, marker: Path) -> None:
        cv2.setNumThreads(1)
        self._recipe, self._existing, self._ledger = recipe, existing, ledger
        self._marker = marker

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        jobs: list[Job] = pickle.loads(row["jobs"])
        if not self._marker.exists():  # it would fill its own disk, and report success
            cause = f"the node {socket.gethostname()} does not share {self._marker.parent}"
            outcomes = [Outcome(job, "failed", cause) for job in jobs]
        elif ray.get(self._ledger.begin.remote(row["number"])):
            outcomes = [self._again(job) for job in jobs]
        else:
            outcomes = [run_job(job, self._recipe, self._existing) for job in jobs]
        return {"outcomes": pickle.dumps([(each.status, each.error) for each in outcomes])}

    def _again(self, job: Job) -> Outcome:
        """Do a job from a parcel whose worker died."""
        if ray.get(self._ledger.begin.remote(job.target)) >= MOST_DEATHS:
            return Outcome(job, "failed", "workers keep dying on it, most likely out of memory")
        outcome = run_job(
            job, self._recipe, "overwrite" if self._existing == "overwrite" else "skip"
        )
        ray.get(self._ledger.end.remote(job.target))
        # The output was missing when the run began, so the dead worker wrote it.
        return Outcome(job, "written") if outcome.status == "skipped" else outcome
