"""Second opinions: linear heads that need no language model. They are cheap, so they see more examples."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from bimac.agent.deciding.adapter import WORDING_BUCKETS, Adapter, joint_runs, word_runs
from bimac.agent.deciding.constraints import Slot
from bimac.agent.deciding.prompts import Prompter
from bimac.language import Text, language_of
from bimac.models.runtime import Floats
from bimac.models.sentences import SentenceEncoder
from bimac.parsing.words import Words
from bimac_bundle.training.examples import Example, Examples
from bimac_bundle.training.tokens import TRAINED

NAMES = list(TRAINED)
ROUTE_EXAMPLES, ROUTE_DECAY = 20_000, 5e-6
PICK_EXAMPLES, PICK_DECAY = 20_000, 2e-5
GLANCE_EXAMPLES, GLANCE_DECAY = 12_000, 2e-4
WORDING_EXAMPLES, WORDING_DECAY = 50_000, 1e-5
JOINT_EXAMPLES, JOINT_DECAY = 30_000, 3e-5
RIVALS = 2000
THING_DECAY = 3e-4
SOLD_IN = {skill.sells: name for name, skill in TRAINED.items() if skill.sells}
SHOPS = list(SOLD_IN.values())
REFUSALS = Text(
    "don't|don't|do not|please don't|never|no need to|let's not|I won't", "别|别|不要|不用|先别|不必|千万别"
)
DEEDS = Text("wait|worry|buy it|order|come|be late|call", "等我|担心|买了|点了|来了|迟到")
MESSAGES = ("send_text_message", "send_email")
URGINGS = Text("don't forget to|do not forget to|why don't you|why not", "别忘了|不要忘了|要不")

Pick = tuple[Slot, int, Floats]
"""A slot, its right option, and the prompt's meanings."""


def skill_numbers(examples: Sequence[Example]) -> Tensor:
    return torch.tensor([NAMES.index(example.skill) for example in examples])


def fit_opinions(prompter: Prompter, examples: Examples, seed: int) -> dict[str, Tensor]:
    """All but the routes by meaning, which the language model's training needs first."""

    def rng(part: str) -> random.Random:
        return random.Random(f"{seed}/{part}")

    return (
        fit_picks(prompter, examples, rng("picks"))
        | fit_glances(prompter, examples, rng("glances"))
        | fit_things(prompter, examples)
        | fit_wordings(examples, rng("wordings"))
        | fit_joints(examples, rng("joints"))
        | sample_rivals(prompter.sentences, examples, rng("rivals"))
    )


def fit_routes(adapter: Adapter, sentences: SentenceEncoder, examples: Examples, rng: random.Random) -> None:
    drawn = [examples.draw_one_step(rng, real_share=0.5) for _ in range(ROUTE_EXAMPLES)]
    meanings = torch.asarray(
        np.stack([sentences.encode(example.words).whole for example in tqdm(drawn, "Embedding")])
    )
    skills = skill_numbers(drawn)
    rows = [adapter.tensors[f"skill.{name}.meaning"] for name in NAMES]
    _minimise(
        lambda: functional.cross_entropy(adapter.meaning_logits(meanings, NAMES), skills), rows, ROUTE_DECAY
    )


def fit_wordings(examples: Examples, rng: random.Random) -> dict[str, Tensor]:
    drawn = [examples.draw_one_step(rng, real_share=0.5) for _ in range(WORDING_EXAMPLES)]
    drawn += [_prefixed(example, rng) for example in drawn[::4] if TRAINED[example.skill].confirms]
    drawn += [_quoting(example, rng) for example in drawn[::3] if example.skill in MESSAGES]
    routes = _fit_words([example.words for example in drawn], skill_numbers(drawn), len(NAMES))
    tensors = {f"opinion.{name}.wording": row.clone() for name, row in zip(NAMES, routes, strict=True)}

    choices: dict[str, list[tuple[Words, int, Slot]]] = defaultdict(list)
    for example in drawn:
        for slot, right in example.targets if example.fills and TRAINED[example.fills].ignores_photo else ():
            if slot.cue == "choice" and right is not None and right < len(slot.named):
                choices[slot.name].append((example.words, right, slot))
    for name, made in choices.items():
        texts, rights, slots = zip(*made, strict=True)
        tensors[f"opinion.{name}.worded"] = _fit_words(texts, torch.tensor(rights), len(slots[0].named))
    return tensors


