"""Training one model for one pass over the text, with checkpoints to resume from."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from zhtok import layout
from zhtok.config.evaluation import LanguageModel
from zhtok.errors import InputError
from zhtok.files import digest_of, replacing
from zhtok.jobs.job import Job, log
from zhtok.lm.model import Transformer, flops_per_token
from zhtok.lm.scoring import precision, symbol_bits
from zhtok.text.arrays import Array, bounds_of, positions_in

CHECKPOINT_SECONDS = 30
_CURVE_POINTS = 5
_CURVE_SHARE = 0.15  # of the held-out text, which a point on a curve is scored on
_WARM_UP, _DECAY = 0.05, 0.3  # shares of the steps


@dataclass
class Schedule:
    """The stream that a run trains on, cut into steps."""

    stream: Array  # starts with the end symbol
    step_tokens: int
    token_bounds: Array  # by document
    character_bounds: Array

    @property
    def steps(self) -> int:
        return math.ceil((len(self.stream) - 1) / self.step_tokens)

    def tokens_after(self, step: int) -> int:
        return min(step * self.step_tokens, len(self.stream) - 1)

    def characters_after(self, step: int) -> int:
        return round(np.interp(self.tokens_after(step), self.token_bounds, self.character_bounds))


def _schedule(arrays: Any, settings: LanguageModel, end: int, tokens: int) -> Schedule:
    """A seed gives every arm the same order of documents."""
    bounds = arrays["train_bounds"]
    order = np.random.default_rng(settings.seeds[0]).permutation(len(bounds) - 1)
    lengths = np.diff(bounds)[order]
    stream = np.append(
        np.int32(end), arrays["train"][positions_in(bounds[order], lengths)[:tokens]]
    )
    characters = bounds_of(arrays["train_characters"][order])
    return Schedule(stream, settings.batch * settings.context, bounds_of(lengths), characters)


def _token_budget(
    settings: LanguageModel, data: dict[str, Any], rivals: list[dict[str, Any]]
) -> int:
    cheapest = min(
        arm["tokens"] * flops_per_token(settings, arm["symbols"]) for arm in [data, *rivals]
    )
    return max(int(cheapest // flops_per_token(settings, data["symbols"])), 1)


def _take_step(
    model: Transformer,
    optimizer: torch.optim.Optimizer,
    settings: LanguageModel,
    schedule: Schedule,
    step: int,
) -> None:
    done = (step + 0.5) / schedule.steps
    for group in optimizer.param_groups:
        group["lr"] = settings.learning_rate * min(done / _WARM_UP, 1, (1 - done) / _DECAY)
    part = schedule.stream[schedule.tokens_after(step) : schedule.tokens_after(step + 1) + 1]
    ids = torch.from_numpy(part).to(settings.device).long()
    inputs = torch.nn.functional.pad(ids[:-1], (0, (1 - len(ids)) % settings.context))
    with precision(settings.device):
        states = model(inputs.view(-1, settings.context)).flatten(0, 1)
        loss = model.bits(states[: len(ids) - 1], ids[1:]).sum() / schedule.step_tokens
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()


def _score(
    model: Transformer, settings: LanguageModel, arrays: Any, end: int, share: float
) -> dict[str, Any]:
    """On the first documents that make up this share of the held-out characters."""
    characters = bounds_of(arrays["scored_characters"])
    documents = int(np.searchsorted(characters, share * characters[-1]))
    stream = torch.from_numpy(
        arrays["scored"][: arrays["scored_bounds"][documents]].astype(np.int64)
    )
    bits, lost_bits = (
        symbol_bits(model, settings, stream, end),
        arrays["lost_bits"][:documents].sum(),
    )
    return {
        "bits_per_char": float((bits.sum().item() + lost_bits) / characters[documents]),
        "lost_text_bits_per_char": float(lost_bits / characters[documents]),
        "scored_characters": int(characters[documents]),
        "scored_tokens": len(bits),
    }


def train_run(
    job: Job, settings: LanguageModel, data: dict[str, Any], rivals: list[dict[str, Any]]
) -> dict[str, Any]:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise InputError("config.lm.device is cuda, but PyTorch finds no GPU on this machine.")
    torch.set_num_threads(job.threads)
    arrays, symbols, seed = dict(np.load(data["path"])), data["symbols"], settings.seeds[0]
    schedule = _schedule(arrays, settings, symbols - 1, _token_budget(settings, data, rivals))
    model = Transformer(settings, symbols)
    model.initialize(seed, torch.from_numpy(np.bincount(schedule.stream, minlength=symbols)))
    model.to(settings.device)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.95), weight_decay=0, fused=True)

    checkpoint = layout.CHECKPOINTS / digest_of(job.code, settings, data, rivals)
    first_step, curve = 0, []
    if checkpoint.exists():
        state = torch.load(checkpoint, settings.device)
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        first_step, curve = state["step"], state["curve"]
        log.info("resuming at step %d", first_step)

    def spent(step: int) -> dict[str, int]:
        tokens = schedule.tokens_after(step)
        flops = tokens * flops_per_token(settings, symbols)
        return {"characters": schedule.characters_after(step), "tokens": tokens, "flops": flops}

    run = {"arm": data["arm"], "seed": seed}
    points = {
        math.ceil(schedule.steps * point / _CURVE_POINTS) for point in range(1, _CURVE_POINTS + 1)
    }
    saved_at = time.monotonic()
    with job.progress(schedule.steps, " steps") as bar:
        bar.update(first_step)
        for step in range(first_step + 1, schedule.steps + 1):
            _take_step(model, optimizer, settings, schedule, step - 1)
            if step in points:
                bits = _score(model, settings, arrays, symbols - 1, _CURVE_SHARE)["bits_per_char"]
                curve.append(run | {"point": len(curve) + 1, **spent(step), "bits_per_char": bits})
            if step in points or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                state = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
                with replacing(checkpoint) as partial:
                    torch.save(state | {"step": step, "curve": curve}, partial)
                saved_at = time.monotonic()
            bar.update()

    characters, tokens, flops = spent(schedule.steps).values()
    score: dict[str, Any] = (
        run
        | _score(model, settings, arrays, symbols - 1, 1.0)
        | {
            "budget": settings.budget,
            "train_characters": characters,
            "train_tokens": tokens,
            "flops": flops,
            "embedding_parameters": model.embedding_parameters,
            "other_parameters": model.other_parameters,
            "layers": settings.layers,
            "width": settings.width,
            "context": settings.context,
        }
    )
    if not math.isfinite(score["bits_per_char"]):
        raise InputError(f"Training {job.name} diverged. Lower config.lm.learning_rate.")
    checkpoint.unlink()
    return {"score": score, "curve": curve}
