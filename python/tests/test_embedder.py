import pickle

import numpy as np
import pytest
import tiny_model
import twinbit
from PIL import Image


def test_every_form_of_an_image_gives_the_same_unit_vector(sample):
    paths = sorted(sample.rglob("*.png"))
    embedder = twinbit.Embedder()
    vectors = embedder.images(paths)
    assert (vectors.shape, vectors.dtype) == ((36, tiny_model.WIDTH), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert len(np.unique(vectors, axis=0)) == 36

    path = paths[7]
    with Image.open(path) as image:
        pixels = np.asfortranarray(image.convert("RGB"))
        forms = [str(path), path.read_bytes(), bytearray(path.read_bytes()), image, pixels]
        assert np.allclose(embedder.images(forms), vectors[7], atol=1e-5)


def test_texts_keep_their_order_and_long_ones_draw_a_warning():
    embedder = twinbit.Embedder()
    texts = [f"boat {number}" for number in range(20)]
    singly = np.concatenate([embedder.texts([text]) for text in texts])
    assert np.allclose(embedder.texts(iter(texts)), singly, atol=1e-5)
    with pytest.warns(twinbit.TwinbitWarning, match=r"texts\[20\]"):
        embedder.texts([*texts, "boat " * tiny_model.TEXT_LENGTH])


def test_nothing_gives_no_rows():
    embedder = twinbit.Embedder()
    assert embedder.images([]).shape == embedder.texts([]).shape == (0, tiny_model.WIDTH)


def test_a_model_in_a_folder_survives_pickling(tmp_path):
    tiny_model.write(tmp_path / "model")
    embedder = twinbit.Embedder(tmp_path / "model")
    copy = pickle.loads(pickle.dumps(embedder))
    assert copy.model == str(tmp_path / "model")
    assert np.array_equal(copy.texts(["boat"]), embedder.texts(["boat"]))


@pytest.mark.parametrize(
    ("images", "error", "message"),
    [
        ("boat.png", TypeError, "^images: expected a list"),
        (["absent.png"], FileNotFoundError, "absent.png"),
        ([b"no image"], twinbit.FormatError, "image 0"),
        ([3], TypeError, r"^images\[0\]"),
        ([np.zeros((4, 4, 3))], TypeError, r"^images\[0\].*uint8"),
        ([np.zeros((3, 4, 4), np.uint8)], ValueError, r"^images\[0\].*height"),
    ],
)
def test_bad_images_are_named(images, error, message):
    with pytest.raises(error, match=message):
        twinbit.Embedder().images(images)


def test_bad_texts_and_models_are_named():
    with pytest.raises(TypeError, match=r"^texts\[1\]"):
        twinbit.Embedder().texts(["boat", None])
    with pytest.raises(twinbit.ArgumentError, match="neither a folder nor a name"):
        twinbit.Embedder("no model")
