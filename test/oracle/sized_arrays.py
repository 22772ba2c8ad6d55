"""Graphs of the ops on arrays whose feeds have open sizes, for record_sizes.py."""

import numpy as np
import tensorflow as tf
from sized_graphs import GRAPHS, below, distinct, ops, sized

# With those of sized_graphs.py.
__all__ = ["GRAPHS"]


def between(low, high):
    return lambda rng, shape, _: rng.integers(low, high + 1, shape)


def up_to(name):
    return lambda rng, shape, sizes: rng.integers(0, sizes[name] + 1, shape)


@sized(n=(0, 9), m=(1, 5))
def slices(s):
    x = s.feed("x", "n m")
    n, m = tf.unstack(tf.shape(x))
    i, j = (s.feed(name, "", between(-6, 6), "int32") for name in "ij")
    cut = s.feed("cut", "", up_to("n"), "int32")
    ends = {"begin": [1], "end": [-1], "strides": [2]}
    s.differentiable(
        inner=x[1:-1, -1],
        backwards=x[::-2, m // 2 :],
        last=x[-3:, :2],
        by_size=x[2 - m :, : n - 1],
        fed=[x[:i], x[i:], x[i:j, j::-1], x[j:i:-2], x[i : i + 3]],
        block=[tf.slice(x, [n // 2, 0], [-1, m - 1]), tf.slice(x, [cut, 0], [-1, -1])],
        parts=[*tf.split(x, [n // 3, -1], 0), *tf.split(x, [cut, n - cut], 0)],
        halves=tf.split(tf.tile(x, [2, m]), 2)[1],
        padded=tf.pad(x, [[0, 9 * m - n], [n, 1]]),
        rolled=tf.roll(x, [3, i], [1, 1]) + tf.roll(x, -m, 0),
        spread=ops.StridedSliceGrad(shape=[n, m], dy=x[1:-1:2], **ends),
    )
    s.values(mirrored=tf.pad(x, [[n, 0], [m - 1, 0]], "SYMMETRIC"))
    s.values(updated=ops.TensorStridedSliceUpdate(input=x, value=-x[1:-1:2], **ends))


@sized(n=(0, 6), m=(1, 5))
def generators(s):
    x = s.feed("x", "n m")
    n, m = tf.unstack(tf.shape(x))
    lengths = s.feed("lengths", "n", up_to("m"), "int32")
    band = {"k": [0, 0], "padding_value": 2.0}
    square = tf.matmul(x, x, transpose_a=True)
    s.values(
        ranges=[tf.range(n), tf.range(n, -m, -2), tf.range(0.0, tf.cast(m, "float32"), 0.5)],
        filled=tf.fill([n, 2], tf.size(x)),
        hot=tf.one_hot(lengths, m),
        mask=tf.sequence_mask(lengths),
        spaced=ops.LinSpace(start=1.0, stop=3.0, num=m),
        both=tf.broadcast_dynamic_shape([n, 1], [m]),
        shifted=tf.linalg.diag(square, k=1),
        eye=tf.eye(n, m),
        counts=[tf.math.bincount(lengths), ops.DenseBincount(
            input=tf.cast(x > 0, "int32"), size=m, weights=x)],
    )  # fmt: skip
    s.differentiable(
        flat=tf.reshape(tf.reshape(x, [-1]), [m, -1]),
        reversed=tf.reverse_sequence(x, lengths, 1, 0),
        diagonal=[tf.linalg.diag_part(square, **band), ops.DiagPart(input=square)],
        set=tf.linalg.set_diag(square, square[0]) + tf.linalg.band_part(square, 1, 0),
    )
    s.values(written=tf.gradients(tf.reduce_mean(tf.concat([x, x * square[0]], 0) ** 2, 1), x))


@sized(n=(1, 7), m=(1, 6), k=(0, 9))
def indexing(s):
    x = s.feed("x", "n m", distinct)
    n, m = tf.unstack(tf.shape(x))
    rows, picks = (
        s.feed("rows", "k", below("n"), "int32"),
        s.feed("picks", "n", below("m"), "int32"),
    )
    pairs, ids = tf.stack([tf.range(n), picks], 1), tf.sort(rows)
    taken = tf.gather(x, rows)
    s.differentiable(
        taken=[taken, tf.gather(x, picks, batch_dims=1), tf.gather_nd(x, pairs)],
        placed=tf.scatter_nd(rows[:, None], taken, [n, m]),
        replaced=tf.tensor_scatter_nd_update(x, pairs, x[:, 0]),
        segments=[tf.math.unsorted_segment_sum(taken, rows, n), tf.math.segment_mean(taken, ids)],
        largest=[tf.math.top_k(x, picks[0] + 1).values, tf.sort(x)],
    )
    s.values(found=tf.searchsorted(tf.sort(x), x * 0.7), order=tf.argsort(x[:, 0]))


@sized(n=(0, 12), k=(0, 4))
def sets(s):
    x = s.feed("x", "n 2")
    ids, others = (
        s.feed("ids", "n", between(0, 4), "int32"),
        s.feed("o", "k", between(0, 4), "int32"),
    )
    parts = tf.dynamic_partition(x, ids % 2, 2)
    places = tf.dynamic_partition(tf.range(tf.size(ids)), ids % 2, 2)
    s.differentiable(
        masked=tf.boolean_mask(x, ids > 1) * tf.boolean_mask(x[:, :1], ids > 1),
        stitched=tf.dynamic_stitch(places, [parts[0], -parts[1]]),
        repeated=tf.repeat(x, ids, axis=0),
    )
    s.values(
        where=tf.where(x > 0),
        unique=tuple(tf.unique_with_counts(ids)),
        rows=tuple(ops.UniqueV2(x=x > 0, axis=[0])),
        difference=tuple(ops.ListDiff(x=ids, y=others)),
    )


@sized(n=(0, 20), b=(1, 2))
def detections(s):
    boxes = s.feed("boxes", "b n 4", lambda rng, shape, _: rng.uniform(size=shape).round(2))
    scores = s.feed("scores", "b n 2", distinct)
    given = boxes[0], scores[0, :, 0]
    s.values(
        hard=tf.image.non_max_suppression(*given, 6, 0.1),
        soft=tf.image.non_max_suppression_with_scores(*given, tf.size(scores), 0.5, 0.1, 0.2),
        combined=tuple(tf.image.combined_non_max_suppression(boxes[:, :, None], scores, 3, 5, 0.1)),
    )


@sized(n=(1, 6), m=(1, 5))
def sparse_and_ragged(s):
    x, table = s.feed("x", "n m"), s.feed("table", "5 2")
    ids = s.feed("ids", "n m", between(-2, 4), "int64")
    rows = tf.RaggedTensor.from_tensor(x, s.feed("lengths", "n", up_to("m"), "int64"))
    entries = tf.sparse.from_dense(ids)
    s.differentiable(
        embedded=tf.nn.safe_embedding_lookup_sparse(table, entries),
        padded=rows.to_tensor(),
        sums=tf.reduce_sum(rows, 1),
        picked=tf.gather(rows, [0, 0]).flat_values,
    )
    s.values(
        transposed=tf.sparse.to_dense(tf.sparse.transpose(entries)),
        entries=rows.to_sparse().indices,
    )


@sized(t=(3, 9), b=(1, 3))
def ctc(s):
    logits = s.feed("logits", "t b 4", distinct)
    lengths = s.feed("lengths", "b", lambda r, shape, n: r.integers(3, n["t"] + 1, shape), "int32")
    labels = tf.sparse.from_dense(s.feed("labels", "b 2", between(1, 2), "int32"))
    [decoded], scores = tf.nn.ctc_greedy_decoder(logits, lengths)
    s.values(decoded=tf.sparse.to_dense(decoded, np.int64(-1)), scores=scores)
    s.differentiable(loss_of=tf.compat.v1.nn.ctc_loss(labels, logits, lengths))
