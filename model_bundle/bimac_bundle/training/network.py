"""All that decides, as one network in torch: from examples to the logits that the device would get."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from bimac.agent.deciding.adapter import STATE_SCALE, Adapter
from bimac.agent.deciding.constraints import JOINT, joint_slot
from bimac.agent.deciding.prompts import Prompt, Prompter
from bimac_bundle.training.backbone import Backbone
from bimac_bundle.training.encoder import Encoder
from bimac_bundle.training.examples import Example
from bimac_bundle.training.tokens import TOKENS

# So that nothing is learned by heart: there are only some 700 glances, and real requests come round again.
GLANCE_NOISE, HIDDEN_PIECES = 0.03, 0.05
RIDGE = 0.5


@dataclass(frozen=True)
class Logits:
    tokens: Tensor
    options: list[Tensor]
    """For each of the example's targets."""


@dataclass(frozen=True)
class Network:
    encoder: Encoder
    backbone: Backbone
    prompter: Prompter
    tensors: dict[str, Tensor]

    def __call__(self, batch: Sequence[Example], read: int, is_training: bool = True) -> list[Logits]:
        """The language model reads the first `read` examples. For the rest, the encoder's guess stands in."""
        adapter = Adapter(self.tensors, torch)
        meanings = self._meanings(adapter, batch, is_training)
        states = self._states(adapter, batch[:read], meanings) if read else []

        requests, calls = [], []
        decisions = [*adapter.guess_logits(torch.stack([meaning[-1] for meaning in meanings]), TOKENS)]
        if read:
            lasts = [state[len(meaning) - 1] for state, meaning in zip(states, meanings, strict=False)]
            decisions[:read] = adapter.token_logits(torch.stack(lasts), TOKENS)
        for index, (example, meaning) in enumerate(zip(batch, meanings, strict=True)):
            count = len(example.targets)
            if index < read:
                request, call = states[index][: len(meaning)], states[index][len(states[index]) - count :]
            else:
                request, call = (
                    torch.zeros(rows, len(self.tensors["cue"])) for rows in (len(meaning), count)
                )
            requests.append(adapter.joined(request, meaning))
            calls.append(adapter.joined(call, meaning[-1].expand(count, -1)))

        # All at once, since each product with a large matrix costs a whole gradient of it.
        ends = torch.stack([request[-1] for request in requests])
        gaps = adapter.boundary_keys(torch.cat([*requests, ends[:1]])).split(list(map(len, requests)))
        end_queries, *queries = adapter.queries(torch.cat([ends, *calls])).split(
            [len(ends), *map(len, calls)]
        )
        found = []
        for example, tokens, end, end_query, keys, call, call_queries in zip(
            batch, decisions, ends, end_queries, gaps, calls, queries, strict=True
        ):
            joints = adapter.option_logits(joint_slot(example.words), end, end_query, keys)
            options = [
                joints if slot.name == JOINT else adapter.option_logits(slot, row, query, keys)
                for (slot, _), row, query in zip(example.targets, call, call_queries, strict=True)
            ]
            found.append(Logits(adapter.with_joints(tokens, joints), options))
        return found

    @torch.no_grad()
    def align(self, batches: Iterable[Sequence[Example]]) -> None:
        """Fit the functional tokens' rows, by ridge regression, so that the model starts from the guess."""
        adapter, states, guesses = Adapter(self.tensors, torch), [], []
        for batch in batches:
            meanings = self._meanings(adapter, batch, is_training=False)
            states += [
                each[-1] for each in self._states(adapter, [replace(e, targets=()) for e in batch], meanings)
            ]
            guesses += [adapter.guess_logits(meaning[-1], TOKENS) for meaning in meanings]
        inputs = functional.pad(torch.stack(states) * STATE_SCALE, (0, 1), value=1)
        gram = inputs.T @ inputs + RIDGE * torch.eye(inputs.shape[1])
        for token, row in zip(
            TOKENS, torch.linalg.solve(gram, inputs.T @ torch.stack(guesses)).T, strict=True
        ):
            self.tensors[f"token.{token}.output"].copy_(row)

    def _meanings(self, adapter: Adapter, batch: Sequence[Example], is_training: bool) -> list[Tensor]:
        prompts = [self.prompter.prompt(each.words, each.glimpse.sight, each.is_part) for each in batch]
        prompts = list(map(_noisy, prompts)) if is_training else prompts
        encoded = self.encoder.run(list(map(adapter.embed_pieces, prompts)), self.tensors)
        return list(map(adapter.meanings, prompts, encoded))

    def _states(self, adapter: Adapter, batch: Sequence[Example], meanings: Sequence[Tensor]) -> list[Tensor]:
        sequences = []
        for example, meaning in zip(batch, meanings, strict=False):
            parts = [adapter.embed_request(self.prompter.embeddings(example.words), meaning)]
            if slots := [slot for slot, _ in example.targets if slot.name != JOINT]:
                parts.append(adapter.embed_call(example.fills, self.prompter.slot_names(slots)))
            sequences.append(torch.cat(parts))
        caches = [torch.asarray(example.glimpse.cache) for example in batch]
        return self.backbone.run(sequences, caches, self.tensors)


def _noisy(prompt: Prompt) -> Prompt:
    glance, embeddings = prompt.glance, prompt.pieces.embeddings
    noise = GLANCE_NOISE * torch.randn(glance.shape, device="cpu").numpy() * glance.any()
    # A short request has no word to spare.
    kept = torch.rand(len(embeddings), 1, device="cpu").numpy() >= HIDDEN_PIECES * (len(embeddings) > 7)
    return replace(prompt, glance=glance + noise, pieces=replace(prompt.pieces, embeddings=embeddings * kept))
