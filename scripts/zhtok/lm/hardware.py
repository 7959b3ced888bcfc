"""Which device a run takes, and the quickest way to compute on it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from zhtok import layout
from zhtok.errors import InputError
from zhtok.jobs.job import log

_SECONDS_BETWEEN_TRIES = 2


def take_free(names: list[str]) -> int:
    """Waits for one of these that no other job holds, and holds it until this process ends."""
    layout.DEVICES.mkdir(parents=True, exist_ok=True)
    locks = [os.open(layout.DEVICES / name, os.O_RDWR | os.O_CREAT, 0o666) for name in names]
    while True:
        for index, lock in enumerate(locks):
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return index
        time.sleep(_SECONDS_BETWEEN_TRIES)


def take_device(kind: str) -> torch.device:
    if kind == "cpu":
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("config.lm.device is cuda, but PyTorch finds no GPU on this machine.")
    # Not by index: Slurm shows each job its own GPU as number 0.
    found = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    torch.cuda.set_device(index := take_free([str(each.uuid) for each in found]))
    return torch.device("cuda", index)


@cache
def product_type(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))
    return torch.bfloat16 if has_bf16 else torch.float32


@contextmanager
def quick_products(device: torch.device) -> Iterator[None]:
    with ExitStack() as stack:
        if product_type(device) == torch.bfloat16:
            stack.enter_context(torch.autocast(device.type, torch.bfloat16))
        if device.type == "cpu":  # two plain products beat the fused kernel's backward pass
            torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # holds for CPUs too
            stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        yield


def round_size(size: int, step: int) -> int:
    """PyTorch's CPU library builds a kernel for each new shape of product, so shapes must recur."""
    return -(-size // step) * step


def can_compile(device: torch.device) -> bool:
    """`torch.compile` needs a C++ compiler and Python's headers."""
    try:
        torch.compile(lambda values: values.sin() + 1)(torch.ones(2, device=device))
    except RuntimeError as error:
        log.info("training without torch.compile: %s", error)
        return False
    return True
