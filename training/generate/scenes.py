"""Real photos made harder: dark things that are not shadow go on, and then shadows that are."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from training.generate import blocks, marks, shadows, walls
from training.generate.blocks import Stock
from training.generate.boards import board
from training.generate.camera import store
from training.generate.chance import (
    Rng,
    Shape,
    hue,
    ink_on,
    log_uniform,
    panel_colour,
    pick,
    ramp,
    tint,
    weighted,
)
from training.scene.labels import LOG_LIGHTS, Labelled
from unshade.light.features import LOG_LEVELS

LETTERING = 0  # a mark's kind; symbols count on from 1


@dataclass(frozen=True)
class Library:
    """What scenes are made from."""

    stock: Stock
    paired: list[Labelled]  # real shadows whose light is known
    masked: list[list[Labelled]]  # real shadows with a mask only; each list is drawn from equally
    lit: list[Labelled]
    everyday: list[Labelled]  # unlabelled, and taken to be lit, which most are
    taught: list[Labelled]  # everyday photos, with a model's masks
    signs: list[Labelled]  # generated close views of print and of walls


class Source(NamedTuple):
    """Photos, how often they are drawn, and the chance of each thing that is done to one."""

    photos: list[Labelled]
    weight: float
    shading: float
    paving: float = 0
    awning: float = 0
    recolouring: float = 0
    close_up: float = 0


class Mark(NamedTuple):
    kind: int
    place: tuple[slice, slice]
    cover: np.ndarray


@dataclass
class Scene:
    photo: np.ndarray  # HxWx3 uint8 RGB
    light: np.ndarray  # HxWx3 float32 log light
    shadow: np.ndarray  # HxW uint8
    known: np.ndarray  # HxW uint8: how far `light` can be trusted
    marks: list[Mark] = field(default_factory=list)
    boards: list[np.ndarray] = field(default_factory=list)  # HxW uint8 covers
    labelled: bool = True


def _view(rng: Rng, source: Shape, shape: Shape, share: float = 1) -> np.ndarray:
    """Return the affine map from a new view to the photo. Most views hold most of the photo."""
    span = np.array(shape[1::-1]) * (np.array(source[:2]) / shape[:2]).min() * share
    span *= pick(rng, [1.1, 1, 1, 0.85, 0.65]) * rng.uniform(0.85, 1.1, 2)
    turn = rng.normal(0, 0.1) * (rng.random() < 0.4) + np.pi / 2 * rng.integers(4) * (
        rng.random() < 0.2
    )
    linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = linear * span / shape[1::-1] * [pick(rng, [1, -1]), 1]
    centre = np.array(source[1::-1]) / 2 + rng.uniform(-0.5, 0.5, 2) * (source[1::-1] - span).clip(
        0
    )
    return np.hstack([linear, (centre - linear @ shape[1::-1] / 2)[:, None]])


def _warped(image: np.ndarray, view: np.ndarray, shape: Shape) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, view, shape[1::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)


def framed(rng: Rng, source: Labelled, shape: Shape, share: float = 1) -> Scene:
    view = _view(rng, source.photo.shape, shape, share)
    photo, depth, shadow, known = (
        _warped(plane, view, shape)
        for plane in (source.photo, source.depth, source.shadow, source.known)
    )
    return Scene(photo, cv2.LUT(depth, LOG_LIGHTS), shadow, known)


def _lay(
    scene: Scene, place: tuple[slice, slice], cover: np.ndarray, paint: np.ndarray
) -> np.ndarray:
    """Put paint under the scene's light, and so only where that is known. Return what it covers."""
    cover = cv2.bitwise_and(cover, cv2.compare(scene.known[place], 250, cv2.CMP_GT))
    lit = cv2.multiply(paint, cv2.exp(scene.light[place]), dtype=cv2.CV_8U)
    blocks.blend(scene.photo[place], cover, lit)
    return cover


def _spot(rng: Rng, shape: Shape, size: Shape) -> tuple[slice, slice]:
    top, left = (
        rng.integers(max(1, whole - part + 1))
        for whole, part in zip(shape[:2], size[:2], strict=True)
    )
    return np.s_[top : top + size[0], left : left + size[1]]


