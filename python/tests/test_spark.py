"""Two executors in processes of their own, against the same calls on one machine."""

import os
import runpy
import shutil
import signal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import scipy.io
import twinbit
import twinbit.spark as on_spark
from support import ROOT, clustered_pairs, signs, twinbit_json
from test_real_data import DATA, mean_average_precision

EXAMPLE = runpy.run_path(str(ROOT / "examples/spark_collection.py"))
pytestmark = pytest.mark.skipif(
    not (shutil.which("java") or os.environ.get("TWINBIT_DATA")), reason="needs Java"
)
needs_data = pytest.mark.skipif(not os.environ.get("TWINBIT_DATA"), reason="needs TWINBIT_DATA")


@pytest.fixture(scope="module")
def spark(model_cache, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("spark"))
        patch.setenv("TWINBIT_CACHE", str(model_cache))
        with EXAMPLE["local_cluster"]() as session:
            yield session


def frame_of(spark, partitions, **columns):
    arrays = {name: pa.array(list(values)) for name, values in columns.items()}
    return spark.createDataFrame(pa.table(arrays)).repartition(partitions)


def matrix(table, name):
    return np.array(table[name].to_pylist(), np.float32)


def join_as_arrays(hits, value, k):
    table = hits.toArrow().sort_by([("query_id", "ascending"), ("rank", "ascending")])
    return [table[name].to_numpy().reshape(-1, k) for name in (value, "id")]


def check_fit_and_join(spark, hasher, views, labels, queries, query_labels):
    columns = {"image": views[0], "text": views[1], "label": labels}
    ordered = on_spark.sample(frame_of(spark, 3, **columns), seed=hasher.seed)
    local = twinbit.Djsah(**hasher.get_params())
    local.fit([matrix(ordered, "image"), matrix(ordered, "text")], ordered["label"].to_pylist())

    def quality(model):
        scores = model.probe(queries, 1, 0) @ signs(model.encode(views[0], 0)).T
        return mean_average_precision(scores, query_labels[:, None] == labels)

    for partitions in (1, 4, 16):
        model = on_spark.fit(
            hasher, frame_of(spark, partitions, **columns), ["image", "text"], "label"
        )
        assert model.settings_ == local.settings_
        weights, expected = model.probe(queries, "text", "image"), local.probe(queries, 1, 0)
        assert np.linalg.norm(weights - expected) < 0.01 * np.linalg.norm(expected)
        assert quality(model) == pytest.approx(quality(local), abs=1e-3)
    assert quality(model) > 2 / len(set(labels))

    stored = frame_of(spark, 16, id=range(len(labels)), vector=views[0])
    stored = on_spark.encode(stored, model, view="image").cache()
    stored.write.parquet(shards := str(Path("shards").absolute()))
    index = on_spark.read_index(shards)
    assert (index.codes() == model.encode(views[0], 0)).mean() > 0.9999
    asked = frame_of(spark, 2, id=range(len(queries)), text_vector=queries)
    asked = on_spark.probe(asked, model, view=1, target=0).cache()
    weights = matrix(asked.orderBy("id").toArrow(), "weights")
    found = join_as_arrays(on_spark.top_k(asked, stored, 20), "score", 20)
    np.testing.assert_array_equal(found, index.search(weights, 20))
    found = join_as_arrays(
        on_spark.top_k(stored.where("id < 9"), stored, 5, query="code"), "distance", 5
    )
    np.testing.assert_array_equal(found, index.search(index.codes(range(9)), 5))


def test_the_fit_and_the_join_equal_those_of_one_machine(spark):
    pairs = clustered_pairs(300)
    hasher = twinbit.Djsah(bits=32, preset="paper", anchors=40)
    check_fit_and_join(spark, hasher, pairs.views, pairs.labels, pairs.text[:30], pairs.labels[:30])


@needs_data
def test_wiki(spark):
    wiki = scipy.io.loadmat(DATA / "wiki/wiki.mat")
    views = [wiki[name].astype(np.float32) for name in ("I_tr", "T_tr")]
    queries, labels = wiki["T_te"].astype(np.float32), [wiki[n].argmax(1) for n in ("L_tr", "L_te")]
    check_fit_and_join(spark, twinbit.Djsah(preset="paper"), views, labels[0], queries, labels[1])


@needs_data
def test_labelme(spark):
    data = np.load(DATA / "embeddings/labelme.npz")
    image, text, labels = (
        data["image"].astype("f4"),
        data["text"].astype("f4"),
        data["labels"],
    )
    hasher = twinbit.Djsah(anchors=500)
    check_fit_and_join(
        spark, hasher, [image[::2], text[::2]], labels[::2], text[1::8], labels[1::8]
    )


