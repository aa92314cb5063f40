"""Hand a batch's jobs to Ray Data, and collect what became of them."""

import logging
import os
import pickle
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from unshade.cluster.connection import check_address, connected
from unshade.errors import UnshadeError
from unshade.files.atomic import blaming_disk, scratch_name
from unshade.files.batch import Existing, Outcome, settled
from unshade.files.convert import Recipe
from unshade.files.plan import STANDARD_STREAM, Job

LARGEST_PARCEL = 64  # jobs
PARCELS_A_WORKER = 16  # at least, so that all workers end at about the same time


def _parcels(jobs: Sequence[Job], workers: int) -> list[dict[str, object]]:
    def packed(parcel: Sequence[Job]) -> bytes:
        # Pickled, since Arrow's strings cannot hold every file name.
        return pickle.dumps(
            [
                replace(
                    job,
                    sources=tuple(path.absolute() for path in job.sources),
                    target=job.target.absolute(),
                )
                for job in parcel
            ]
        )

    size = min(max(len(jobs) // (workers * PARCELS_A_WORKER), 1), LARGEST_PARCEL)
    starts = range(0, len(jobs), size)
    return [{"number": start, "jobs": packed(jobs[start : start + size])} for start in starts]


@contextmanager
def _marker(jobs: Sequence[Job]) -> Iterator[Path]:
    """Yield a hidden file near the outputs, by which a worker can tell that it shares them."""
    folders = (next(filter(os.path.isdir, job.target.absolute().parents)) for job in jobs)
    writable = (folder for folder in folders if os.access(folder, os.W_OK))
    marker = scratch_name(next(writable, jobs[0].target.absolute().parent))
    with blaming_disk(marker.parent):
        marker.touch()
    try:
        yield marker
    finally:
        marker.unlink(missing_ok=True)


def _results(
    jobs: Sequence[Job], recipe: Recipe, existing: Existing, cores: int | None, address: str
) -> Generator[Outcome, None, None]:
    with connected(address, cores), _marker(jobs) as marker:
        import ray.data

        from unshade.cluster.worker import Ledger, Worker

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        context.execution_no_progress_timeout_s = -1  # a parcel of long PDFs can take hours
        context.execution_options.preserve_order = True
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        ledger = ray.remote(Ledger).options(num_cpus=0, label_selector=here).remote()
        workers = min(cores or max(int(ray.cluster_resources().get("CPU", 0)), 1), len(jobs))
        parcels = _parcels(jobs, workers)
        done = ray.data.from_items(parcels, override_num_blocks=len(parcels)).map(
            Worker,
            fn_constructor_args=(recipe, existing, ledger, marker),
            compute=ray.data.ActorPoolStrategy(size=workers),
            num_cpus=1,
        )
        try:
            results = (each for row in done.iter_rows() for each in pickle.loads(row["outcomes"]))
            for job, (status, error) in zip(jobs, results, strict=True):
                yield Outcome(job, status, error)
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise UnshadeError(f"the cluster stopped the run: {cause}") from error


def run_on_cluster(
    jobs: Sequence[Job], recipe: Recipe, existing: Existing, cores: int | None, address: str
) -> Iterator[Outcome]:
    """Yield each job's outcome, as `run_jobs` does. Only jobs that need work go to the cluster.

    Raises:
        UnshadeError: The cluster cannot be used.
    """
    check_address(address)
    if STANDARD_STREAM in (jobs[0].sources[0], jobs[0].target):
        raise UnshadeError("--ray works on files, not on standard input or output")

    def outcomes() -> Iterator[Outcome]:
        known = [settled(job, existing) for job in jobs]
        waiting = [job for job, outcome in zip(jobs, known, strict=True) if not outcome]
        with closing(_results(waiting, recipe, existing, cores, address)) as results:
            for outcome in known:
                yield outcome or next(results)

    return outcomes()
