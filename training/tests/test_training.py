"""These need the train extra and the fonts that training/fonts.txt lists."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

from training import train_page
from training.export_page import SHIPPED, export, load_exported
from training.generate.blocks import Stock
from training.generate.camera import capture
from training.generate.pages import KINDS
from training.page_batches import Batches
from training.page_network import PageNetwork


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    Image.effect_mandelbrot((200, 200), (-2, -1.5, 1, 1.5), 50).save(folder / "a.png")
    return folder


@pytest.fixture(scope="module")
def stock(pictures):
    return Stock.load(Path("/usr/share/fonts"), pictures)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_page_is_photographed_with_its_best_lit_paper_at_full_light(stock, kind):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        sample = capture(rng, stock, kind(rng, stock), (192, 256), on_screen=False)
        assert sample.photo.shape == sample.light.shape == (192, 256, 3)
        assert abs(np.percentile(sample.light.mean(axis=2)[sample.on_page > 0], 98)) < 0.15


def test_a_batch_depends_only_on_its_seed_and_number(stock):
    used = Batches(stock, 1)
    used.make(3, 2, (64, 96))
    first, again, other = (
        b.make(7, 2, (64, 96)) for b in (used, Batches(stock, 1), Batches(stock, 2))
    )
    assert all(map(torch.equal, first, again))
    assert not torch.equal(first.features, other.features)


def test_the_shipped_file_loads_back_and_exports_to_the_same_function(stock, tmp_path):
    network = PageNetwork()
    network.load_state_dict(load_exported(SHIPPED))
    export(network, tmp_path / "page.onnx")
    features = Batches(stock, 0).make(0, 1, (160, 224)).features
    for file in SHIPPED, tmp_path / "page.onnx":
        outputs = onnxruntime.InferenceSession(file).run(None, {"features": features.numpy()})
        for output, expected in zip(outputs, network(features), strict=True):
            np.testing.assert_allclose(output, expected.detach(), atol=2e-3, rtol=1e-3)


def test_a_stopped_run_resumes_to_the_same_weights(pictures, tmp_path, monkeypatch):
    def train(name):
        arguments = [pictures, "--checkpoint", tmp_path / name, "--steps", 4, "--float32"]
        CliRunner().invoke(train_page.train, list(map(str, arguments)), catch_exceptions=False)
        return torch.load(tmp_path / name)

    def stop_at_third_step(step, steps, rate_factor=train_page.rate_factor):
        if step == 2:
            raise KeyboardInterrupt
        return rate_factor(step, steps)

    monkeypatch.setattr(train_page, "SAVE_EVERY", 2)
    whole = train("whole.pt")["network"]
    with monkeypatch.context() as patch:
        patch.setattr(train_page, "rate_factor", stop_at_third_step)
        halfway = train("stopped.pt")
    resumed = train("stopped.pt")["network"]
    assert halfway["step"] == 2
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    assert not any(torch.equal(whole[name], halfway["network"][name]) for name in whole)
