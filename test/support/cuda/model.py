"""A small PyTorch model, for the tests and the benchmark.

  model.py plain|profiled   Takes STEPS steps, and prints its result as JSON. Profiled, it also prints the times that
                            torch.profiler gives each kernel.
  model.py turns [KINDS]    For each line on stdin, "eager" or "graph", prints the mean nanoseconds of a step. With
                            KINDS, such as "CPU,CUDA", it takes those steps inside torch.profiler.
"""

import contextlib
import json
import sys
import time

import torch

STEPS = 30

torch.manual_seed(1)
with torch.device("cuda"):
    layer = torch.nn.TransformerEncoderLayer(512, 8, dropout=0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4, enable_nested_tensor=False).requires_grad_(False)
    full_tokens = torch.randn(2, 128, 512)


def profiler(kinds):
    activities = [getattr(torch.profiler.ProfilerActivity, kind) for kind in kinds]
    return torch.profiler.profile(activities=activities) if kinds else contextlib.nullcontext()


def take_steps(is_profiled):
    model(full_tokens).sum().item()
    with profiler(["CUDA"] if is_profiled else []) as profile:
        for _ in range(STEPS):
            with torch.cuda.nvtx.range("step"):
                result = model(full_tokens).sum().item()
    times = {}
    for event in profile.events() if is_profiled else []:
        if event.device_type == torch.autograd.DeviceType.CUDA:
            times.setdefault(event.name, []).append(1000 * event.device_time)
    print(json.dumps({"result": result, "steps": STEPS, "times": times}))


def take_turns(kinds):
    # In this type the kernels are short, so that launching them sets the pace, and tracing costs the most.
    model.bfloat16()
    tokens = full_tokens.bfloat16()
    model(tokens)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model(tokens)
    for line in sys.stdin:
        step = graph.replay if line.strip() == "graph" else lambda: model(tokens)
        with profiler(kinds):
            step()
            torch.cuda.synchronize()
            start = time.perf_counter_ns()
            for _ in range(STEPS):
                step()
            torch.cuda.synchronize()
            elapsed = time.perf_counter_ns() - start
        print(elapsed / STEPS, flush=True)


if sys.argv[1] == "turns":
    take_turns(sys.argv[2].split(",") if len(sys.argv) > 2 else [])
else:
    take_steps(sys.argv[1] == "profiled")
