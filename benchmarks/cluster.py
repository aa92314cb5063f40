"""`python -m benchmarks.cluster PHOTO`: Ray's throughput beside the folder command's."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

from benchmarks.folder_rate import Rate, folder_rate
from benchmarks.sizes import saved_at
from benchmarks.timing import Cost, cost

COPIES = {0.3: 1000, 12: 200, 48: 40}  # by megapixels
LISTED = 50_000


def resuming_cost(files: int) -> Cost:
    """Return the cost of planning a batch whose outputs all exist."""
    with TemporaryDirectory() as inputs, TemporaryDirectory() as outputs:
        for number in range(files):
            for folder in inputs, outputs:
                Path(folder, f"{number}.jpg").touch()
        return cost([sys.executable, "-m", "unshade", inputs, "-o", outputs, "--ray", "local"])


@click.command(context_settings={"show_default": True})
@click.argument("photo", type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=3)
@click.option("--only", type=float, metavar="MP", help="One size: 0.3, 12 or 48.")
def main(photo: Path, rounds: int, only: float | None) -> None:
    """Run both in turn on copies of PHOTO, at three sizes, and print the medians."""
    cores = cv2.getNumberOfCPUs()
    print("| JPEGs | Folder command, a core | Ray, a core | Ratio | CPU time a photo | Start-up |")
    print("| --- " * 6 + "|")
    for megapixels in [only] if only else COPIES:
        copies = COPIES[megapixels]
        with TemporaryDirectory() as scratch:
            sized = saved_at(photo, megapixels, Path(scratch))
            pairs = [
                (folder_rate(sized, copies), folder_rate(sized, copies, "--ray", "local"))
                for _ in range(rounds)
            ]
        plain, ray = (Rate(*medians) for medians in np.median(pairs, axis=0))
        print(
            f"| {copies:,} of {megapixels:g} MP | {plain.photos_a_second / cores:.1f}/s "
            f"| {ray.photos_a_second / cores:.1f}/s "
            f"| {ray.photos_a_second / plain.photos_a_second:.2f}x "
            f"| {plain.cpu_seconds * 1000:.0f} and {ray.cpu_seconds * 1000:.0f} ms "
            f"| {plain.start_seconds:.1f} and {ray.start_seconds:.1f} s |",
            flush=True,
        )
    if not only:
        seconds, megabytes = np.subtract(resuming_cost(LISTED + 1), resuming_cost(1))
        print(f"\nPlanning {LISTED:,} files: {seconds:.1f} s and {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
