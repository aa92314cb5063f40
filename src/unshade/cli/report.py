"""Tell the person or program that ran the command what happened."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from unshade.files.batch import Outcome

FAILED, MISUSED, INTERRUPTED = 1, 2, 130  # exit codes
STALE_NAMED = 10


def say(message: str) -> None:
    """Print one line on standard error. Control characters in file names stay text."""
    visible = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    click.echo(f"unshade: {visible}", err=True)


def _json_line(outcome: Outcome) -> str:
    sources = [os.fspath(path) for path in outcome.job.sources]
    return json.dumps(
        {
            "input": sources[0] if len(sources) == 1 else sources,
            "output": None if outcome.status == "failed" else os.fspath(outcome.job.target),
            "status": outcome.status,
            "error": outcome.error or None,
            "stale": outcome.stale,
        }
    )


def _summarise(counts: Counter[str], stale: list[Path]) -> None:
    say(", ".join(f"{counts[status]} {status}" for status in ("written", "skipped", "failed")))
    if counts["skipped"]:
        say("skipped outputs already exist: pass --overwrite to replace them")
    if stale:
        names = ", ".join(map(str, stale[:STALE_NAMED])) + (", ..." if stale[STALE_NAMED:] else "")
        say(f"{len(stale)} skipped and older than the input: {names}")


def report(outcomes: Iterable[Outcome], total: int, batch: bool, as_json: bool) -> bool:
    """Follow a run to its end, and return whether every job succeeded."""
    counts: Counter[str] = Counter()
    failures, stale = [], []
    stdout = sys.stdout  # a run on a cluster redirects it
    hidden = not batch or not sys.stderr.isatty() or (as_json and stdout.isatty())
    try:
        with click.progressbar(
            outcomes, total, show_pos=True, file=sys.stderr, hidden=hidden
        ) as bar:
            for outcome in bar:
                counts[outcome.status] += 1
                if as_json:
                    click.echo(_json_line(outcome), stdout)
                if outcome.stale:
                    stale.append(outcome.job.target)
                if outcome.status == "failed":
                    failures.append(outcome)
    finally:  # after Ctrl-C too
        for failure in failures:
            sources = failure.job.sources
            say(f"{sources[0]}: {failure.error}" if len(sources) == 1 else failure.error)
        if batch:
            _summarise(counts, stale)
    return not failures
