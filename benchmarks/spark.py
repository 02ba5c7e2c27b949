"""Spark's rates against one process on the same cores, and the driver's memory: `spark.py DATA`."""

import resource
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import twinbit
import twinbit.spark as on_spark
from pyspark.sql import DataFrame, SparkSession

PHOTOS, ROWS, PARTS = 1000, 40_000, 2


def rate(count: int, job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return count / (time.perf_counter() - start)


def compare(name: str, count: int, alone: Callable[[], object], frame: DataFrame) -> None:
    def run() -> None:
        frame.write.format("noop").mode("overwrite").save()

    # The first run starts the Python workers and loads the model.
    run()
    ours, theirs = rate(count, alone), rate(count, run)
    print(f"{name}: {ours:,.1f} a second alone, {theirs:,.1f} on Spark, {theirs / ours:.0%}")


def driver_megabytes(spark: SparkSession) -> str:
    runtime = spark._jvm.Runtime.getRuntime()  # type: ignore[union-attr]
    runtime.gc()
    python = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    heap = (runtime.totalMemory() - runtime.freeMemory()) / 1e6
    return f"{python:.0f} MB peak in Python, {heap:.0f} MB live in the JVM"


def main(data: Path, folder: Path) -> None:
    spark = runpy.run_path("examples/spark_collection.py")["local_cluster"]()
    real, rng = np.load(data / "embeddings/labelme.npz"), np.random.default_rng(0)
    images, labels = real["image"].astype(np.float32), real["labels"]
    for part in range(10 * PARTS):
        picks = rng.integers(len(images), size=(2, ROWS // PARTS))
        rows = images[picks[0]] + 0.3 * images[picks[1]]
        vectors = pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
        pq.write_table(pa.table({"vector": vectors, "label": labels[picks[0]]}), folder / f"{part}")
    files = [str(folder / f"{part}") for part in range(10 * PARTS)]

    for some in (files[:PARTS], files):
        frame, count = spark.read.parquet(*some), len(some) * ROWS // PARTS
        start = time.perf_counter()
        on_spark.fit(twinbit.Djsah(preset="paper"), frame, "vector", "label")
        seconds = time.perf_counter() - start
        print(f"DJSAH on {count:,} rows: {seconds:.1f} s; {driver_megabytes(spark)}")

    model = twinbit.Additive(bits=768).fit(images)

    def encode_alone() -> None:
        for file in files[: 4 * PARTS]:
            column = pq.read_table(file)["vector"].combine_chunks()
            model.encode(column.flatten().to_numpy().reshape(len(column), -1))

    frame = spark.read.parquet(*files[: 4 * PARTS])
    compare("Encoding", 4 * ROWS, encode_alone, on_spark.encode(frame, model).select("code"))

    paths = sorted(map(str, (data / "labelme/images").resolve().iterdir()))[:PHOTOS]
    embedder = twinbit.Embedder()
    embedder.images(paths[:2])
    frame = spark.createDataFrame([[path] for path in paths], "path string").repartition(PARTS)
    compare(
        "Embedding", PHOTOS, lambda: embedder.images(paths), on_spark.embed_images(frame, "path")
    )
    spark.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
