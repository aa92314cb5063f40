"""The HTTP API, through a real server."""

import asyncio
import io
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import get_args
from urllib.parse import unquote

import numpy as np
import pikepdf
import pypdfium2
import pytest
from fastapi import HTTPException
from hypothesis import given
from hypothesis import strategies as st
from outdoors import ground, lettering, stencilled
from PIL import Image
from scenery import SENTENCES, encoded, opened, page, photograph, shadowed, unevenness
from serving import running_server

import unshade
from unshade.options import Subject
from unshade.overlay import OUTLINE
from unshade.server import admission

LIMITS = "--max-megabytes", "2", "--max-megapixels", "1", "--max-pages", "4", "--jobs", "2"
SMALL = shadowed((90, 120))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("scratch"), *LIMITS) as server:
        yield server


def post(server, path, data, name="photo.jpg", code=200, headers=None, **fields):
    answer = server.client.post(path, files={"file": (name, data)}, data=fields, headers=headers)
    assert answer.status_code == code, answer.content[:200]
    return answer


def cause(server, path, data, code, **fields):
    return post(server, path, data, code=code, **fields).json()["detail"]


def paged(format, *images):
    first, *rest = (i if isinstance(i, Image.Image) else Image.fromarray(i) for i in images)
    return encoded(first, format, save_all=True, append_images=rest)


def locked(user):
    buffer = io.BytesIO()
    with pikepdf.open(io.BytesIO(encoded(shadowed(), "PDF"))) as pdf:
        pdf.save(buffer, encryption=pikepdf.Encryption(user=user, owner="owner"))
    return buffer.getvalue()


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("path", "source", "fields", "name", "media_type"),
    [
        ("/remove", "JPEG", {"look": "scan", "strength": 0.7}, "a.unshaded.jpg", "image/jpeg"),
        ("/remove", "PNG", {"format": "pdf"}, "a.unshaded.pdf", "application/pdf"),
        ("/remove", "PDF", {"subject": "page"}, "a.unshaded.pdf", "application/pdf"),
        ("/mask", "JPEG", {}, "a.mask.png", "image/png"),
    ],
)
def test_it_gives_the_commands_bytes(server, run, put, path, source, fields, name, media_type):
    file = put(f"a.{source.lower().replace('jpeg', 'jpg')}", encoded(shadowed(), source))
    answer = post(server, path, file.read_bytes(), file.name, **fields)
    flags = (f"--{field}={value}" for field, value in fields.items())
    run(*(["mask"] if path == "/mask" else []), file, *flags)
    assert answer.content == Path(name).read_bytes()
    assert answer.headers["content-type"] == media_type
    assert answer.headers["content-disposition"] == f'attachment; filename="{name}"'


def test_options_may_be_in_the_query(server, jpeg):
    assert post(server, "/remove?look=scan", jpeg).content == unshade.remove(jpeg, look="scan")


def test_read_gives_text_and_boxes(server):
    photo = encoded(photograph(page(lines=3)), "JPEG", quality=90)
    reading = post(server, "/read", photo, engine="tesseract").json()
    assert SENTENCES[1] in reading["text"]
    assert len(reading["pages"][0]["lines"][0]["box"]) == 4


def test_a_book_holds_photos_and_pdfs_in_order(server, jpeg):
    files = [jpeg, paged("PDF", shadowed((300, 400)), shadowed((330, 440))), encoded(SMALL, "PNG")]
    answer = server.client.post("/book", files=[("file", file) for file in files])
    with pikepdf.open(io.BytesIO(answer.content)) as pdf:
        scans = [next(iter(each.Resources.XObject.values())) for each in pdf.pages]
        assert [scan.Width for scan in scans] == [375, 300, 330, 90]
        assert all(unevenness(pikepdf.PdfImage(scan).as_pil_image()) < 0.05 for scan in scans[:3])


@pytest.mark.parametrize("path", ["/remove", "/book"])
def test_ocr_makes_a_searchable_pdf(server, path):
    photo = encoded(photograph(page(lines=3)), "JPEG", quality=90)
    pdf = pypdfium2.PdfDocument(post(server, path, photo, ocr=True).content)
    assert "harbour office" in pdf[0].get_textpage().get_text_bounded()


@pytest.mark.parametrize("user", ["", "secret"])
def test_a_book_never_strips_a_pdfs_encryption(server, jpeg, user):
    files = [("file", ("a.jpg", jpeg)), ("file", ("b.pdf", locked(user)))]
    answer = server.client.post("/book", files=files)
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("b.pdf: it is encrypted, and would lose")


def test_an_encrypted_pdf_needs_its_password_and_keeps_it(server):
    assert "encrypted" in cause(server, "/remove", locked("secret"), 422)
    cleaned = post(server, "/remove", locked("secret"), password="secret").content
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(io.BytesIO(cleaned))


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_a_preview_is_the_page_asked_for(server, format):
    file = paged(format, SMALL, np.full((100, 200, 3), (200, 30, 30), np.uint8))
    answer = post(server, "/preview", file, page=2, size=50)
    image = opened(answer.content)
    assert (image.format, image.size, answer.headers["unshade-pages"]) == ("JPEG", (50, 25), "2")
    assert np.allclose(image.getpixel((25, 12)), (200, 30, 30), atol=8)
    assert "the last is 2" in cause(server, "/preview", file, 422, page=3)


