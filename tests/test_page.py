"""The web page, in a real browser."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from outdoors import SIZE, ground, keyhole, stencilled
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scenery import SENTENCES, encoded, opened, photograph, shadowed, unevenness
from scenery import page as printed_page
from serving import running_server

import unshade
from unshade.guard.taught import TaughtGuard

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
HAND_OVER = """([kind, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], `${kind}.jpg`));
  const init = { dataTransfer: data, clipboardData: data, bubbles: true, cancelable: true };
  document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, init));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("scratch"), "--max-megabytes", "2") as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Open the page. It must raise no error, and ask nothing of any other site."""
    contexts, faults = [], []

    def visit(url, **device):
        origin = "/".join(url.split("/")[:3])
        contexts.append(browser.new_context(permissions=["clipboard-read"], **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note))
        page.on("request", lambda request: origin not in request.url and faults.append(request))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, server):
    return visit(server.url)


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def choose(page, **files):
    page.set_input_files("#files", [upload(name, data) for name, data in files.items()])


def downloaded(page, press):
    with page.expect_download() as download:
        press()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def seen(page, name):
    """Return the frame as it is on screen, once it shows the image called `name`."""
    expect(page.get_by_alt_text(name, exact=True)).to_be_visible()
    page.evaluate(
        "Promise.all([...document.querySelectorAll('#frame [src]')].map(i => i.decode()))"
    )
    return np.asarray(opened(page.locator("#frame").screenshot()).convert("RGB"))


def drag(page, start, end):
    frame = page.locator("#frame").bounding_box()
    for (across, down), press in (start, page.mouse.down), (end, page.mouse.up):
        page.mouse.move(
            frame["x"] + float(across) * frame["width"], frame["y"] + float(down) * frame["height"]
        )
        press()


def tab_to(page, control):
    for _ in range(40):
        page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the Tab key never reaches it")


def test_the_slider_wipes_between_before_and_after(page, jpeg):
    expect(page.get_by_label("Compare")).to_be_hidden()
    choose(page, photo=jpeg)
    expect(page.get_by_alt_text("After")).to_be_visible()
    drag(page, (0.5, 0.5), (1.2, 0.5))
    assert unevenness(seen(page, "After")) > 0.4
    drag(page, (0.9, 0.5), (-0.2, 0.5))
    assert unevenness(seen(page, "After")) < 0.03


def test_the_keyboard_alone_sets_the_options_and_downloads(page, jpeg):
    with page.expect_file_chooser() as chooser:
        tab_to(page, page.get_by_role("button", name="Choose photos"))
        page.keyboard.press("Enter")
    chooser.value.set_files(upload("bill.jpg", jpeg))
    expect(page.get_by_alt_text("After")).to_be_visible()
    tab_to(page, slider := page.get_by_label("Before and after"))
    page.keyboard.press("Home")
    expect(slider).to_have_value("0")
    tab_to(page, page.get_by_label("Natural"))
    page.keyboard.press("ArrowRight")
    tab_to(page, page.get_by_label("Strength"))
    page.keyboard.press("ArrowLeft")
    tab_to(page, page.get_by_role("button", name="Download", exact=True))
    assert downloaded(page, lambda: page.keyboard.press("Enter")) == (
        "bill.unshaded.jpg",
        unshade.remove(jpeg, look="scan", strength=0.95),
    )


def test_dropped_pasted_and_chosen_files_make_one_pdf_in_the_order_shown(page, jpeg):
    page.evaluate(HAND_OVER, ["drop", list(encoded(shadowed((150, 200)), "JPEG"))])
    page.evaluate(HAND_OVER, ["paste", list(encoded(shadowed((180, 240)), "JPEG"))])
    choose(page, unwanted=jpeg)
    expect(page.locator("#name")).to_have_text("unwanted")
    page.get_by_label("Remove from the list").click()
    choose(page, scan=encoded(shadowed(), "PDF"))
    expect(page.locator("#name")).to_have_text("scan")
    page.get_by_label("Move earlier").click()
    _, book = downloaded(page, page.get_by_role("button", name="All 3 as a PDF").click)
    with pikepdf.open(io.BytesIO(book)) as pdf:
        widths = [next(iter(each.Resources.XObject.values())).Width for each in pdf.pages]
    assert widths == [150, 375, 180]


def test_an_encrypted_pdf_asks_for_its_password_and_turns_its_pages(page):
    second = Image.fromarray(shadowed((400, 300)))
    plain, locked = encoded(shadowed(), "PDF", save_all=True, append_images=[second]), io.BytesIO()
    pikepdf.open(io.BytesIO(plain)).save(locked, encryption=pikepdf.Encryption("owner", "secret"))
    choose(page, scan=locked.getvalue())
    expect(page.get_by_text("This PDF needs its password")).to_be_visible()
    page.get_by_label("The PDF's password").fill("secret")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 / 2")).to_be_visible()
    page.get_by_label("Next page").click()
    page.wait_for_function("() => right.naturalWidth > right.naturalHeight && right.alt == 'After'")
    page.get_by_label("Before and after").press("Home")
    assert unevenness(seen(page, "After")) < 0.03


def test_the_mask_is_shown_and_downloaded(page, jpeg):
    choose(page, photo=jpeg)
    page.get_by_label("Shadows", exact=True).check()
    image = seen(page, "Shadows in red").astype(int)
    redness = image[..., 0] - image[..., 1]
    assert redness[-40:-10, -80:-40].mean() > 80 > 10 > redness[10:40, 10:40].mean()
    _, mask = downloaded(page, page.get_by_role("button", name="Download the mask").click)
    assert np.array_equal(opened(mask), unshade.detect(jpeg).mask)


def test_a_guard_is_taught_from_drawn_boxes_compared_and_downloaded(page, put):
    dragged, keyed = keyhole((130, 120), 40), keyhole((320, 220), 40)
    photo = stencilled(ground("gravel", contrast=0.3), dragged | keyed)
    choose(page, yard=encoded(photo, "PNG"))
    page.get_by_label("Teach", exact=True).check()
    expect(page.get_by_alt_text("Shadows in red")).to_be_visible()
    page.get_by_label("It is a").fill("<b>keyhole")
    drag(page, (0.9, 0.9), (0.9, 0.9))  # a click makes no box
    drag(page, np.divide((172, 202), SIZE), np.divide((88, 78), SIZE))
    add = page.get_by_role("button", name="Add a box")
    add.press("Enter")
    page.keyboard.press("Delete")
    add.press("Enter")
    for key in ["ArrowRight", "ArrowUp"] * 3 + ["Shift+ArrowLeft", "Shift+ArrowDown"] * 6:
        page.keyboard.press(key)
    page.get_by_role("button", name="Teach from 2 boxes").click()

    expect(page.get_by_text("holds small crops of your photos")).to_be_visible(timeout=120_000)
    before, after = map(int, re.findall(r"(\d+)%", page.locator("#lesson").inner_text()))
    assert after < before / 2
    expect(page.get_by_alt_text("Untaught")).to_be_visible()
    for key, red in ("End", True), ("Home", False):
        page.get_by_label("Before and after").press(key)
        image = np.asarray(Image.fromarray(seen(page, "Taught")).resize(SIZE), int)
        assert (np.median((image[..., 0] - image[..., 1])[dragged]) > 80) == red
    name, data = downloaded(page, page.get_by_role("button", name="Download the guard").click)
    guard = TaughtGuard.from_bytes(data)
    assert (name, guard.names, len(guard.crops)) == ("my.guard", ("<b>keyhole",), 2)
    _, result = downloaded(page, page.get_by_role("button", name="Download", exact=True).click)
    assert np.array_equal(opened(result), unshade.remove(photo, guard=put("my.guard", data)))


def test_names_and_recognised_text_stay_text_and_the_text_is_copied(page, monkeypatch):
    name, markup = "<img src=x onerror=alert(1)>.jpg", "<b>Tickets</b> are sold <i>here</i>"
    monkeypatch.setattr("scenery.SENTENCES", [SENTENCES[0], markup])
    choose(page, **{name: encoded(photograph(printed_page(lines=2)), "JPEG", quality=90)})
    page.get_by_label("Text", exact=True).check()
    page.get_by_role("button", name="Copy the text").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "harbour office" in copied
    assert "<b>Tickets" in copied
    expect(page.locator("#name")).to_have_text(name)
    assert page.locator("img[src=x], #stage b").count() == 0


def test_bad_files_show_their_cause_and_stop_nothing(page, jpeg):
    choose(page, a=b"Dear reader", b=bytes(2_100_000), c=jpeg)
    expect(page.get_by_role("alert")).to_contain_text("Not an image")
    page.get_by_label("b", exact=True).check()
    expect(page.get_by_role("alert")).to_contain_text("over the limit of 2 MB")
    page.get_by_label("c", exact=True).check()
    expect(page.get_by_alt_text("After")).to_be_visible()


def test_it_shows_progress_and_waits_for_a_busy_server(page, jpeg):
    page.route("**/remove", lambda route: route.fulfill(status=503, headers={"Retry-After": "1"}))
    choose(page, photo=jpeg)
    expect(page.get_by_text("Waiting for the server")).to_be_visible()
    page.unroute("**/remove")
    expect(page.get_by_alt_text("After")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_on_a_phone_it_takes_a_photo_and_fits_the_screen(visit, server, jpeg):
    page = visit(server.url, **PHONE)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Take a photo").tap()
    assert chooser.value.element.get_attribute("capture") == "environment"
    chooser.value.set_files(upload(f"{'long' * 40}.jpg", jpeg))
    expect(page.get_by_alt_text("After")).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("button", name="Download", exact=True)).to_be_in_viewport(ratio=0.99)
    for view in "Shadows", "Teach", "Compare":
        page.get_by_label(view, exact=True).tap()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_token_comes_from_the_link_or_is_asked_for(visit, tmp_path, jpeg):
    with running_server(tmp_path, UNSHADE_TOKEN="open-sesame") as server:
        assert "open-sesame" not in server.link
        linked = visit(f"{server.url}/#token=open-sesame")
        assert "open-sesame" not in linked.evaluate("location.href")
        typed = visit(server.url)
        for token, title in ("guess", "needs its token"), ("open-sesame", "token is wrong"):
            expect(typed.get_by_role("dialog")).to_contain_text(title)
            typed.get_by_label("Token", exact=True).fill(token)
            typed.keyboard.press("Enter")
        for page in linked, typed:
            choose(page, photo=jpeg)
            expect(page.get_by_alt_text("After")).to_be_visible()
