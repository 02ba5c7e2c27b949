import shutil
from pathlib import Path

import numpy as np
import pytest
import tiny_model
import twinbit
from PIL import Image
from support import ROOT, Command, Python, clustered_pairs


@pytest.fixture(scope="session")
def model_cache(tmp_path_factory):
    """A cache in which a tiny model stands in for the default one, so nothing is downloaded."""
    cache = tmp_path_factory.mktemp("cache")
    tiny_model.write(cache / "models/google/siglip2-base-patch16-224")
    return cache


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, model_cache, tmp_path):
    if not request.node.get_closest_marker("real_data"):
        monkeypatch.setenv("TWINBIT_CACHE", str(model_cache))
    monkeypatch.chdir(tmp_path)
    yield
    twinbit.set_threads(None)
    twinbit.set_progress(None)


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample: 36 drawings in four folders, and pairs.csv."""
    ignore = shutil.ignore_patterns(".twinbit")
    return shutil.copytree(ROOT / "sample", tmp_path.resolve() / "sample", ignore=ignore)


@pytest.fixture(scope="session")
def pairs():
    return clustered_pairs(200)


@pytest.fixture(scope="session")
def cmfh(pairs):
    return twinbit.Cmfh(bits=16).fit(pairs.views)


@pytest.fixture(params=[Command(), Python()], ids=["command", "python"])
def interface(request):
    """Runs a test through the command line, and again through the package."""
    return request.param


@pytest.fixture
def draw():
    """Writes a PNG of its own under each name in the folder `photos`, and returns their paths."""
    rng = np.random.default_rng(0)

    def draw(*names):
        files = [Path("photos", name) for name in names]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(rng.integers(0, 256, (16, 16, 3), np.uint8)).save(file, "PNG")
        return files

    return draw
