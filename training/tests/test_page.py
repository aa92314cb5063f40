import numpy as np
import pytest
import torch
from click.testing import CliRunner

from training import loop
from training.average import average
from training.export import load_weights
from training.generate.camera import capture
from training.generate.pages import KINDS
from training.page import train
from training.page.network import PageNetwork
from training.page.samples import Photos
from unshade.light.runtime import WEIGHTS, run_network


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_page_is_photographed_with_its_best_lit_paper_at_full_light(stock, kind):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        sample = capture(rng, stock, kind(rng, stock), (192, 256), on_screen=False)
        assert sample.photo.shape == sample.light.shape == (192, 256, 3)
        assert abs(np.percentile(sample.light.mean(axis=2)[sample.on_page > 0], 98)) < 0.15


def test_a_batch_depends_only_on_its_seed_and_number(stock):
    used, fresh, other = (loop.Batches(Photos(stock, seed).draw, seed, 2) for seed in (1, 1, 2))
    used[3]
    assert all(map(torch.equal, used[7].values(), fresh[7].values()))
    assert not torch.equal(used[7]["features"], other[7]["features"])


def test_the_shipped_file_loads_back_and_exports_to_the_same_function(stock, tmp_path):
    network = PageNetwork()
    load_weights(network, WEIGHTS / "page.onnx")
    train.export_page(network, tmp_path / "page.onnx")
    features = Photos(stock, 0).draw(np.random.default_rng(0), 0)["features"]
    for name in "page", str(tmp_path / "page"):
        outputs = run_network(name, features=features)
        for output, expected in zip(outputs, network(torch.tensor(features[None])), strict=True):
            np.testing.assert_allclose(output, expected[0].detach(), atol=0.03, rtol=0.01)


def test_a_stopped_run_resumes_to_the_same_weights(pictures, tmp_path, monkeypatch):
    def run(name):
        arguments = [
            pictures,
            "--checkpoint",
            tmp_path / name,
            "--steps",
            4,
            "--batch",
            1,
            "--workers",
            0,
        ]
        CliRunner().invoke(train.train, list(map(str, arguments)), catch_exceptions=False)
        return torch.load(tmp_path / name)

    def stop_halfway(progress, rate_factor=loop.rate_factor):
        if progress == 0.5:
            raise KeyboardInterrupt
        return rate_factor(progress)

    monkeypatch.setattr(loop, "SAVE_EVERY", 2)
    whole = run("whole.pt")["network"]
    with monkeypatch.context() as patch:
        patch.setattr(loop, "rate_factor", stop_halfway)
        halfway = run("stopped.pt")
    resumed = run("stopped.pt")["network"]
    assert halfway["step"] == 2
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    assert not any(torch.equal(whole[name], halfway["network"][name]) for name in whole)


def test_the_average_of_two_exports_has_the_mean_of_their_weights(tmp_path):
    first, second, mean = PageNetwork(), PageNetwork(), PageNetwork()
    files = [str(tmp_path / f"{name}.onnx") for name in "abc"]
    for network, file in zip((first, second), files, strict=False):
        train.export_page(network, file)
    CliRunner().invoke(average, [*files[:2], "-o", files[2]], catch_exceptions=False)
    load_weights(mean, tmp_path / "c.onnx")
    a, b, c = (network.downs[0][0].weight.detach() for network in (first, second, mean))
    np.testing.assert_allclose(c, (a + b) / 2, atol=1e-3)
