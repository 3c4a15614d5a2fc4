"""Runs a training step as one CUDA graph: its kernels take longer to launch than to run."""

from collections.abc import Callable, Iterator

import torch

_WARM_UP_CALLS = 3


def replayed(step: Callable[[], None]) -> Iterator[None]:
    """Each `next` takes one step. A step may read and write tensors only."""
    if torch.get_default_device().type == "cuda":
        # The first calls choose kernels and make the optimisers' state, which a graph cannot do.
        stream = torch.cuda.Stream()
        for _ in range(_WARM_UP_CALLS):
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                step()
            torch.cuda.synchronize()
            yield
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            step()
        step = graph.replay
    while True:
        yield step()
