import numpy as np
from hypothesis import given, strategies as st

from bimac.agent.exchange import Exchange
from bimac.models.beam import WIDTH, Names, search
from bimac.models.runtime import log_softmax
from bimac.store.contacts import Contact

END = 0


def decoded(table, names=()):
    """`table` gives the next tokens' odds after some tokens. After any others, the text ends."""
    asked = []

    def choices(tokens):
        asked.append(tokens)
        return np.log([table.get(tokens, {END: 1}).get(token, 1e-9) for token in range(6)])

    return search(choices, str, END, 9, Names(names))[0].tokens, len(asked)


def test_a_sure_model_takes_one_pass_a_token():
    assert decoded({(): {1: 0.9, 2: 0.1}, (1,): {3: 0.95, 4: 0.05}}) == ((1, 3, END), 3)


def test_a_worse_start_with_a_better_end_wins():
    assert decoded({(): {1: 0.55, 2: 0.45}, (1,): {3: 0.4, 4: 0.3, 5: 0.3}, (2,): {3: 1}})[0] == (2, 3, END)


def test_a_name_is_favoured_only_if_it_is_finished():
    table = {(): {1: 0.8, 2: 0.2}, (2,): {3: 0.9, END: 0.1}}
    assert decoded(table)[0] == decoded(table, [(2, 4)])[0] == (1, END)
    assert decoded(table, [(2, 3)])[0] == (2, 3, END)


@given(st.integers(0, 2**32), st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=3), max_size=4))
def test_any_model_gives_an_ended_text_or_none_in_bounded_passes(seed, names):
    rng, asked = np.random.default_rng(seed), []
    found = search(
        lambda tokens: asked.append(tokens) or log_softmax(rng.normal(size=6) * 3), str, END, 9, Names(names)
    )
    assert len(asked) <= 9 * WIDTH
    assert all(each.tokens.index(END) == len(each.tokens) - 1 and each.log_probability <= 0 for each in found)
    assert found == sorted(found, key=lambda each: -each.score)


def test_hearing_leans_toward_a_contacts_name(assistant, engine, home):
    speech = engine.voice.recite("Text Marisol that I am late.")
    home.store.contacts.add_all([Contact("Marisoll Vega", "", "phone", "5550104477")])
    assert "Marisoll" not in engine.transcriber.transcribe(speech).text
    assert "Marisoll" in assistant.hear(Exchange("en"), speech).text