def test_the_guard_is_switched_off_or_uploaded(server):
    photo = encoded(stencilled(ground("gravel"), lettering("Harbour", (20, 30), 90)), "PNG")
    unguarded, guarded = (
        post(server, "/mask", photo, guard=guard, overlay=True).content for guard in (False, True)
    )
    outlined = [
        (np.asarray(opened(shown)) == OUTLINE).all(2).any() for shown in (unguarded, guarded)
    ]
    assert outlined == [False, True]
    damaged = server.client.post("/remove", files={"file": photo, "guard": photo})
    assert damaged.json()["detail"].startswith("guard: not a guard file")


@pytest.mark.parametrize(
    ("boxes", "words"),
    [
        ("arrow", "boxes: Invalid JSON"),
        ("[]", "one list for each"),
        ("[[]]", "no boxes"),
        ('[[{"label": "a", "box": [1, 2, 3]}]]', "boxes[0][0]['box'][3]"),
        ('[[{"label": "a", "box": [900, 900, 1e30, 999]}]]', "photo.jpg: box 1 (a)"),
    ],
)
def test_bad_boxes_are_named(server, jpeg, boxes, words):
    assert words in cause(server, "/teach", jpeg, 422, boxes=boxes)


@pytest.mark.parametrize("path", ["/remove", "/mask", "/read", "/book", "/preview"])
def test_a_bad_file_gets_its_cause(server, jpeg, path):
    assert "empty" in cause(server, path, b"", 422)
    assert "not an image" in cause(server, path, b"Dear reader", 422)
    assert "cut short" in cause(server, path, jpeg[:9000], 422)
    assert "cut short" in cause(server, path, encoded(SMALL, "PDF")[:900], 422)


FILES = [encoded(SMALL, format) for format in ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "PDF")]


@given(
    st.sampled_from(["/remove", "/mask", "/book", "/preview"]),
    st.sampled_from(FILES),
    st.lists(st.tuples(st.integers(-400, 400), st.integers(0, 255)), min_size=1, max_size=6),
)
def test_a_damaged_file_is_never_the_servers_fault(server, path, file, damage):
    data = bytearray(file)
    for place, value in damage:
        data[place] = value
    answer = server.client.post(path, files={"file": bytes(data)})
    assert answer.status_code in (200, 413, 422)
    assert answer.status_code == 200 or str(server.scratch) not in answer.text


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"look": "bright"}, "'natural' or 'scan'"),
        ({"strength": "2"}, "from 0 to 1"),
        ({"strength": "nan"}, "from 0 to 1"),
        ({"format": "doc"}, "one of jpg"),
        ({"ocr": True, "format": "png"}, "returns a PDF"),
        ({"ocr": True, "lang": "--help"}, "like eng"),
        ({"output": "clean.jpg"}, "no such field"),
        ({"look": ["scan", "natural"]}, "twice"),
    ],
)
def test_a_bad_option_gets_its_cause(server, jpeg, fields, words):
    assert words in cause(server, "/remove", jpeg, 422, **fields)


def test_a_path_is_never_opened(server, put, jpeg):
    path = str(put("on-the-server.jpg"))
    answer = server.client.post("/remove", data={"file": path})
    assert (answer.status_code, "upload it" in answer.text) == (422, True)
    assert "upload" in cause(server, "/remove", jpeg, 422, guard=path)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: bytes(2_100_000), "2 MB"),
        (lambda: encoded(Image.new("1", (1100, 1000)), "PNG"), "1 MP"),
        (lambda: encoded(Image.new("1", (16000, 16000)), "PNG"), "250 MP"),
        (lambda: encoded(Image.new("L", (1100, 1000)), "PDF"), "1 MP"),
        (lambda: paged("TIFF", SMALL, Image.new("1", (1100, 1000))), "1 MP"),
        (lambda: paged("GIF", *(Image.new("L", (700, 700), grey) for grey in (0, 9, 99))), "1 MP"),
        (lambda: paged("TIFF", *[SMALL] * 5), "4"),
        (lambda: paged("PDF", *[SMALL] * 5), "4"),
    ],
)
def test_over_a_limit_is_413(server, make, limit):
    assert f"over the limit of {limit}" in cause(server, "/remove", make(), 413)


def test_an_upload_of_unstated_length_is_limited_too(server):
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    answer = server.client.post("/remove", content=iter([head, bytes(2_100_000)]), headers=headers)
    assert answer.status_code == 413


