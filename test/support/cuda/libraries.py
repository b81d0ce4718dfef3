"""What PyTorch, Triton and JAX do that a tracer can get wrong. The argument names a function. It prints JSON."""

import glob
import json
import multiprocessing
import sys
import tempfile


def compile_twice():
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def normalize(data, SIZE: tl.constexpr):
        addresses = data + tl.arange(0, SIZE)
        values = tl.exp(tl.load(addresses))
        tl.store(addresses, values / tl.sum(values, axis=0))

    data = torch.zeros(8192, device="cuda")
    kernels = []
    for size, runs in ((64, 3), (128, 5), (8192, 7)):
        for _ in range(runs):
            compiled = normalize[(1,)](data, SIZE=size)
        kernels.append({"runs": runs, "registers": compiled.n_regs})
    torch.cuda.synchronize()
    return {"kernels": kernels}


def range_around_backward():
    """PyTorch launches the kernels of a backward pass from a thread of its own."""
    import torch

    value = torch.ones(4096, device="cuda", requires_grad=True)
    weights = torch.ones(4096, device="cuda")
    for _ in range(10):
        result = torch.sigmoid(value)
        started = torch.cuda.nvtx.range_start("backward")
        torch.autograd.grad(result, value, weights)
        torch.cuda.nvtx.range_end(started)
    torch.cuda.synchronize()
    return {}


def forked_worker():
    """The worker ends with _exit()."""
    import torch

    def work():
        value = torch.empty(4096, device="cuda")
        for _ in range(500):
            value.neg_()
        torch.cuda.synchronize()

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
    return {"status": worker.exitcode}


def jax_profiler():
    import jax

    step = jax.jit(lambda value: jax.numpy.tanh(value))
    value = step(jax.numpy.ones(4096)).block_until_ready()
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            for _ in range(10):
                step(value).block_until_ready()
        profile = jax.profiler.ProfileData.from_file(glob.glob(f"{folder}/**/*.xplane.pb", recursive=True)[0])
    lines = [line for plane in profile.planes if "GPU" in plane.name for line in plane.lines]
    events = [event for line in lines if line.name.startswith("Stream") for event in line.events]
    return {"profiledRuns": sum("tanh" in event.name for event in events)}


print(json.dumps(globals()[sys.argv[1]]()))
