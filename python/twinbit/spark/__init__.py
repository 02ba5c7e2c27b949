"""Embedding, training and search on Apache Spark: `pip install "twinbit[spark]"`.

Arrow batches go into the same Rust code as on one machine.
"""

from ._coding import encode, probe, read_index
from ._embedding import embed_images, embed_texts
from ._fitting import fit, sample
from ._join import top_k

__all__ = ["embed_images", "embed_texts", "encode", "fit", "probe", "read_index", "sample", "top_k"]
