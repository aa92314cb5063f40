"""What the shipped weights must do to pages, and must not."""

import shutil

import cv2
import numpy as np
import pytest
from scenery import PAPER, SENTENCES, lab, landscape, page, photograph, psnr, shadow_cover

import unshade
from benchmarks.metrics import tesseract, words_missed
from unshade.light.darks import no_deeper_than_on_paper

WHITE = (255, 255, 255)


def graded(start, end, size=(1280, 720), across=False):
    steps = np.linspace(start, end, size[0] if across else size[1]).round().astype(np.uint8)
    return np.broadcast_to(steps[None] if across else steps[:, None], (*size[::-1], 3)).copy()


def slide(ground, ink):
    return page((1280, 720), ground, ink, type_size=20, lines=9)


def with_panel(colour, box):
    ground = np.full((1000, 750, 3), 255, np.uint8)
    ground[box] = colour
    return page(paper=ground)


CLEAN_PAGES = {
    "text": page(paper=WHITE),
    "cream paper": page(),
    "blank": page(lines=0),
    "one line": page(lines=1),
    "black slide": slide((0, 0, 0), WHITE),
    "dark grey slide": slide((45, 45, 48), WHITE),
    "blue gradient": slide(graded((10, 30, 90), (60, 140, 220)), WHITE),
    "grey gradient": slide(graded(WHITE, (140, 140, 140)), (0, 0, 0)),
    "gradient across": slide(graded((255, 240, 220), (200, 120, 60), across=True), (0, 0, 0)),
    "dark gradient": slide(graded((90, 90, 90), (10, 10, 10), across=True), WHITE),
    "grey header": with_panel(170, np.s_[:230]),
    "grey box": with_panel(205, np.s_[300:620, 40:710]),
    "pale photo": with_panel(landscape((600, 400)) // 3 + 165, np.s_[500:900, 75:675]),
}


@pytest.mark.parametrize("name", CLEAN_PAGES)
def test_a_page_with_no_shadow_comes_back_as_it_is(name):
    assert np.array_equal(unshade.remove(CLEAN_PAGES[name]), CLEAN_PAGES[name])


@pytest.mark.parametrize("depth", [0.2, 0.45, 0.7])
@pytest.mark.parametrize("softness", [0.002, 0.03])
def test_a_shadow_goes_and_the_page_stays(depth, softness):
    assert psnr(unshade.remove(photograph(page(), depth, softness, noise=0.5)), page()) > 33


@pytest.mark.parametrize(
    ("width", "softness"), [(750, 0), (750, 0.002), (750, 0.006), (3000, 0), (3000, 0.001)]
)
def test_a_hard_edge_leaves_no_outline(width, softness):
    clean = page((width, width * 4 // 3))
    paper = cv2.erode(clean[..., 1], np.ones((5, 5))) == PAPER[1]
    result = unshade.remove(photograph(clean, softness=softness, noise=0.5))
    cover = shadow_cover(clean.shape, softness + 0.001)
    along_edge = result[..., 1][paper & (cover > 0.02) & (cover < 0.98)]
    beside = np.median(result[..., 1][paper])
    assert np.percentile(np.abs(along_edge / beside - 1), 95) < 0.03


def test_strokes_that_touch_a_razor_sharp_edge_stay_whole():
    clean = cv2.GaussianBlur(page((900, 700), ink=(70, 70, 70)), (0, 0), 0.7)
    result = unshade.remove(photograph(clean, 0.6, softness=0.001, noise=0.5))
    near_edge = np.abs(shadow_cover(clean.shape, 0.004) - 0.5) < 0.4
    ink = near_edge & (clean[..., 1] < 140)
    assert (result[..., 1][ink] > 180).mean() < 0.02


def test_the_soft_edge_of_a_deep_shadow_leaves_no_ghost():
    photo = photograph(page((1200, 1600), lines=6), depth=0.72, softness=0.012, noise=2)
    paper = cv2.blur(unshade.remove(photo)[..., 1].astype(np.float32), (7, 7))[500:]
    cover = shadow_cover(photo.shape, 0.012)[500:]
    darkest, brightest = np.percentile(paper[(cover > 0.01) & (cover < 0.995)], [1, 99])
    assert brightest < 1.03 * darkest


def test_colour_blocks_half_in_shadow_keep_their_colour():
    clean = page()
    blocks = [(np.s_[380:620, 200:680], (200, 50, 40)), (np.s_[700:900, 90:480], (70, 130, 200))]
    for box, colour in blocks:
        clean[box] = colour
    difference = np.linalg.norm(lab(unshade.remove(photograph(clean))) - lab(clean), axis=2)
    assert max(difference[box].mean() for box, _ in blocks) < 5


@pytest.mark.parametrize("colour", [(200, 50, 40), (250, 210, 60), (120, 60, 160)])
def test_a_shadow_leaves_no_ghost_on_a_lettered_panel(colour):
    clean = with_panel(colour, panel := np.s_[380:620, 200:680])
    difference = np.linalg.norm(lab(unshade.remove(photograph(clean))) - lab(clean), axis=2)
    assert difference[panel].mean() < 2.5


def test_the_scan_look_puts_no_frame_in_a_large_panel():
    ground = graded((235, 235, 235), (243, 243, 243), (750, 1000))
    ground[300:700, 150:600] = (150, 180, 215)
    result = unshade.remove(page(paper=ground, lines=5), look="scan")
    assert np.ptp(result[500, 160:590, 1]) <= 2


def test_a_dark_thing_is_lifted_no_more_than_the_paper_beside_it():
    light, relit = np.full((2, 96, 128, 3), [[[[-0.3]]], [[[0]]]], np.float32)
    light[:, :40], relit[:, :40] = -1.8, -0.6
    limited = no_deeper_than_on_paper(light, relit)
    assert limited[:, :30] == pytest.approx(-0.35, abs=0.01)
    assert np.array_equal(limited[:, 40:], light[:, 40:])


def test_the_sharp_shadows_of_fingers_are_no_drawing():
    clean, cover = page(), np.zeros((1000, 750), np.uint8)
    for tip in (260, 330), (330, 440), (340, 560), (280, 680):
        cv2.line(cover, (-90, 520), tip, 1, 44)
    result = unshade.remove(np.rint(clean * (1 - 0.55 * cover[..., None])).astype(np.uint8))
    assert np.median(result[cover > 0]) == pytest.approx(np.median(clean), rel=0.03)


@pytest.mark.parametrize("colour", [(255, 235, 90), (250, 150, 80), (255, 240, 215)])
def test_a_highlighter_in_shadow_is_not_bleached(colour):
    clean, marked = page(paper=WHITE), np.s_[700:760, 450:680]
    clean[marked] = clean[marked] / 255 * colour
    before, after = (
        lab(x)[marked].mean((0, 1)) for x in (clean, unshade.remove(photograph(clean)))
    )
    assert np.linalg.norm(after[1:]) > 0.85 * np.linalg.norm(before[1:])


@pytest.mark.parametrize("toe", [0, 15, 30])
def test_ink_that_was_in_shadow_matches_the_lit_ink(toe):
    clean = page((1500, 2000), ink=(100, 100, 100), type_size=36)
    cover, ink = shadow_cover(clean.shape), (clean == 100).all(axis=2)
    photo = np.rint((clean + float(toe)) * (1 - 0.55 * cover[..., None]) - toe).astype(np.uint8)
    result = unshade.remove(photo)
    assert result[ink & (cover > 0.99)].mean() == pytest.approx(100, abs=6)


def test_a_bold_heading_in_shadow_is_not_faded_to_match_grey_text():
    clean = page(ink=(110, 110, 110))
    heading = np.s_[660:740]
    clean[heading] = page(ink=(20, 20, 20))[heading]
    ink = (clean == 20).all(axis=2)
    assert unshade.remove(photograph(clean))[ink].mean() < 26


def test_a_deep_shadow_comes_back_with_little_noise_and_all_its_print():
    clean = page((1500, 2000))
    deep = shadow_cover(clean.shape) > 0.99
    paper = deep & (cv2.erode(clean[..., 1], np.ones((9, 9))) == PAPER[1])
    result = unshade.remove(photograph(clean, depth=0.88))[..., 1]
    assert result[paper].std() < 0.5 * 1.5 / 0.12
    assert result[deep & (clean[..., 1] == 25)].mean() < 45


def test_a_blue_stamp_in_shadow_keeps_its_hue_and_chroma():
    clean, blue = page(), (50, 70, 190)
    cv2.circle(clean, (600, 760), 45, blue, 7)
    stamp = (clean == blue).all(axis=2)
    before, after = (
        complex(*lab(image)[stamp].mean(axis=0)[1:])
        for image in (clean, unshade.remove(photograph(clean)))
    )
    assert abs(np.angle(after / before, deg=True)) < 10
    assert abs(after) > 0.85 * abs(before)


@pytest.mark.parametrize("look", ["natural", "scan"])
def test_pencil_keeps_its_contrast(look):
    clean = page(ink=tuple(round(0.9 * level) for level in PAPER), type_size=30, lines=20)
    strokes, paper = clean[..., 1] <= round(0.9 * PAPER[1]), clean[..., 1] == PAPER[1]
    result = unshade.remove(photograph(clean), look=look)[..., 1]
    assert 1 - result[strokes].mean() / result[paper].mean() > 0.09


def test_small_type_keeps_its_weight():
    clean = page((1500, 2000), type_size=15)
    inside = shadow_cover(clean.shape) > 0.99
    result = unshade.remove(photograph(clean, noise=0.5))[..., 1][inside]
    ink = [
        (1 - values / np.median(values))[clean[..., 1][inside] < PAPER[1]].sum()
        for values in (clean[..., 1][inside], result)
    ]
    assert ink[1] == pytest.approx(ink[0], rel=0.05)
    greys = (clean[..., 1][inside] > 80) & (clean[..., 1][inside] < 180)
    assert np.abs(result[greys] - clean[..., 1][inside][greys].astype(int)).mean() < 5


def test_the_scan_look_gives_white_paper_and_dark_ink_and_keeps_colour():
    clean = page(paper=(205, 190, 160), ink=(50, 46, 40))
    clean[20:60, 100:400] = (170, 35, 30)
    result = unshade.remove(photograph(clean), look="scan")
    assert np.percentile(result[(clean == (205, 190, 160)).all(axis=2)], 5) >= 250
    assert result[(clean == (50, 46, 40)).all(axis=2)].mean() < 45
    red, green, blue = result[40, 250].astype(int)
    assert red > 3 * max(green, blue)


def test_the_scan_look_darkens_blurred_grey_print_but_not_red():
    clean = page(ink=(80, 80, 80), type_size=26, lines=20)
    clean[450:] = page(ink=(200, 40, 40), type_size=26, lines=20)[450:]
    photo = photograph(cv2.GaussianBlur(clean, (0, 0), 0.9))
    natural, scan = (unshade.remove(photo, look=look) for look in ("natural", "scan"))
    grey, red = ((clean == ink).all(axis=2) for ink in ((80, 80, 80), (200, 40, 40)))
    assert scan[grey].mean() < 0.6 * natural[grey].mean()
    assert scan[red][:, 0].mean() >= natural[red][:, 0].mean()


def test_the_scan_look_does_not_clog_tiny_type():
    clean = page(paper=WHITE, type_size=9)
    scanned, printed = (
        np.abs(np.diff(image.astype(int), axis=1)).sum()
        for image in (unshade.remove(photograph(clean, noise=0.5), look="scan"), clean)
    )
    assert scanned > 0.95 * printed


@pytest.mark.parametrize("name", ["black slide", "dark grey slide", "blue gradient"])
def test_the_scan_look_does_not_bleach_a_dark_page(name):
    assert unshade.remove(CLEAN_PAGES[name], look="scan").mean() <= CLEAN_PAGES[name].mean() + 2


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_tesseract_reads_what_the_shadow_hid():
    photo, truth = photograph(page((1200, 1600), lines=25), 0.7), " ".join(SENTENCES * 5)
    assert words_missed(tesseract(photo), truth) > 15
    assert words_missed(tesseract(unshade.remove(photo)), truth) < 3
