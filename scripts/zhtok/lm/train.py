"""One pass over the text with a sampled softmax, and checkpoints to resume from."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from zhtok.config.evaluation import LanguageModel
from zhtok.files import replacing
from zhtok.jobs.job import Job, log
from zhtok.lm.examples import NO_TARGET, Sequences
from zhtok.lm.hardware import can_compile, quick_products, round_size
from zhtok.lm.model import Transformer
from zhtok.lm.optimizer import Optimizer, decay
from zhtok.text.arrays import bounds_of, positions_in

CHECKPOINT_SECONDS = 30
WORTH_COMPILING = 500_000  # tokens
_CURVE_POINTS = 5
_SHAPE_STEP = 64
_NEVER = -1e4  # the logit of a symbol that is not in a step's softmax
_DRAWS_A_TOKEN = 0.25  # symbols that are drawn into a step's softmax
_DRAW_POWER = 0.75  # of a symbol's frequency, which gives rare ones more chance

CurvePoint = dict[str, Any]


def _padded(values: Tensor, fill: float = 0) -> Tensor:
    extra = round_size(len(values), _SHAPE_STEP) - len(values)
    return torch.cat([values, values.new_full((extra, *values.shape[1:]), fill)])


def _loss(states: Tensor, rows: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    logits = functional.linear(states, rows).float() + bias
    return functional.cross_entropy(logits, targets, ignore_index=NO_TARGET, reduction="sum")


class Training:
    def __init__(
        self, settings: LanguageModel, text: Sequences, symbols: int, tokens: int, device: Any
    ) -> None:
        """A seed gives every arm the same order of documents. The first `tokens` of it are used."""
        self.settings, random = settings, np.random.default_rng(settings.seeds[0])
        order = random.permutation(len(text))
        lengths = np.diff(text.bounds)[order]
        places = positions_in(text.bounds[order], lengths)[:tokens]
        self.tokens = tokens
        self.characters = np.interp(tokens, bounds_of(lengths), bounds_of(text.characters[order]))

        step_tokens = settings.batch * settings.context
        self.steps = math.ceil(tokens / step_tokens)
        stream = np.full((2, self.steps * step_tokens), [[0], [NO_TARGET]], np.int32)
        stream[0, :tokens], stream[1, :tokens] = text.ids[places], text.targets[places]
        # Shuffled again, or a long document would fill whole steps.
        rows = stream.reshape(2, -1, settings.context)
        self._rows = torch.from_numpy(rows[:, random.permutation(rows.shape[1])])

        counts = torch.from_numpy(np.bincount(stream[1] + 1, minlength=symbols + 1)[1:] + 0.5)
        frequencies = counts / counts.sum()
        self.model = Transformer(settings, frequencies).to(device)
        self.optimizer = Optimizer(self.model, settings.learning_rate)

        # The softmax runs over a step's own symbols and some that are drawn. Dividing each one's
        # probability by its chance to be among them makes the model estimate the full softmax.
        weights = frequencies**_DRAW_POWER
        draw_chances = (weights / weights.sum() * _DRAWS_A_TOKEN * step_tokens).clamp(max=1)
        chances = 1 - (1 - frequencies) ** (counts.sum() / self.steps) * (1 - draw_chances)
        self._sampled_bias = (frequencies / chances).log().float().to(device)
        self._draw_chances = draw_chances.float().to(device)

        self._angles = self.model.body.angles(settings.context)
        everything = torch.ones(1, settings.context, dtype=torch.bool, device=device)
        self._visible = everything if settings.objective == "masked" else None
        self._body: Callable[..., Tensor] = self.model.body
        self._loss: Callable[..., Tensor] = _loss
        if tokens >= WORTH_COMPILING and can_compile(device):
            self._body = torch.compile(self.model.body)
            self._loss = torch.compile(_loss, dynamic=True)

    def spent(self, step: int) -> dict[str, int]:
        share = step / self.steps
        return {"characters": round(share * self.characters), "tokens": round(share * self.tokens)}

    def take_step(self, step: int) -> None:
        device, batch = self.model.device, self.settings.batch
        ids, targets = self._rows[:, step * batch : (step + 1) * batch].to(device).long()
        asked = (targets != NO_TARGET).flatten().nonzero()[:, 0]
        targets = targets.flatten()[asked]
        random = torch.Generator(device).manual_seed(hash((self.settings.seeds[0], step)))
        chances = self._draw_chances
        is_scored = torch.rand(len(chances), generator=random, device=device) < chances
        is_scored[targets] = True
        is_needed = is_scored.index_fill(0, ids.flatten(), True)
        symbols = is_needed.nonzero()[:, 0]
        row_of, rows = is_needed.cumsum(0) - 1, self.model.rows(symbols)
        bias = self._sampled_bias[symbols].masked_fill(~is_scored[symbols], _NEVER)
        with quick_products(device):
            embedded = functional.embedding(row_of[ids], rows)
            states = self._body(embedded, self._angles, self._visible)
            loss = self._loss(
                states.flatten(0, 1).index_select(0, _padded(asked)),
                _padded(rows),
                _padded(bias, _NEVER),
                _padded(row_of[targets], NO_TARGET),
            )
        (loss / ids.numel()).backward()
        self.optimizer.step(symbols, rows, decay(step, self.steps))

    def run(
        self, job: Job, checkpoint: Path, measure: Callable[[], CurvePoint]
    ) -> list[CurvePoint]:
        """Returns the learning curve."""
        first_step, curve = 0, []
        if checkpoint.exists():
            state = torch.load(checkpoint, self.model.device)
            self.optimizer.load_state_dict(state["weights"])
            first_step, curve = state["step"], state["curve"]
            log.info("resuming at step %d", first_step)
        points = {math.ceil(self.steps * (n + 1) / _CURVE_POINTS) for n in range(_CURVE_POINTS)}
        saved_at = time.monotonic()
        with job.progress(self.steps, " steps") as bar:
            bar.update(first_step)
            for done in range(first_step + 1, self.steps + 1):
                self.take_step(done - 1)
                if done in points:
                    curve.append({"point": len(curve) + 1, **self.spent(done), **measure()})
                if done == self.steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    state = {"weights": self.optimizer.state_dict(), "step": done, "curve": curve}
                    with replacing(checkpoint) as partial:
                        torch.save(state, partial)
                    saved_at = time.monotonic()
                bar.update()
        return curve