def fit_joints(examples: Examples, rng: random.Random) -> dict[str, Tensor]:
    """The weights of `Adapter.joint_opinion`."""
    runs, counts, rights = [], [], list[int | None]()
    while len(rights) < JOINT_EXAMPLES:
        example = examples.draw(rng, real_share=0.3)
        if example.last_step:
            slot, right = example.last_step
            runs += [joint_runs(example.words, start) for start in slot.spans[:, 0]]
            counts.append(len(slot.spans))
            rights.append(right)
    buckets, starts = _bags(runs)
    allowed = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
    weights = torch.zeros(WORDING_BUCKETS, 1, requires_grad=True)

    def loss() -> Tensor:
        scores = functional.embedding_bag(buckets, weights, starts, mode="sum")
        padded = torch.full(allowed.shape, -torch.inf).masked_scatter(allowed, scores)
        return functional.cross_entropy(functional.pad(padded, (1, 0)), torch.tensor(rights))

    _minimise(loss, [weights], JOINT_DECAY, rounds=100)
    return {"opinion.joints": weights.flatten()}


def _bags(runs: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """All the buckets in a row, and where each text's start."""
    buckets = torch.tensor([bucket for each in runs for bucket in each])
    return buckets, torch.tensor([0, *map(len, runs[:-1])]).cumsum(0)


def _fit_words(texts: Sequence[Words], rights: Tensor, options: int) -> Tensor:
    """A row of `word_runs` weights for each option."""
    buckets, starts = _bags(list(map(word_runs, texts)))
    table = torch.zeros(WORDING_BUCKETS, options, requires_grad=True)

    def loss() -> Tensor:
        return functional.cross_entropy(functional.embedding_bag(buckets, table, starts, mode="sum"), rights)

    _minimise(loss, [table], WORDING_DECAY, rounds=100)
    return table.T.contiguous()


def _prefixed(example: Example, rng: random.Random) -> Example:
    """The request called off, or else urged in words that only look like that."""
    text, refused = example.words.text, rng.random() < 0.7
    openings = (REFUSALS if refused else URGINGS)[language_of(text)].split("|")
    return replace(
        example, words=Words.of(f"{rng.choice(openings)} {text}"), skill="none" if refused else example.skill
    )


def _quoting(message: Example, rng: random.Random) -> Example:
    """A refusal within a message is only part of the message."""
    language = language_of(message.words.text)
    refusal = (rng.choice(words[language].split("|")) for words in (REFUSALS, DEEDS))
    return replace(message, words=Words.of(" ".join([message.words.text, *refusal])))


def sample_rivals(sentences: SentenceEncoder, examples: Examples, rng: random.Random) -> dict[str, Tensor]:
    """The embeddings of ordinary requests, which an owner's skill must not take."""
    drawn = [examples.draw_one_step(rng, real_share=0.4) for _ in range(RIVALS)]
    return {"rivals": torch.asarray(np.stack([sentences.encode(each.words).embedding for each in drawn]))}


def fit_glances(prompter: Prompter, examples: Examples, rng: random.Random) -> dict[str, Tensor]:
    """How much likelier than usual each skill is, given only what the camera is pointed at."""
    drawn = [examples.draw_one_step(rng) for _ in range(GLANCE_EXAMPLES)]
    glances = torch.asarray(np.stack([prompter.glance(example.glimpse.sight) for example in drawn]))
    skills = skill_numbers(drawn)
    usual = skills.bincount(minlength=len(NAMES)).clamp(min=1).log()
    rows = torch.zeros(len(NAMES), glances.shape[1], requires_grad=True)
    _minimise(lambda: functional.cross_entropy(usual + glances @ rows.T, skills), [rows], GLANCE_DECAY, 60)
    return {f"opinion.{name}.glance": row.clone() for name, row in zip(NAMES, rows, strict=True)}


def fit_things(prompter: Prompter, examples: Examples) -> dict[str, Tensor]:
    seen = [glimpse for kind in SOLD_IN for glimpse in examples.glimpses[kind]]
    glances = torch.asarray(np.stack([prompter.glance(glimpse.sight) for glimpse in seen]))
    shops = torch.tensor([SHOPS.index(SOLD_IN[glimpse.kind]) for glimpse in seen])
    rows, balance = torch.zeros(len(SHOPS), glances.shape[1], requires_grad=True), 1 / shops.bincount()
    _minimise(lambda: functional.cross_entropy(glances @ rows.T, shops, balance), [rows], THING_DECAY, 60)
    return {f"opinion.{name}.thing": row.clone() for name, row in zip(SHOPS, rows, strict=True)}


def fit_picks(prompter: Prompter, examples: Examples, rng: random.Random) -> dict[str, Tensor]:
    """The tensors of `Adapter.option_opinion`, for each slot's name."""
    picks: dict[str, list[Pick]] = defaultdict(list)
    with tqdm(total=PICK_EXAMPLES, desc="Embedding") as progress:
        while progress.n < PICK_EXAMPLES:
            example = examples.draw(rng, real_share=0.3)
            targets = [*example.targets, *filter(None, [example.last_step])]
            if known := [(slot, right) for slot, right in targets if right is not None]:
                meanings = prompter.prompt(example.words, example.glimpse.sight).meanings
                for slot, right in known:
                    picks[slot.name].append((slot, right, meanings))
                progress.update()
    return {
        f"opinion.{name}.{part}": tensor
        for name in tqdm(picks, "Fitting")
        for part, tensor in _fit_slot(picks[name]).items()
    }


def _fit_slot(picks: Sequence[Pick]) -> dict[str, Tensor]:
    """`Adapter.option_opinion` for all examples at once, with their options padded to one length."""
    slots, rights, meanings = zip(*picks, strict=True)
    contexts = torch.asarray(np.stack([Adapter.context(each) for each in meanings]))
    gaps = torch.asarray(np.vstack([Adapter.gaps(each) for each in meanings]))
    firsts = np.cumsum([0, *(len(each) - 1 for each in meanings)])[:-1]
    spans = [torch.asarray(slot.spans + first) for slot, first in zip(slots, firsts, strict=True)]
    starts, ends = torch.cat(spans).T
    counts = torch.tensor([len(each) for each in spans])
    allowed = torch.arange(int(counts.max())) < counts[:, None]
    named = torch.zeros(len(slots[0].named), contexts.shape[1], requires_grad=True)
    edges = torch.zeros(2, gaps.shape[1], requires_grad=True)

    def loss() -> Tensor:
        opening, closing = edges @ gaps.T
        padded = torch.full(allowed.shape, -torch.inf).masked_scatter(
            allowed, opening[starts] + closing[ends]
        )
        return functional.cross_entropy(torch.hstack([contexts @ named.T, padded]), torch.tensor(rights))

    _minimise(loss, [named, edges], PICK_DECAY, rounds=80)
    return {"named": named, "edges": edges}


def _minimise(loss: Callable[[], Tensor], tensors: list[Tensor], decay: float, rounds: int = 400) -> None:
    optimizer = torch.optim.LBFGS(tensors, max_iter=rounds, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss() + decay * torch.cat([tensor.flatten() for tensor in tensors]).square().sum()
        total.backward()
        return total

    optimizer.step(step)
    optimizer.zero_grad()
