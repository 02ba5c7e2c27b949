"""Embeds a folder of images on Spark, and makes a collection that `twinbit search` answers from.

python examples/spark_collection.py PHOTOS OUTPUT
twinbit search "a boat" --in PHOTOS --store OUTPUT/collection
"""

import os
import sys
from pathlib import Path

import twinbit
import twinbit.spark
from pyspark.sql import SparkSession

MODEL = "google/siglip2-base-patch16-224"


def local_cluster() -> SparkSession:
    """Two executors of one core each, which listen on this machine only."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    settings |= {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    return builder.config(map={**settings, "spark.sql.shuffle.partitions": "4"}).getOrCreate()


def build(spark: SparkSession, photos: Path, output: Path) -> twinbit.Collection:
    files = [path for path in photos.rglob("*") if path.suffix.lower() in (".jpg", ".png")]
    rows = [(path.relative_to(photos).as_posix(), str(path)) for path in sorted(files)]
    images = spark.createDataFrame(rows, "path string, location string").repartition(4)

    embedded = twinbit.spark.embed_images(images, "location", model=MODEL).drop("location").cache()
    for row in embedded.where("error is not null").select("path", "error").collect():
        print(f"skipped {row.path!r}: {row.error}", file=sys.stderr)
    embedded.where("error is null").drop("error").write.parquet(str(output / "vectors"))

    collection = twinbit.Collection(photos, store=output / "collection", model=MODEL)
    collection.import_vectors(output / "vectors")
    return collection


if __name__ == "__main__":
    photos, output = (Path(argument).resolve() for argument in sys.argv[1:])
    with local_cluster() as spark:
        print(build(spark, photos, output).info().images, "images")