def _next_line(rng: Rng, scene: Scene, size: Shape) -> tuple[slice, slice] | None:
    """Return the place just under the last mark, if something of this size fits there."""
    rows, columns = scene.marks[-1].place
    top, left = rows.stop + rng.integers(1 + min(size) // 2), columns.start
    place = np.s_[top : top + size[0], left : left + size[1]]
    return place if scene.shadow[place].shape == size else None


def _free_spot(rng: Rng, scene: Scene, size: Shape) -> tuple[slice, slice] | None:
    for _ in range(4):
        under = _next_line(rng, scene, size) if scene.marks and rng.random() < 0.35 else None
        rows, columns = place = under or _spot(rng, scene.shadow.shape, size)
        if all(
            max(rows.start, a.start) >= min(rows.stop, a.stop)
            or max(columns.start, b.start) >= min(columns.stop, b.stop)
            for _, (a, b), _ in scene.marks
        ):
            return place
    return None


def _texture(
    rng: Rng, library: Library, shape: Shape, colour: np.ndarray, contrast: float
) -> np.ndarray:
    source = pick(rng, library.lit).photo
    texture = _warped(source, _view(rng, source.shape, shape), shape)
    gain = colour / (np.array(cv2.mean(texture)[:3]) + 1)
    mix = np.eye(3) * 0.5 + 0.5 / 3
    return cv2.transform(
        texture, np.hstack([mix * gain * contrast, (colour * (1 - contrast))[:, None]])
    )


def _dark(rng: Rng, ground: np.ndarray) -> np.ndarray:
    """Return a colour that could pass for shadow on `ground`."""
    if rng.random() < 0.4:
        return ground * rng.uniform(0.15, 0.6) * np.exp(tint(rng, 0.12))
    if rng.random() < 0.5:
        return rng.uniform(8, 95) * np.exp(np.array([-1, 0, 1]) * rng.uniform(-0.08, 0.25))
    return hue(rng, (0, 0.9), (0.03, 0.42))


def pave(rng: Rng, library: Library, scene: Scene) -> None:
    """Lay another, mostly darker, ground: beyond a straight edge, in bands or as tiles."""
    shape, angle = (
        scene.shadow.shape,
        rng.normal(np.pi / 2, 0.25) if rng.random() < 0.6 else rng.uniform(0, 7),
    )
    across, pattern = (
        ramp(shape, angle),
        weighted(rng, {"half": 5, "bands": 2, "tiles": 1.5, "patch": 2}),
    )
    if pattern == "half":
        inside = across > rng.uniform(0.3, 0.8)
    elif pattern == "patch":
        inside = blocks.outline(rng, shape) > 0
    else:
        inside = across * rng.uniform(1.5, 6) % 1 < rng.uniform(0.25, 0.6)
        if pattern == "tiles":
            inside ^= ramp(shape, angle + rng.normal(1.57, 0.3)) * rng.uniform(2, 6) % 1 < 0.5
    cover, ground = inside * np.uint8(255), blocks.ground(scene.photo)
    colour = _dark(rng, ground) if rng.random() < 0.75 else panel_colour(rng)
    paint = _texture(rng, library, shape, colour, rng.uniform(0.25, 1))
    if rng.random() < 0.4:
        joint = cv2.morphologyEx(
            cover, cv2.MORPH_GRADIENT, np.ones((rng.integers(2, 5),) * 2, np.uint8)
        )
        blocks.blend(paint, joint, ground * rng.uniform(0.1, 1.2))
    _lay(scene, np.s_[:, :], cv2.GaussianBlur(cover, (3, 3), 0.6), paint)


def glare(rng: Rng, scene: Scene) -> None:
    """Dim an evenly lit scene, and put a lamp or a bright window in it."""
    shape = scene.shadow.shape
    cover = np.zeros(shape, np.uint8)
    for _ in range(rng.integers(1, 4)):
        part = blocks.somewhere(rng, cover, *(shape * rng.uniform(0.08, 0.6, 2)))
        part |= blocks.outline(rng, part.shape)
    cover = shadows.blurred(cover, log_uniform(rng, 0.6, 14))
    scene.photo = cv2.convertScaleAbs(scene.photo, alpha=rng.uniform(0.4, 0.9))
    blocks.blend(scene.photo, cover, hue(rng, (0, 0.35), (0.85, 1)))


def write(rng: Rng, library: Library, scene: Scene, symbols: float) -> None:
    """Paint a line or a symbol where no other is: on the ground itself, or on a board."""
    shape, faces = scene.shadow.shape, library.stock.faces
    kind = 1 + int(rng.integers(marks.SYMBOLS)) if rng.random() < symbols else LETTERING
    turns = {0: 3.5, rng.normal(0, 0.12): 3.5, rng.normal(0, 0.5): 0 if kind else 2}
    turn = weighted(rng, turns | {rng.uniform(-3.2, 3.2): 0.5 if kind else 1})
    if kind:
        cover, height = marks.symbol(faces, kind - 1), log_uniform(rng, 0.07, 0.4)
    else:
        cover, height = marks.line(rng, faces), log_uniform(rng, 0.025, 0.32)
    cover = marks.posed(rng, cover, min(shape) * height, turn)
    boarded = rng.random() < 0.3
    margin = int(min(cover.shape) * rng.uniform(0.15, 0.9)) * boarded
    cover = cv2.copyMakeBorder(cover, *[margin] * 4, cv2.BORDER_CONSTANT)[: shape[0], : shape[1]]
    if (place := _free_spot(rng, scene, cover.shape)) is None:
        return
    ground = blocks.ground(scene.photo[place] / cv2.exp(scene.light[place]))
    if boarded:
        ground = _dark(rng, ground) if rng.random() < 0.45 else panel_colour(rng)
        board = _texture(rng, library, cover.shape, ground, rng.uniform(0, 0.15))
        _lay(scene, place, np.full_like(cover, 255), board)
    ink = _dark(rng, ground) if ground.mean() > 80 and rng.random() < 0.7 else ink_on(rng, ground)
    if rng.random() < 0.3:
        # Weathered, or on a ground of much its own brightness.
        ink = ground + (pick(rng, [ink, panel_colour(rng)]) - ground) * rng.uniform(0.35, 1)
    if rng.random() < 0.2:
        # An outline, or the side of a raised letter.
        edge = cv2.dilate(cover, np.ones((3, 3), np.uint8), anchor=rng.integers(3, size=2).tolist())
        _lay(scene, place, edge, blocks.flat(cover.shape, ink_on(rng, ink)))
    if rng.random() < 0.15:
        # Thin paint lets the ground show through, exactly as a shadow does.
        paint = cv2.multiply(
            scene.photo[place],
            cv2.exp(-scene.light[place]),
            scale=rng.uniform(0.15, 0.5),
            dtype=cv2.CV_8U,
        )
    else:
        paint = blocks.flat(cover.shape, ink)
    scene.marks.append(Mark(kind, place, _lay(scene, place, cover, paint)))


def post(rng: Rng, library: Library, scene: Scene) -> None:
    """Put up a signboard. It would hide any mark that is there already."""
    paint, outline, lines = board(rng, library.stock, scene.shadow.shape)
    scene.boards.append(outline := _lay(scene, np.s_[:, :], outline, paint))
    for line in lines:
        left, top, width, height = cv2.boundingRect(shown := cv2.min(line, outline))
        if min(width, height) > 3:
            place = np.s_[top : top + height, left : left + width]
            scene.marks.append(Mark(LETTERING, place, shown[place]))


def _silhouette(rng: Rng, library: Library, shape: Shape) -> np.ndarray:
    """Return the cover of a real shadow from another photo, or of a drawn one."""
    source = pick(rng, library.paired if rng.random() < 0.6 else library.masked[0])
    if rng.random() < 0.4 or not source.shadow[::4, ::4].any():
        return shadows.occlusion(rng, shape)
    outline = _warped(source.shadow, _view(rng, source.shadow.shape, shape), shape)
    # Masks are drawn roughly; this takes off the jags.
    smooth = cv2.blur(outline, (5, 5)).astype(np.float32) / 255
    edge = ((smooth - 0.5) * 5 + 0.5).clip(0, 1)
    return cv2.GaussianBlur(edge, (0, 0), log_uniform(rng, 0.3, 4))


def overhang(rng: Rng, library: Library, scene: Scene) -> np.ndarray:
    """Put up a dark awning, which is no part of the shadow under it. Return that one's light."""
    paint, outline, cover = walls.awning(rng, library.stock, scene.shadow.shape)
    _lay(scene, np.s_[:, :], outline, paint)
    cover *= rng.random() < 0.7
    return _cast(rng, scene, cover, shadows.shadow_light(rng, cover, sunlit=True))


def shade(rng: Rng, library: Library, scene: Scene) -> np.ndarray:
    """Label a new shadow on the scene, and return its log light."""
    shape = scene.shadow.shape
    if rng.random() < 0.25:
        real = framed(rng, pick(rng, library.paired), shape)
        light = cv2.GaussianBlur(real.light, (0, 0), 0.9) * log_uniform(rng, 0.45, 1.3)
        cover = real.shadow / np.float32(255)
    else:
        cover = _silhouette(rng, library, shape)
        # A little brightness in a dim scene is a lamp or the sky, not the only lit ground.
        cover = 1 - cover if cover.mean() > 0.72 else cover
        light = shadows.shadow_light(rng, cover, sunlit=rng.random() < 0.5)
    return _cast(rng, scene, cover, light)


def _cast(rng: Rng, scene: Scene, cover: np.ndarray, light: np.ndarray) -> np.ndarray:
    # The sun cannot be hidden twice.
    free = 1 - cv2.blur(scene.shadow, (3, 3)) / np.float32(255)
    # A camera's tone curve makes one shadow deeper on dark ground than on bright, or the reverse.
    brightness = cv2.blur(cv2.cvtColor(scene.photo, cv2.COLOR_RGB2GRAY), (3, 3)) / np.float32(255)
    reach = free * (1 + (0.5 - brightness) * np.float32(rng.uniform(-0.25, 0.7)))
    scene.shadow = np.maximum(scene.shadow, cv2.convertScaleAbs((cover - 0.3).clip(0), alpha=1000))
    return light * cv2.cvtColor(reach, cv2.COLOR_GRAY2RGB)


def rephotograph(rng: Rng, scene: Scene, added: np.ndarray | None) -> None:
    """Apply `added` light, and another camera's tone, colour and sharpness to photo and light."""
    log_photo, light = cv2.LUT(scene.photo, LOG_LEVELS), scene.light
    if added is not None:
        log_photo, light = log_photo + added, light + added
    # All of this is linear in the log, so the light changes exactly as the photo does.
    if rng.random() < 0.5:
        sharpness = rng.uniform(-0.7, 1.2)
        log_photo, light = (
            cv2.addWeighted(
                plane, 1 + sharpness, cv2.GaussianBlur(plane, (3, 3), 0.8), -sharpness, 0
            )
            for plane in (log_photo, light)
        )
    saturation = 0 if rng.random() < 0.04 else log_uniform(rng, 0.65, 1.5)
    mix = (np.eye(3) * saturation + (1 - saturation) / 3) * log_uniform(rng, 0.75, 1.35)
    gain = pick(rng, [rng.uniform(-0.2, 0.2), rng.uniform(-0.7, 0.1)]) + tint(rng, 0.07) * (
        saturation > 0
    )
    offset = (1 - mix.sum(axis=1)) * np.log(200) + gain
    photo = cv2.exp(cv2.transform(log_photo, np.hstack([mix, offset[:, None]]))) - 2
    scene.photo, scene.light = (
        store(rng, photo, noisy=rng.random() < 0.6),
        cv2.transform(light, mix),
    )


def make_scene(
    rng: Rng,
    library: Library,
    shape: Shape,
    mark_counts: tuple[int, ...] = (0, 0, 0, 0, 1, 2, 4),
    symbols: float = 0.2,
    everyday: float = 14,
    boarded: bool = False,
) -> Scene:
    """Return a scene with one of `mark_counts` marks, of which the share `symbols` are not text.

    `everyday` is the weight of the unlabelled photos, against about 100 for all the others.
    """
    sources = [
        Source(library.paired, 28, shading=0.08, paving=0.15),
        Source(library.lit, 23, shading=0.7, paving=0.55, awning=0.25, recolouring=0.5),
        Source(library.everyday, everyday, shading=0.3, awning=0.25),
        Source(library.taught, 50, shading=0.2, awning=0.08, recolouring=0.25, close_up=0.45),
        Source(library.signs, 26, shading=0.5, paving=0.03, recolouring=0.5),
        *(
            Source(photos, 36 / len(library.masked), shading=0.25, paving=0.03)
            for photos in library.masked
        ),
    ]
    source = sources[weighted(rng, {i: s.weight for i, s in enumerate(sources) if s.photos})]
    share = 0.55 if rng.random() < source.close_up else 1
    scene = framed(rng, pick(rng, source.photos), shape, share)
    scene.labelled = source.photos is not library.everyday
    if rng.random() < source.recolouring and not scene.light.any():
        scene.photo = np.ascontiguousarray(scene.photo[..., rng.permutation(3)])
    if not scene.shadow.any() and rng.random() < 0.12:
        glare(rng, scene)
    if rng.random() < source.paving:
        pave(rng, library, scene)
    added = overhang(rng, library, scene) if rng.random() < source.awning else None
    if boarded:
        post(rng, library, scene)
    for _ in range(pick(rng, mark_counts)):
        write(rng, library, scene, symbols)
    if added is None and rng.random() < source.shading:
        added = shade(rng, library, scene)
    rephotograph(rng, scene, added)
    return scene
