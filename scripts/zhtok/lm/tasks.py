"""Fine-tuning a masked model on a task, and testing it."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from zhtok.config.evaluation import LanguageModel
from zhtok.lm.examples import NO_TARGET, Sequences, Task
from zhtok.lm.hardware import quick_products, round_size
from zhtok.lm.model import Transformer
from zhtok.lm.optimizer import Optimizer, decay
from zhtok.text.arrays import Array, positions_in

_TEXTS_A_STEP = 32
_HEAD_RATE = 0.01
# Shares of pretraining's rates. Trained embeddings should change little, and random ones much.
_BODY_SCALE, _TRAINED_SCALE, _RANDOM_SCALE = 0.8, 0.15, 0.5


def _batches(text: Sequences, random: np.random.Generator) -> list[Array]:
    """Texts of like length go together, which saves padding. They are the same for every arm."""
    order = np.argsort(text.characters * random.uniform(0.8, 1.2, len(text)), kind="stable")
    batches = np.split(order, range(_TEXTS_A_STEP, len(text), _TEXTS_A_STEP))
    return [batches[index] for index in random.permutation(len(batches))]


class Tuned:
    """A copy of a model, trained on a task with a linear head."""

    def __init__(
        self, model: Transformer, settings: LanguageModel, task: Task, is_pretrained: bool
    ) -> None:
        self.model, self.task = deepcopy(model), task
        self.head = nn.Linear(settings.width, task.classes, device=model.device)
        for weight in self.head.parameters():
            nn.init.zeros_(weight)
        embedding_scale = _TRAINED_SCALE if is_pretrained else _RANDOM_SCALE
        optimizer = Optimizer(self.model, _BODY_SCALE * settings.learning_rate, embedding_scale)
        for_head = torch.optim.Adam(self.head.parameters())
        random = np.random.default_rng(settings.seeds[0])
        batches = [
            each for _ in range(settings.task_epochs) for each in _batches(task.train, random)
        ]
        for step, batch in enumerate(batches):
            logits, targets, symbols, rows = self._answers(task.train, batch)
            total = functional.cross_entropy(
                logits.mT, targets, ignore_index=NO_TARGET, reduction="sum"
            )
            (total / (targets != NO_TARGET).sum().clamp(min=1)).backward()
            optimizer.step(symbols, rows, decay(step, len(batches)))
            for_head.param_groups[0]["lr"] = _HEAD_RATE * decay(step, len(batches))
            for_head.step()
            for_head.zero_grad()

    def _answers(self, text: Sequences, batch: Array) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits and targets by text and position; and the symbols and rows to update."""
        lengths = np.diff(text.bounds)[batch]
        is_token = np.arange(round_size(lengths.max(), 4)) < lengths[:, None]
        padded, places = (
            np.full((2, *is_token.shape), NO_TARGET),
            positions_in(text.bounds[batch], lengths),
        )
        padded[:, is_token] = text.ids[places], text.targets[places]
        ids, targets = torch.from_numpy(padded).to(self.model.device)
        visible, (symbols, row_of) = ids != NO_TARGET, ids.clamp(min=0).unique(return_inverse=True)
        rows, body = self.model.rows(symbols), self.model.body
        with quick_products(self.model.device):
            states = body(functional.embedding(row_of, rows), body.angles(ids.shape[1]), visible)
        if self.task.words is None:  # the mean state, since pretraining teaches [CLS] nothing
            weights = visible / visible.sum(1, keepdim=True)
            states, targets = weights[:, None] @ states, targets[:, :1]
        return self.head(states), targets, symbols, rows

    @torch.no_grad()
    def right_answers(self, text: Sequences) -> Array:
        """By text: 1 for the right class, or the characters whose boundary is tagged right."""
        right = np.zeros(len(text), np.int64)
        for batch in _batches(text, np.random.default_rng(0)):
            logits, targets, *_ = self._answers(text, batch)
            said = logits.argmax(-1)
            if self.task.words is None:
                gained = (said == targets).sum(1)
            else:  # beside a tagger that marks no boundary, as none can be marked inside a token
                gained = (said * (2 * targets - 1) * (targets != NO_TARGET)).sum(1)
            right[batch] = gained.cpu().numpy()
        return right if self.task.words is None else right + self.task.sizes - self.task.words
