"""Print results as Markdown."""

from collections.abc import Iterable

Row = tuple[str, ...]


def print_table(rows: Iterable[Row]) -> None:
    header, *body = rows
    for row in header, ["---"] * len(header), *body:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
