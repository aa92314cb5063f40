"""The flags that name the folders of real photos, and the loading of them."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial, wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click
import numpy as np

from training.generate import fronts, pages, shadows, walls
from training.generate.blocks import Stock
from training.generate.camera import develop, expose, frame
from training.generate.chance import Rng, Shape, pick
from training.generate.scenes import Library
from training.loop import EXISTING
from training.scene.labels import (
    Labelled,
    from_mask,
    from_pair,
    from_taught_mask,
    label_folder,
    load_small,
    stored,
)

Folders = Sequence[tuple[Path, Path]]


def _wall(rng: Rng, stock: Stock, shape: Shape) -> Labelled:
    view, cover = walls.wall(rng, stock, shape)
    room, cast = shadows.room_light(rng, shape) * 0.6, shadows.shadow_light(rng, cover)
    photo = develop(rng, view * np.exp(room - room.max() + cast), noisy=True)
    return replace(Labelled.lit(photo), depth=stored(cast), shadow=(cover > 0.4) * np.uint8(255))


def _sign(stock: Stock, seed: int) -> Labelled:
    """Photograph print, a wall or a shop front in gentle shading, which is no cast shadow."""
    rng, shape = np.random.default_rng(seed), (384, 448)
    if rng.random() < 0.65:
        return _wall(rng, stock, shape)
    if rng.random() < 0.3:
        fronts.hang_sign(rng, stock, view := fronts.front(rng, stock, shape))
    else:
        kind = pick(rng, [pages.sign] * 4 + [pages.slide, pages.magazine, pages.document])
        view, _ = frame(rng, stock, kind(rng, stock), shape, handheld=True)
    light = shadows.room_light(rng, view.shape) * 0.6
    return Labelled.lit(develop(rng, expose(rng, view, light - light.max()), noisy=True))


def load_library(
    pairs: Folders,
    masks: Folders,
    everyday: Sequence[Path],
    taught: Folders,
    pictures: Path,
    fonts: Path,
    signs: int,
) -> Library:
    stock = Stock.load(fonts, pictures)
    with ThreadPoolExecutor() as pool:

        def lit(folders: Iterable[Path]) -> list[Labelled]:
            files = [file for folder in folders for file in sorted(folder.iterdir())]
            return list(map(Labelled.lit, pool.map(load_small, files)))

        free, unlabelled = lit(folder for _, folder in pairs), lit(everyday)
        made = list(pool.map(partial(_sign, stock), range(signs)))
    return Library(
        stock,
        [photo for folders in pairs for photo in label_folder(from_pair, *folders)],
        [label_folder(from_mask, *folders) for folders in masks],
        free,
        unlabelled,
        [photo for folders in taught for photo in label_folder(from_taught_mask, *folders)],
        made,
    )


def library_flags(signs: int) -> Callable[..., Any]:
    """Add the flags to a command, which gets one argument, `library`, with this many signs."""
    folders = {"type": (EXISTING, EXISTING), "multiple": True, "required": True}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option("--pairs", **folders, metavar="SHADOWED FREE", help="As in SRD or ISTD.")
        @click.option(
            "--masks", **folders, metavar="PHOTOS MASKS", help="As in SBU; the best first."
        )
        @click.option("--everyday", type=EXISTING, multiple=True, help="Photos with no labels.")
        @click.option(
            "--taught",
            **folders | {"required": False},
            metavar="PHOTOS MASKS",
            help="From the teacher.",
        )
        @click.option("--pictures", type=EXISTING, required=True, help="Photos to print on signs.")
        @click.option("--fonts", type=EXISTING, default="/usr/share/fonts")
        @click.option("--signs", default=signs, help="How many signs to generate.")
        @wraps(command)
        def with_library(**given: Any) -> None:
            library = load_library(*map(given.pop, signature(load_library).parameters))
            command(library=library, **given)

        return with_library

    return decorate
