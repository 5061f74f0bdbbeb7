import json
import os
from types import SimpleNamespace

import gpiozero
import pytest
import skimage.data
from gpiozero.pins.mock import MockFactory
from hypothesis import HealthCheck, settings
from PIL import Image

from bimac.agent import look_again
from bimac.agent.assistant import Assistant
from bimac.agent.deciding.decider import Decider
from bimac.agent.deciding.planner import Planner
from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.cli import main, wiring
from bimac.daemon import watcher
from bimac.hardware import vitals
from bimac.language import language_of
from bimac.models.bundle import Bundle
from bimac.models.engine import Engine
from bimac.models.scene import Scene, see
from bimac.settings import paths
from phones import paired
from scripted import Device
from servers import Gateway, MailServer, WebServer
from sound_card import SoundCard
from support import ROOT, drive, free_port, run_bimac, step, write_audio

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there means that a test has silently stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reaches the developer's settings, bundle, devices or service manager, or the internet."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("BIMAC_HOME", str(folder))
    monkeypatch.setenv("BIMAC_BUNDLE", str(tmp_path / "no-bundle"))
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    for name in ("WIFI_SOCKET", "CARD_SETTINGS", "CARD_PROBLEMS", "TEMPORARY_STORAGE"):
        monkeypatch.setattr(paths, name, tmp_path / name.lower())
    monkeypatch.setattr(vitals, "SYS", tmp_path / "sys")
    home = Home(folder)
    home.settings.change(
        {"hardware": "usb"} | dict.fromkeys(["camera", "microphone", "speaker"], "no such part")
    )
    home.settings.change({"search.wikipedia_url": "", "page_host": "127.0.0.1", "page_port": free_port()})
    return home


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    """The real bundle, built as an owner's first command builds it."""
    folder = tmp_path_factory.mktemp("models") / "bundle"
    first = run_bimac("decide", BIMAC_BUNDLE=folder)
    assert first.returncode == 0, first.stderr
    yield Bundle.open(folder)
    for file in folder.iterdir():
        file.unlink()  # pytest would keep three runs' worth.


@pytest.fixture(scope="session")
def engine(bundle):
    return Engine(bundle)


@pytest.fixture(scope="session")
def decider(engine):
    return Decider(engine)


@pytest.fixture
def planner(decider):
    return Planner(decider)


@pytest.fixture
def say(assistant, engine, photos, sights):
    """One request to one assistant, as presses are. It is left at its read-back unless it is confirmed."""

    def say(words, photo=None, confirm=False):
        exchange = Exchange("en", photo and Scene(photos[photo], sights[photo], engine.vision))
        assistant.understand(exchange, words)
        return drive(assistant, exchange, confirm)

    return say


@pytest.fixture
def run(assistant):
    """A step whose values are given, so that only the skill is under test."""

    def run(skill, words, confirm=True, **values):
        exchange = Exchange(language_of(words), None, words, [step(skill, words, **values)])
        return drive(assistant, exchange, confirm)

    return run


@pytest.fixture
def gateway(home, web):
    home.settings.change((gateway := Gateway(web)).settings)
    return gateway


@pytest.fixture
def phone(home):
    return paired(home)


@pytest.fixture
def assistant(engine, home):
    return Assistant(engine, home)


@pytest.fixture
def ask(engine, sights, photos, tmp_path, monkeypatch, capsys):
    """`bimac ask --json`, in this process so that the models load once and each photo is seen once."""
    monkeypatch.setattr(wiring, "open_engine", lambda: engine)

    def ask(text, photo=None, yes=True):
        arguments = ["ask", text, "--json", *["--yes"] * yes]
        with monkeypatch.context() as patch:
            if photo:
                photos[photo].save(tmp_path / "photo.png")
                patch.setattr(engine.vision, "look", lambda image, *hooks: sights[photo])
                arguments += ["--photo", str(tmp_path / "photo.png")]
            capsys.readouterr()
            assert main(arguments) == 0, capsys.readouterr().err
        return SimpleNamespace(**json.loads(capsys.readouterr().out))

    return ask


@pytest.fixture
def device(home):
    with Device(home) as device:
        yield device


@pytest.fixture
def pins(monkeypatch):
    with MockFactory() as factory:
        monkeypatch.setattr(gpiozero.Device, "pin_factory", factory)
        yield factory


@pytest.fixture
def hurried(monkeypatch):
    """A watch and a second look with no waiting between frames."""
    monkeypatch.setattr(watcher, "FRAME_SECONDS", 0.01)
    monkeypatch.setattr(look_again, "SETTLE_SECONDS", 0)


@pytest.fixture
def sound_card(monkeypatch):
    with SoundCard() as card:
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(card.alsa_config))
        yield card


@pytest.fixture
def pi_camera(tmp_path, monkeypatch):
    """Puts the stand-in in picamera2's place. What is written to this file is how it behaves."""
    monkeypatch.syspath_prepend(ROOT / "tests/stand_ins")
    monkeypatch.setenv("CAMERA_MOOD", str(tmp_path / "mood"))
    (tmp_path / "mood").write_text("well")
    return tmp_path / "mood"


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture
def mail(home, tmp_path, monkeypatch):
    with MailServer(tmp_path / "ca.pem") as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        home.settings.change(server.settings)
        yield server


@pytest.fixture
def bimac(bundle):
    """Runs the command with the real bundle, and with the hub out of bounds."""
    return lambda *arguments, **options: run_bimac(
        *arguments, BIMAC_BUNDLE=bundle.folder, HF_HUB_OFFLINE=1, **options
    )


@pytest.fixture(scope="session")
def photos():
    samples = {"cat": skimage.data.chelsea(), "coffee": skimage.data.coffee(), "page": skimage.data.page()}
    return {name: Image.fromarray(pixels).convert("RGB") for name, pixels in samples.items()}


@pytest.fixture(scope="session")
def sights(engine, photos):
    return {name: see(engine.vision, photo).sight for name, photo in photos.items()}


@pytest.fixture
def cat_file(photos, tmp_path):
    photos["cat"].save(tmp_path / "cat.jpg")
    return tmp_path / "cat.jpg"


@pytest.fixture
def record(engine, tmp_path):
    return lambda text: write_audio(tmp_path / "speech.wav", engine.voice.recite(text))
