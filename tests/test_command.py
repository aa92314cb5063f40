import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenery import encoded, opened, shadow_cover, shadowed, unevenness

import unshade

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or file names")


def files(folder="."):
    return sorted(
        path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()
    )


def test_a_photo_is_cleaned_beside_itself_and_quietly(run, put, jpeg):
    source = put("photo.jpg")
    result = run("photo.jpg")
    assert (result.stdout, result.stderr) == (b"", "")
    assert files() == ["photo.jpg", "photo.unshaded.jpg"]
    assert source.read_bytes() == jpeg
    assert unevenness(Image.open("photo.unshaded.jpg")) < 0.03


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_command_gives_the_librarys_bytes(run, put, jpeg, jobs):
    run(put("a.jpg"), "-o", "b.jpg", "--look", "scan", "--strength", 0.7, "--jobs", jobs)
    assert Path("b.jpg").read_bytes() == unshade.remove(jpeg, look="scan", strength=0.7)


def test_mask_writes_the_shadow_in_white(run, put):
    run("mask", put("photo.jpg"))
    mask = np.asarray(Image.open("photo.mask.png"))
    assert np.mean(mask == (shadow_cover(mask.shape) > 0.5)) > 0.97


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"Dear reader,\n" * 9, "not an image"),
        *[
            (encoded(shadowed(), format)[:9000], "cut short")
            for format in ("JPEG", "PNG", "TIFF", "PDF")
        ],
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_gets_one_line_and_no_output(run, put, content, cause):
    if content is not None:
        put("bad.jpg", content)
    (line,) = run(
        "bad.jpg", "-o", "new/out.pdf" if b"PDF" in (content or b"") else "new/out.jpg", code=1
    ).stderr.splitlines()
    assert "bad.jpg" in line
    assert cause in line
    assert set(os.listdir()) <= {"bad.jpg"}


def test_an_existing_output_is_replaced_only_with_overwrite(run, put):
    put("a.jpg")
    output = put("b.jpg", b"precious")
    assert "--overwrite" in run("a.jpg", "-o", "b.jpg", code=1).stderr
    assert output.read_bytes() == b"precious"
    run("a.jpg", "-o", "b.jpg", "--overwrite")
    assert Image.open(output).format == "JPEG"


@pytest.mark.parametrize(
    "arguments", ["a.jpg -o a.jpg", "a.jpg -o .", "a.jpg -o link.jpg", ". -o ."]
)
def test_an_input_is_never_written_to(run, put, jpeg, arguments):
    source = put("a.jpg")
    os.link(source, "link.jpg")
    assert "never written to" in run(*arguments.split(), "--overwrite", code=1).stderr
    assert source.read_bytes() == Path("link.jpg").read_bytes() == jpeg


@pytest.mark.parametrize(
    "arguments",
    [
        "a.jpg --strength 2",
        "a.jpg -o b.doc",
        "a.jpg -o b.jpg --format png",
        "a.jpg b.jpg -o c.jpg",
        "- a.jpg",
        "a.jpg -o - --json",
        "mask a.jpg b.jpg -o c.pdf",
    ],
)
def test_contradictory_arguments_get_one_line(run, put, arguments):
    put("a.jpg")
    assert len(run(*arguments.split(), code=2).stderr.splitlines()) == 1
    assert files() == ["a.jpg"]


def test_names_are_kept_and_content_decides_the_format(run, put):
    for name in "in/IMG 1.JPG", "in/deep/收据 é.jpeg", "in/really a jpeg.png":
        put(name)
    run("in", "-o", "out")
    assert files("out") == files("in")
    assert {Image.open(Path("out", name)).format for name in files("out")} == {"JPEG"}


@pytest.mark.parametrize("format", ["png", "tiff", "webp", "avif", "bmp", "gif"])
def test_format_converts(run, put, format):
    run(put("a.jpg"), "--format", format)
    assert Image.open(f"a.unshaded.{format}").format == format.upper()


def test_standard_input_and_output(run, jpeg):
    assert run("-", input=jpeg).stdout == unshade.remove(jpeg)
    assert opened(run("-", "-o", "-", "--format", "png", input=jpeg).stdout).format == "PNG"
    assert files() == []


def test_one_bad_file_does_not_stop_a_batch(run, put):
    for name in "in/1.jpg", "in/10.jpg", "in/notes.txt", "in/._1.jpg":
        put(name)
    put("in/2.jpg", b"junk")
    result = run("in", "-o", "out", "--json", code=1)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(Path(line["input"]).name, line["status"]) for line in lines] == [
        ("1.jpg", "written"),
        ("2.jpg", "failed"),
        ("10.jpg", "written"),
    ]
    assert "2.jpg: not an image" in result.stderr
    assert files("out") == ["1.jpg", "10.jpg"]


@pytest.mark.parametrize("output", [[], ["-o", "in/out"]])
def test_a_second_run_skips_what_is_done_and_ignores_its_own_outputs(run, put, output):
    put("in/a.jpg")
    edited = put("in/b.jpg")
    run("in", *output)
    before = files()
    os.utime(edited, (time.time() + 60,) * 2)
    report = run("in", *output).stderr
    assert files() == before
    assert "0 written, 2 skipped" in report
    assert "--overwrite" in report
    assert "1 skipped and older than the input" in report


def test_a_repeated_wildcard_does_not_clean_its_own_outputs(run, put):
    run(put("a.jpg"))
    assert "1 skipped" in run("a.jpg", "a.unshaded.jpg").stderr
    assert files() == ["a.jpg", "a.unshaded.jpg"]


def test_two_inputs_never_share_an_output(run, put):
    sources = [put(name) for name in ("x/a.jpg", "y/A.jpg", "y/b.jpg")]
    assert run(*sources, "-o", "out", code=1).stderr.count("rename one") == 2
    assert files("out") == ["b.jpg"]
    run("x", "y", "-o", "both")
    assert files("both") == ["x/a.jpg", "y/A.jpg", "y/b.jpg"]


@posix
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_batch_leaves_whole_files_and_carries_on(run, put, jpeg, name, code):
    for number in range(80):
        put(f"in/{number}.jpg")
    command = [sys.executable, "-m", "unshade", "in", "-o", "out", "--json", "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        process.communicate()
    assert process.returncode == code
    done = len(list(Path("out").glob("*.jpg")))
    assert 0 < done < 80
    assert f"{80 - done} written, {done} skipped" in run("in", "-o", "out").stderr
    assert {path.read_bytes() for path in Path("out").glob("*.jpg")} == {unshade.remove(jpeg)}


@posix
@pytest.mark.parametrize("output", ["b.jpg", "b.pdf"])
def test_a_write_that_fails_midway_keeps_the_old_output(run, put, output):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    put("a.jpg")
    old = put(output, b"precious")
    (line,) = run(
        "a.jpg", "-o", output, "--overwrite", code=1, preexec_fn=small_disk
    ).stderr.splitlines()
    assert "cannot write" in line
    assert (files(), old.read_bytes()) == (["a.jpg", output], b"precious")


@posix
def test_control_characters_in_a_name_stay_text(run, put):
    put("a\n\x1b[2J.jpg", b"")
    assert run(".", code=1).stderr.startswith("unshade: a\\n\\x1b[2J.jpg: ")


@posix
def test_a_terminal_gets_a_progress_bar(run, put):
    put("in/a.jpg")
    reader, terminal = os.openpty()
    subprocess.run([sys.executable, "-m", "unshade", "in"], stderr=terminal, check=True)
    assert b"1/1" in os.read(reader, 4096)
