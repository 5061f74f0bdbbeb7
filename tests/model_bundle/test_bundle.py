import json
import os
import signal
import subprocess

import onnx
import pytest

from bimac.errors import BundleError
from bimac.models.bundle import MANIFEST, SHIPPED_ADAPTER, Bundle
from bimac_bundle import build, first_use, sources
from support import assert_refused, bimac_command, eventually, run_bimac


@pytest.fixture
def copy(bundle, tmp_path):
    """Links, so a test must replace a file and never write into it."""
    folder = tmp_path / "copy"
    folder.mkdir()
    for file in bundle.folder.iterdir():
        (folder / file.name).symlink_to(file)
    return folder


def rewrite(file, change):
    changed = change(file.read_bytes())
    file.unlink()
    file.write_bytes(changed)


def edit_manifest(folder, **changes):
    rewrite(folder / MANIFEST, lambda old: json.dumps(json.loads(old) | changes).encode())


def test_it_fits_the_budgets(bundle):
    assert 700e6 < sum(bundle.manifest.parameters.values()) < 1e9
    assert SHIPPED_ADAPTER.stat().st_size < 30e6


@pytest.mark.parametrize(
    "graph", ["vision.5", "classifier", "language", "sentences", "whisper", "whisper.encoder"]
)
def test_the_weights_are_int8(bundle, graph):
    tensors = onnx.load(bundle.file(f"{graph}.onnx")).graph.initializer
    # The LoRA's thin matrices stay in float by design.
    base = [tensor for tensor in tensors if len(tensor.dims) != 2 or min(tensor.dims) > 32]
    sizes = [(tensor.data_type, onnx.numpy_helper.to_array(tensor).size) for tensor in base]
    assert sum(size for kind, size in sizes if kind == onnx.TensorProto.INT8) > 0.9 * sum(
        size for _, size in sizes
    )


def test_no_pair_of_weights_can_saturate_sixteen_bits(bundle):
    tensors = onnx.load(bundle.file("whisper.onnx")).graph.initializer
    matrices = [
        onnx.numpy_helper.to_array(each) for each in tensors if each.data_type == onnx.TensorProto.INT8
    ]
    assert (
        32_000 < max(255 * abs(matrix[0::2].astype(int) + matrix[1::2]).max() for matrix in matrices) < 2**15
    )


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (
            lambda folder: rewrite(folder / "whisper.weights", lambda old: old[:-1] + bytes([old[-1] ^ 1])),
            "whisper.weights is damaged",
        ),
        (lambda folder: (folder / "vision.0.onnx").unlink(), "vision.0.onnx is missing"),
        (lambda folder: (folder / MANIFEST).unlink(), "manifest.json is missing"),
        (lambda folder: rewrite(folder / MANIFEST, lambda old: old[:50]), "manifest.json is damaged"),
        (lambda folder: edit_manifest(folder, bimac_bundle_format=99), "has format 99"),
    ],
)
def test_a_damaged_or_mismatched_bundle_is_refused_by_name(copy, harm, cause):
    harm(copy)
    assert_refused(run_bimac("ask", "what time is it", BIMAC_BUNDLE=copy), cause, "bimac bundle build")


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"bimac_bundle_format": 1}, "has format 1"), ({"adapter": "older"}, "another version")],
)
def test_an_outdated_bundle_is_built_again_but_never_by_the_daemon(bundle, copy, monkeypatch, change, cause):
    edit_manifest(copy, **change)
    assert_refused(run_bimac("run", BIMAC_BUNDLE=copy), cause, "bimac bundle build")
    built = []
    monkeypatch.setenv("BIMAC_BUNDLE", str(copy))
    monkeypatch.setattr(
        build, "build_bundle", lambda folder, adapter, replace: built.append((folder, replace)) or bundle
    )
    assert (first_use.open_engine().bundle, built) == (bundle, [(copy, True)])


def test_the_daemon_and_doctor_do_not_build(tmp_path):
    folder = tmp_path / "absent"
    assert_refused(run_bimac("run", BIMAC_BUNDLE=folder), "no model bundle")
    doctor = run_bimac("doctor", BIMAC_BUNDLE=folder)
    assert doctor.returncode == 1
    assert "FAIL  bundle: there is no model bundle" in doctor.stdout
    assert "ok    button" in doctor.stdout
    assert "FAIL  camera" in doctor.stdout
    assert not folder.exists()


def test_doctor_says_when_espeak_stands_in(copy):
    for voices, stands_in in ((["en"], True), (["en", "zh"], False)):
        edit_manifest(copy, voices=voices)
        assert ("espeak-ng" in run_bimac("doctor", BIMAC_BUNDLE=copy).stdout) == stands_in


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_build_leaves_no_half_bundle(bundle, tmp_path, stop):
    folder = tmp_path / "bundle"
    environment = os.environ | {"BIMAC_BUNDLE": str(folder), "HF_HUB_OFFLINE": "1"}
    with subprocess.Popen(
        [*bimac_command(), "bundle", "build"],
        env=environment,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as building:
        eventually(lambda: any(tmp_path.glob(".bundle.building/new/vision.0.onnx")), seconds=120)
        building.send_signal(stop)
    assert not folder.exists()
    assert (tmp_path / ".bundle.building").exists() == (stop == signal.SIGKILL)


def test_a_failed_rebuild_keeps_the_old_bundle(copy, monkeypatch):
    def full_disk(folder):
        raise OSError("No space left on device")

    monkeypatch.setattr(build, "write_vision", full_disk)
    monkeypatch.setattr(build, "_fetch_voices", dict)
    with pytest.raises(BundleError, match="No space left"):
        build.build_bundle(copy, SHIPPED_ADAPTER)
    assert Bundle.open(copy).folder == copy


def test_a_build_never_deletes_other_files(tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/vision.txt").write_text("mine")
    assert_refused(run_bimac("bundle", "build", BIMAC_BUNDLE=tmp_path / "papers"), "vision.txt")
    assert (tmp_path / "papers/vision.txt").read_text() == "mine"


def test_a_build_without_the_hub_says_so(tmp_path):
    refused = run_bimac("bundle", "build", HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path / "empty")
    assert_refused(refused, "cannot download", sources.SMOLVLM.repository)