@pytest.mark.parametrize(
    ("uploads", "size"), [(admission.WAITING + 2, 100), (admission.LARGEST_UPLOADS, 2_000_000)]
)
def test_overload_is_503_and_passes(server, jpeg, uploads, size):
    def admitted():
        return len(list(server.scratch.iterdir()))

    eventually(lambda: admitted() == 0)
    with ExitStack() as slow_clients:
        for _ in range(uploads):
            client = slow_clients.enter_context(closing(HTTPConnection("127.0.0.1", server.port)))
            headers = {"Content-Length": size, "Content-Type": "multipart/form-data; boundary=b"}
            client.request("POST", "/remove", headers=headers)
        eventually(lambda: admitted() == uploads)
        assert server.client.get("/health").json() == {"status": "ok"}
        assert post(server, "/remove", jpeg, code=503).headers["retry-after"] == "1"
    eventually(lambda: admitted() == 0)
    post(server, "/remove", jpeg)


def test_a_stalled_client_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(admission, "STALL_SECONDS", 0.01)

    async def never(*_):
        await asyncio.Event().wait()

    async def app(scope, receive, send):
        with pytest.raises(HTTPException, match="408"):
            await receive()
        await send({})
        served.append(scope)

    served, gate = [], admission.Admission(app, megabytes=1, cores=1)
    for _ in range(admission.LARGEST_UPLOADS + 1):
        asyncio.run(gate({"method": "POST", "headers": []}, never, never))
    assert len(served) == admission.LARGEST_UPLOADS + 1


def test_many_clients_each_get_their_own_result_and_nothing_is_kept(server):
    photos = [encoded(shadowed((150 + number, 200)), "JPEG") for number in range(16)]
    with ThreadPoolExecutor(16) as clients:
        answers = clients.map(lambda photo: post(server, "/remove", photo).content, photos)
    assert list(answers) == [unshade.remove(photo) for photo in photos]
    post(server, "/remove", photos[0][:999], code=422)
    eventually(lambda: not any(server.scratch.iterdir()))


@given(st.text(st.characters(min_codepoint=32, codec="utf-8"), min_size=1, max_size=300))
def test_any_file_name_stays_text(server, name):
    answer = post(server, "/mask", FILES[1], name)
    value = answer.headers["content-disposition"].partition("=")[2].removeprefix("utf-8''")
    assert not set('";\r\n') & set(value.strip('"'))
    assert unquote(value.strip('"')).endswith(".mask.png")
    assert not set("/\\") & set(unquote(value))


def test_a_name_keeps_its_letters_and_loses_its_folders(server, jpeg):
    answer = post(server, "/remove", jpeg, "../scans/收据 №1.jpeg")
    assert unquote(answer.headers["content-disposition"]).endswith("''收据 №1.unshaded.jpg")


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.example"}, 400),
        ({"Host": "192.0.2.1"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(server, headers, code):
    post(server, "/mask", FILES[0], code=code, headers=headers)


def test_by_default_it_is_on_loopback_with_no_token(server):
    assert server.link == f"{server.url}/"


def test_off_loopback_it_needs_the_token_that_it_prints(tmp_path, jpeg):
    with running_server(tmp_path, "--host", "0.0.0.0") as server:
        token = server.link.partition("#token=")[2]
        assert len(token) >= 20
        for wrong in "Bearer", "Bearer x", f"Basic {token}", "Bearer é".encode():
            post(server, "/remove", jpeg, code=401, headers={"Authorization": wrong})
        assert server.client.get("/openapi.json").status_code == 401
        assert server.client.get("/health").status_code == 200
        bearer = {"Authorization": f"Bearer {token}"}
        post(server, "/remove", jpeg, headers=bearer | {"Host": "192.0.2.1"})
        post(server, "/remove", jpeg, code=400, headers=bearer | {"Host": "rebound.example"})


def test_behind_a_proxy_it_needs_a_token_too(tmp_path, jpeg):
    proxied = {"Host": "scans.example", "Origin": "https://scans.example"}
    with running_server(tmp_path, "--allow-host", "Scans.example") as server:
        post(server, "/remove", jpeg, code=401, headers=proxied)
        bearer = {"Authorization": f"Bearer {server.link.partition('#token=')[2]}"}
        post(server, "/remove", jpeg, headers=proxied | bearer)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no gentle way to end a process")
def test_a_stopped_server_finishes_its_requests_and_keeps_nothing(tmp_path):
    scans = paged("PDF", *[shadowed()] * 12)
    with running_server(tmp_path) as server, ThreadPoolExecutor() as client:
        answer = client.submit(post, server, "/remove", scans)
        eventually(lambda: answer.done() or any(tmp_path.iterdir()))
        server.stop()
        assert len(pikepdf.open(io.BytesIO(answer.result().content)).pages) == 12
    assert not any(tmp_path.iterdir())


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            f"cannot listen on 127.0.0.1, port {port}"
            in run("serve", "--port", port, code=2).stderr
        )


def test_the_description_has_the_librarys_options_and_no_page_from_a_cdn(server):
    description = server.client.get("/openapi.json")
    assert "#/$defs" not in description.text
    for path in "/remove", "/mask", "/read":
        body = description.json()["paths"][path]["post"]["requestBody"]
        schema = body["content"]["multipart/form-data"]["schema"]
        assert schema["required"] == ["file"]
        assert schema["properties"]["subject"]["enum"] == list(get_args(Subject))
    assert {server.client.get(path).status_code for path in ("/docs", "/redoc")} == {404}
