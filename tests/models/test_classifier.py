"""Naming a photo from the catalogue."""

import tomllib
from importlib.resources import files

import numpy as np
import pytest
import skimage.data
from PIL import Image

from bimac.language import language_of


@pytest.fixture(scope="module")
def classifier(engine):
    return engine.vision.classifier


def odds(classifier, **log_odds):
    return np.array([log_odds.get(each.en.replace(" ", "_"), -30) for each in classifier.entries], np.float32)


@pytest.mark.parametrize(
    ("log_odds", "name"),
    [
        ({"tabby_cat": 1, "cat": 0}, "tabby cat"),
        ({"tabby_cat": 0.2, "ginger_cat": 0.1, "cat": 0}, "cat"),
        ({"hot_dog": 0.2, "dog": 0.1, "hamburger": 0}, None),
        ({"Rialto_Bridge": 2, "bridge": -3}, "Rialto Bridge"),
        ({"Rialto_Bridge": -1, "bridge": -3}, "bridge"),
        ({"teapot": -9}, None),
    ],
)
def test_a_name_is_only_as_exact_as_it_is_sure(classifier, log_odds, name):
    known = classifier.recognise(odds(classifier, **log_odds))
    assert (known and known.en) == name


def test_two_guesses_must_be_sure_between_them(classifier):
    torn = classifier.torn_between(odds(classifier, mug=0.2, cup=0.1, vase=0))
    assert [each.en for each in torn] == ["mug", "cup"]
    assert classifier.torn_between(np.zeros(len(classifier.entries), np.float32)) == []


def test_it_rules_out_only_a_name_that_it_knows(classifier):
    college = odds(classifier, palace=-2, church=-2, castle=-2, Buckingham_Palace=-3)
    assert classifier.rules_out(college, "Buckingham palace")
    assert not classifier.rules_out(college, "castle") and not classifier.rules_out(college, "college")


def test_the_glance_takes_its_name(engine, sights):
    assert sights["cat"].is_recognised and sights["cat"].name.endswith("cat")
    rocket = engine.vision.look(Image.fromarray(skimage.data.rocket()))
    assert (rocket.name, rocket.is_unsure) == ("rocket", False)


def test_the_language_model_names_what_the_catalogue_lacks(engine):
    sight = engine.vision.look(Image.fromarray(skimage.data.retina()))
    assert not sight.is_recognised and sight.name


def test_every_name_can_be_said_in_chinese(engine, classifier):
    for entry in classifier.entries[::40]:
        assert language_of(engine.lexicon.translate(entry.en, "zh")) == "zh"
    assert engine.lexicon.translate("Temple of Heaven", "zh") == "天坛"


def test_the_adapter_was_trained_on_this_catalogue(classifier):
    kinds = tomllib.loads((files("bimac_bundle.training") / "catalogue.toml").read_text("utf-8"))
    written = [(kind, *name.split("=")) for kind, table in kinds.items() for name in table["names"]]
    assert classifier.entries == written
    assert len({entry.en for entry in classifier.entries}) == len(written)