def test_djsah_learns_from_rows_beyond_its_sample_and_others_from_a_sample(spark):
    pairs = clustered_pairs(400)
    frame = frame_of(spark, 5, image=pairs.image, text=[None, *pairs.text[1:]], label=pairs.labels)
    # Three rows cannot show all four classes.
    model = on_spark.fit(twinbit.Djsah(preset="paper"), frame, "image", "label", sample_rows=3)
    assert len(np.unique(model.encode(pairs.image), axis=0)) >= 4
    for hasher in (twinbit.Additive(bits=16), twinbit.Cmfh(bits=16)):
        model = on_spark.fit(hasher, frame, ["image", "text"], sample_rows=100)
        scores = model.probe(pairs.text, 1, 0) @ signs(model.encode(pairs.image, 0)).T
        assert mean_average_precision(scores, pairs.labels[:, None] == pairs.labels) > 0.9


def test_bad_images_become_rows_with_reasons(spark, sample):
    boat = next(sample.glob("*/*.png"))
    expected = twinbit.Embedder().images([boat])[0].tolist()
    for values, reason in [
        ([b"not a picture", boat.read_bytes(), None], "format"),
        ([str(sample / "gone.png"), boat.as_uri(), None], "No such file"),
    ]:
        frame = on_spark.embed_images(frame_of(spark, 1, id=range(3), content=values))
        bad, good, null = frame.orderBy("id").collect()
        assert bad.vector is None and reason in bad.error
        assert (good.vector, good.error, null.vector) == (expected, None, None)
    texts = (
        on_spark.embed_texts(frame_of(spark, 2, text=["a boat", None])).orderBy("text").collect()
    )
    assert [row.text_vector for row in texts] == [
        None,
        twinbit.Embedder().texts(["a boat"])[0].tolist(),
    ]


def test_wrong_columns_are_named_before_any_job_starts(spark, cmfh):
    frame = frame_of(spark, 1, id=[1], vector=[np.ones(12, "f4")], code=[b"ab"])
    for call, message in [
        (lambda: on_spark.embed_images(frame), "column: .*'content'"),
        (lambda: on_spark.embed_texts(frame, "id"), "column: 'id' is bigint"),
        (lambda: on_spark.encode(frame, cmfh, view=0), "output: .*'code'"),
        (lambda: on_spark.encode(frame, cmfh, view=7, output="more"), "view: "),
        (lambda: on_spark.fit(twinbit.Djsah(), frame, "vector"), "labels: "),
    ]:
        with pytest.raises(twinbit.TwinbitError, match=message):
            call()


def test_the_example_makes_a_collection_that_the_command_searches(spark, sample, tmp_path):
    (sample / "broken.jpg").write_bytes(b"\xff\xd8")
    assert EXAMPLE["build"](spark, sample, tmp_path / "out").info().images == 36
    boat = next(sample.glob("*/*.png"))
    hits = twinbit_json("search", "--image", boat, "--in", sample, "--store", "out/collection")
    twinbit.Collection(sample).update()
    expected = twinbit_json("search", "--image", boat, "--in", sample)
    assert [hit["path"] for hit in hits] == [hit["path"] for hit in expected] != []


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="finds the executor through /proc")
def test_a_killed_executor_changes_nothing(spark, tmp_path):
    def with_one_death(frame, marker):
        def work(batches):
            for batch in batches:
                yield batch
                if marker.exists():
                    # Only one task can take the marker away.
                    marker.rename(marker.with_suffix(".done"))
                    process = os.getpid()
                    while Path(f"/proc/{process}/comm").read_text() != "java\n":
                        process = int(Path(f"/proc/{process}/stat").read_text().split()[3])
                    os.kill(process, signal.SIGKILL)

        return frame.mapInArrow(work, frame.schema)

    pairs = clustered_pairs(300)
    rows = frame_of(spark, 6, id=range(300), vector=pairs.image, label=pairs.labels)
    rows.write.parquet(str(tmp_path / "rows"))
    rows = spark.read.parquet(str(tmp_path / "rows"))
    outputs = []
    for dies in (False, True):
        markers = [tmp_path / name for name in ("fit", "join")]
        for marker in markers if dies else []:
            marker.touch()
        frame = with_one_death(rows, markers[0])
        model = on_spark.fit(twinbit.Djsah(preset="paper"), frame, "vector", "label")
        codes = on_spark.encode(with_one_death(rows, markers[1]), model)
        hits = on_spark.top_k(on_spark.probe(rows, model, "vector"), codes, 5)
        outputs.append(join_as_arrays(hits, "score", 5))
    assert len(list(tmp_path.glob("*.done"))) == 2
    np.testing.assert_array_equal(*outputs)
