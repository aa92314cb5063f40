import numpy as np
import onnx
import pytest
import torch
from click.testing import CliRunner
from onnx.numpy_helper import to_array
from PIL import Image

from training.export import load_weights
from training.generate.scenes import make_scene
from training.scene import teacher, train, train_subject
from training.scene.dsc import DirectionalContext, Sweeps, weighted_cross_entropy
from training.scene.labels import LOG_LIGHTS, from_mask, from_pair, from_taught_mask
from training.scene.network import SceneNetwork
from unshade.light.runtime import WEIGHTS, run_network


def recurrence(x, weight, dim, backwards):
    state, states = 0, []
    for line in x.unbind(dim)[:: -1 if backwards else 1]:
        states.append(state := torch.relu(weight[:, None] * state + line))
    return torch.stack(states[:: -1 if backwards else 1], dim)


def test_the_sweeps_are_the_plain_recurrence():
    torch.manual_seed(0)
    sweeps, x = Sweeps(5), torch.rand(2, 5, 7, 11)
    assert (sweeps.log_weights() == 0).all()
    torch.nn.init.normal_(sweeps.decay)
    directions = (3, False), (3, True), (2, False), (2, True)
    for swept, log, way in zip(sweeps(x), sweeps.log_weights(), directions, strict=True):
        torch.testing.assert_close(swept, recurrence(x, log.exp().flatten(), *way))


def test_attention_and_every_recurrence_weight_are_learnt_and_a_pixel_sees_the_far_corner():
    torch.manual_seed(0)
    module, x = DirectionalContext(8, 16).eval(), torch.rand(1, 8, 20, 20, requires_grad=True)
    module(x)[0, :, 0, 0].sum().backward()
    assert x.grad[0, :, -1, -1].abs().sum() > 0
    module(x).sum().backward()
    assert module.attention[2].weight.grad.flatten(1).abs().sum(1).all()
    assert all(sweeps.decay.grad.view(4, -1).abs().sum(1).all() for sweeps in module.sweeps)


def test_the_class_weights_reach_the_gradient():
    shadow = torch.tensor([1.0, 0, 0, 0])
    logits = torch.full((4,), -1e-6, requires_grad=True)
    weighted_cross_entropy(logits, shadow).backward()
    # Shadow is a quarter of the pixels and all missed: 3/4 + 1, against 1/4 + 0.
    assert (-logits.grad[0] / logits.grad[1]).item() == pytest.approx(7, rel=1e-3)


def test_a_pair_at_two_exposures_and_a_mask_alone_both_give_the_true_light(pair):
    shadowed, free, mask = pair
    for labelled in from_pair(shadowed, free), from_mask(shadowed, np.dstack([mask] * 3)):
        light = np.exp(LOG_LIGHTS[labelled.depth])
        assert light[100:160, 170:230].mean() == pytest.approx(0.5, abs=0.03)
        assert (light[:, :120] == 1).all()
        assert (labelled.shadow == mask).mean() > 0.98


def test_what_only_the_teacher_marks_is_half_a_shadow_and_known_to_need_no_lifting(pair):
    shadowed, _, mask = pair
    marked = mask.copy()
    marked[:, :60] = 255
    labelled = from_taught_mask(shadowed, np.dstack([marked] * 3))
    assert not labelled.depth.any()
    assert labelled.known[:, :50].min() > 240
    assert labelled.shadow[:, :50].mean() == pytest.approx(128, abs=8)


def test_the_teacher_writes_a_mask_for_each_photo(folders, pictures, tmp_path, monkeypatch):
    monkeypatch.setattr("training.loop.SETTLING", 1)
    shadowed, free, mask = folders
    torch.save({"network": {}}, tmp_path / "blank.pt")  # so that nothing is downloaded
    arguments = [
        *("--start-from", tmp_path / "blank.pt"),
        *(shadowed, tmp_path / "labels", "--pairs", shadowed, free, "--masks", shadowed, mask),
        *("--pictures", pictures, "--signs", 0, "--checkpoint", tmp_path / "run.pt"),
        *("--steps", 1, "--batch", 2, "--workers", 0),
    ]
    CliRunner().invoke(teacher.train, list(map(str, arguments)), catch_exceptions=False)
    written = np.asarray(Image.open(tmp_path / "labels" / "a_0.png"))
    assert written.shape == (240, 320)
    assert np.ptp(written) > 0


def test_generated_shadow_is_where_its_light_is_low(library):
    scenes = [make_scene(np.random.default_rng(seed), library, (160, 192)) for seed in range(40)]
    light, shadow = (np.stack([getattr(s, name) for s in scenes]) for name in ("light", "shadow"))
    assert light[shadow > 200].mean() < -0.4
    assert np.median(light[shadow == 0]) == 0


def test_the_shipped_file_loads_back_as_the_same_function(pair):
    network, photo = SceneNetwork().eval(), np.ascontiguousarray(pair[0][:224])
    load_weights(network, WEIGHTS / "scene.onnx")
    for output, expected in zip(
        run_network("scene", features=photo), network(torch.tensor(photo[None])), strict=True
    ):
        np.testing.assert_allclose(output, expected[0].detach(), atol=5e-3, rtol=5e-3)


@pytest.mark.parametrize(
    ("command", "name"), [(train.train, "scene"), (train_subject.train, "subject")]
)
def test_training_goes_on_from_the_shipped_file(
    command, name, folders, pictures, tmp_path, monkeypatch
):
    monkeypatch.setattr("training.loop.SETTLING", 12)
    shadowed, free, mask = folders
    arguments = [
        *(
            "--pairs",
            shadowed,
            free,
            "--masks",
            shadowed,
            mask,
            "--pictures",
            pictures,
            "--signs",
            0,
        ),
        *("--start-from", WEIGHTS / f"{name}.onnx", "--checkpoint", tmp_path / "run.pt"),
        *("--steps", 2, "--batch", 2, "--workers", 0, "--rate", 2e-3),
    ]
    CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    before, after = (
        next(
            to_array(w) for w in onnx.load(file).graph.initializer if "stages.3.0.conv_dw" in w.name
        )
        for file in (WEIGHTS / f"{name}.onnx", tmp_path / "run.onnx")
    )
    assert 0 < np.abs(after - before).max() < 0.002
