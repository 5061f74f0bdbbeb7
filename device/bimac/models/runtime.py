"""Running ONNX graphs, and stopping them from another thread."""

import ctypes
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import onnxruntime as ort
import psutil
from numpy.typing import NDArray
from onnxruntime.datasets import get_example

Floats = NDArray[np.float32]
Result = TypeVar("Result")

Pause = Callable[[], None]
"""Called between passes. It may use the models, or raise to give up the work."""

KEEPABLE_BYTES = 1 << 19
CHECK_SECONDS = 0.01
ADAPTER_OFF, ADAPTER_ON = np.zeros(1, np.float32), np.ones(1, np.float32)

# One a physical core, and no more than this process may use. macOS has no affinity.
THREADS = psutil.cpu_count(logical=False) or 1
if hasattr(os, "sched_getaffinity"):
    THREADS = min(THREADS, len(os.sched_getaffinity(0)))

ort.create_and_register_allocator(
    ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT),
    # The first region can never be given back, so it is only for the little that graphs keep there.
    # Only the used part of the next takes memory. That is twice what is needed, or its untouched end would
    # be a closer fit than a gap within it.
    ort.OrtArenaCfg(
        {
            "initial_chunk_size_bytes": 4 << 20,
            "initial_growth_chunk_size_bytes": 128 << 20,
            "max_dead_bytes_per_chunk": 1 << 16,
        }
    ),
)

# glibc would otherwise come to keep freed blocks as large as a photo, for each thread.
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8
if sys.platform == "linux":
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 20)
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # What one thread frees, any other can use.


def carry_on() -> None:
    pass


def release_heap() -> None:
    """Loading a graph, or serving a request, leaves much that is freed, and that glibc would keep."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def release_scratch() -> None:
    """For other work that needs much memory. A graph that is running keeps its scratch.

    onnxruntime shrinks its arena only at the end of a run, so its smallest example is run.
    """
    options = ort.RunOptions()
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    _tiny_session().run(None, {"x": np.zeros((3, 4, 5), np.float32)}, options)


@cache
def _tiny_session() -> ort.InferenceSession:
    return open_session(Path(get_example("sigmoid.onnx")))


class CancelledError(BaseException):
    """The work was stopped on purpose. That is no fault, so `except Exception` lets it pass."""


class Cancellation:
    """Stops the graphs that run inside `watch`, in mid-pass, and knows when one last finished."""

    def __init__(self) -> None:
        self.progressed_at = time.monotonic()
        self.run_options = ort.RunOptions()
        self.run_options.log_severity_level = 4  # onnxruntime would log a stopped run as an error

    @property
    def cancelled(self) -> bool:
        return bool(self.run_options.terminate)

    def cancel(self) -> None:
        self.run_options.terminate = True

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError

    @contextmanager
    def watch(self) -> Iterator[None]:
        self.check()
        token = _watching.set(self)
        try:
            yield
        except Exception:
            self.check()
            raise
        finally:
            _watching.reset(token)


_watching: ContextVar[Cancellation | None] = ContextVar("watching", default=None)


@contextmanager
def _run_options() -> Iterator[ort.RunOptions | None]:
    watcher = _watching.get()
    with watcher.watch() if watcher else nullcontext():
        yield watcher.run_options if watcher else None
    if watcher:
        watcher.progressed_at = time.monotonic()


def result_of(work: Future[Result]) -> Result:
    """Waits for it. Inside `Cancellation.watch`, the wait can be stopped like a pass."""
    while (watcher := _watching.get()) and not wait([work], CHECK_SECONDS).done:
        watcher.check()
    return work.result()


def open_session(file: Path, in_file_order: bool = False) -> ort.InferenceSession:
    """Some graphs need less scratch memory if their nodes run in the order that they were written in."""
    options = ort.SessionOptions()
    # Graphs take turns, so one that has finished gives up its cores and its scratch memory.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.intra_op_num_threads = THREADS
    # Planned reuse would hold each buffer to the end of a pass. The arena reuses them sooner.
    options.enable_mem_pattern = options.enable_mem_reuse = False
    if in_file_order:
        options.execution_order = ort.ExecutionOrder.PRIORITY_BASED
    session = ort.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    release_heap()
    return session


class Graph:
    def __init__(self, file: Path, in_file_order: bool = False) -> None:
        release_scratch()  # Only after this does the arena grow by a large region, and not by many small.
        self.session = open_session(file, in_file_order)

    def run(self, **inputs: NDArray[Any]) -> list[Floats]:
        with _run_options() as options:
            outputs: list[Floats] = self.session.run(None, inputs, options)
        # An output lies in the arena. One that is kept, as a photo's is, would leave it in two pieces.
        return [each.copy() if each.nbytes <= KEEPABLE_BYTES else each for each in outputs]

    def run_bound(self, binding: ort.IOBinding) -> None:
        with _run_options() as options:
            self.session.run_with_iobinding(binding, options)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    result: Floats = shifted - np.log(np.exp(shifted).sum())
    return result
