"""`twinbit index FOLDER` against ONNX Runtime's f32 image tower, on all cores.

twinbit is timed from the start of its process to a committed collection. The peer is timed on
the model alone, with the pixels ready, at its best batch size.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime

MODEL = "google/siglip2-base-patch16-224"
PEER_IMAGES = 64


def export_image_tower(path: Path) -> None:
    import torch
    from transformers import SiglipVisionModel

    tower = SiglipVisionModel.from_pretrained(MODEL, attn_implementation="eager").eval()
    example = (torch.zeros(2, 3, 224, 224),)
    axes = {"pixels": {0: "batch"}}
    torch.onnx.export(tower, example, path, input_names=["pixels"], dynamic_axes=axes, dynamo=False)


def peer_rate(model: Path, batch: int) -> float:
    session = onnxruntime.InferenceSession(model)
    pixels = np.random.default_rng(0).uniform(-1, 1, (batch, 3, 224, 224)).astype(np.float32)
    session.run(None, {"pixels": pixels})
    start = time.perf_counter()
    for _ in range(PEER_IMAGES // batch):
        session.run(None, {"pixels": pixels})
    return PEER_IMAGES / (time.perf_counter() - start)


def main(images: str) -> None:
    subprocess.run(["cargo", "build", "-q", "--release"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        command = ["target/release/twinbit", "index", images, "--store", folder, "--json"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            count = json.load(process.stdout)["added"]
            peak_kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss
        ours = count / (time.perf_counter() - start)

        export_image_tower(Path(folder, "tower.onnx"))
        peer = max(peer_rate(Path(folder, "tower.onnx"), batch) for batch in (1, 4, 16))
    print(f"ONNX Runtime {onnxruntime.__version__} f32: {peer:.1f} images/s")
    print(f"twinbit: {ours:.1f} images/s, {ours / peer:.1f}x, peak {peak_kilobytes / 1e3:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
