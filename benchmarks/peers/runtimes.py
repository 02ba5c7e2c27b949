"""SigLIP's towers on PyTorch, OpenVINO and ONNX Runtime, each in its fastest accurate precision."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import onnxruntime
import openvino
import torch
import transformers
from PIL import Image

Array = npt.NDArray[Any]
Prepare = Callable[[list[Any]], Array]
# From paths or strings to vectors.
Pipeline = Callable[[list[Any]], Array]

SIDE, TOKENS = 224, 64


def pixels(paths: list[Path], resample: Image.Resampling) -> Array:
    def read(path: Path) -> Array:
        with Image.open(path) as image:
            image.draft("RGB", (SIDE, SIDE))
            return np.asarray(image.convert("RGB").resize((SIDE, SIDE), resample))

    batch = np.stack([read(path) for path in paths]).transpose(0, 3, 1, 2)
    return np.ascontiguousarray(batch, np.float32) / 127.5 - 1


def tower(model: str, view: str) -> tuple[Any, Prepare]:
    """A module from prepared inputs to vectors, and what prepares them."""
    whole = transformers.AutoModel.from_pretrained(model).eval()
    part = whole.vision_model if view == "images" else whole.text_model
    module = torch.nn.Sequential(part)
    part.register_forward_hook(lambda _module, _inputs, output: output.pooler_output)
    if view == "images":
        config = transformers.ImageProcessingMixin.get_image_processor_dict(model)[0]
        return module, partial(pixels, resample=Image.Resampling(config["resample"]))
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    options = {"padding": "max_length", "max_length": TOKENS, "truncation": True}
    return module, lambda texts: np.array(
        tokenizer([t.lower() for t in texts], **options).input_ids
    )


def prepared(items: list[Any], prepare: Prepare, batch: int) -> Iterator[Array]:
    """Batches, made ahead on other threads."""
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(prepare, (items[at : at + batch] for at in range(0, len(items), batch)))


def in_turn(run: Callable[[Array], Array], prepare: Prepare, batch: int) -> Pipeline:
    return lambda items: np.concatenate([run(rows) for rows in prepared(items, prepare, batch)])


def on_streams(compiled: Any, prepare: Prepare, batch: int) -> Pipeline:
    def pipeline(items: list[Any]) -> Array:
        found: dict[int, Array] = {}
        queue = openvino.AsyncInferQueue(compiled)
        queue.set_callback(lambda job, at: found.update({at: job.get_output_tensor().data.copy()}))
        for at, rows in enumerate(prepared(items, prepare, batch)):
            queue.start_async(rows, at)
        queue.wait_all()
        return np.concatenate([found[at] for at in sorted(found)])

    return pipeline


def pipelines(
    model: str, view: str, example: list[Any], batches: list[int], folder: Path
) -> Iterator[tuple[str, Pipeline]]:
    """Each runtime at each batch size, which must divide the number of items."""
    module, prepare = tower(model, view)
    path, rows = folder / f"{view}.onnx", torch.from_numpy(prepare(example))
    axes = {"rows": {0: "batch"}}
    torch.onnx.export(module, (rows,), path, input_names=["rows"], dynamic_axes=axes, dynamo=False)
    session = onnxruntime.InferenceSession(path)
    run = in_turn(lambda rows: session.run(None, {"rows": rows})[0], prepare, batches[-1])
    yield "ONNX Runtime, f32", run

    for batch in batches:
        graph = openvino.Core().read_model(path)
        graph.reshape([batch, *rows.shape[1:]])
        # It computes in bf16 where the CPU can.
        compiled = openvino.compile_model(graph, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
        yield "OpenVINO, bf16", on_streams(compiled, prepare, batch)

    module.bfloat16().requires_grad_(False)

    def on_torch(rows: Array) -> Array:
        inputs = torch.from_numpy(rows)
        return np.asarray(module(inputs.bfloat16() if view == "images" else inputs).float())

    yield "PyTorch, bf16", in_turn(on_torch, prepare, batches[-1])
