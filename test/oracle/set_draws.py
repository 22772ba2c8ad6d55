"""Random cases of the ops whose results' sizes depend on the values that are fed."""

import numpy as np
import tensorflow as tf
from op_draws import exhaustive_kind, kind, ops


def few_values(d, shape, dtype="int32"):
    return d.feed(d.rng.integers(-2, 3, shape), dtype)


def sparse(d, shape, is_ordered=True):
    total = int(np.prod(shape))
    places = d.rng.choice(total, d.int(2, max(total // 2, 2)), replace=False)
    indices = np.stack(np.unravel_index(np.sort(places) if is_ordered else places, shape), -1)
    return d.feed(indices, "int64"), d.tensor([len(places)]), d.either(shape, "int64")


def splits(d, rows, items):
    return d.feed([0, *sorted(d.ints(rows - 1, 0, items)), items], "int64")


@exhaustive_kind
def masks(d):
    shape = [5, *d.ints(2, 2, 3)]
    x = d.tensor(shape)
    parts = d.feed(d.rng.integers(0, 3, shape[:2]), "int32")
    targets = [d.feed([4, 0], "int32"), d.feed([[1], [3], [2]], "int32")]
    return [
        ops.Where(condition=few_values(d, shape, "float32")),
        tf.boolean_mask(x, d.tensor(shape[1:2], "bool"), axis=1),
        tf.repeat(x, d.feed(d.ints(5, 0, 2), "int32"), axis=0),
        tf.dynamic_partition(x, parts, 4),
        tf.dynamic_stitch(targets, [x[:2], x[2:, None]]),
    ]


@exhaustive_kind
def distinct_elements(d):
    d.differentiable = False
    floats = d.feed([1.5, np.nan, -0.0, 1.5, -np.inf, np.nan, 0.0, 7, -np.inf], "float32")
    return [
        tuple(ops.Unique(x=few_values(d, [11], "int64"), out_idx=tf.int64)),
        tuple(ops.UniqueWithCounts(x=floats)),
        tuple(ops.Unique(x=d.tensor([5], "bool"))),
        tuple(ops.UniqueV2(x=few_values(d, [9], "uint8"), axis=np.int32([]))),
        tuple(ops.UniqueWithCountsV2(x=few_values(d, [2, 12, 1]) // 2, axis=[-2])),
        tuple(ops.ListDiff(x=few_values(d, [9]), y=few_values(d, [3]))),
        tuple(ops.ListDiff(x=floats, y=d.feed([np.nan, 7, 0.0, -np.inf], "float32"))),
    ]


@exhaustive_kind
def fed_extents(d):
    x, two, back = d.tensor([4, 7]), d.feed(2, "int32"), d.feed(-3, "int32")
    return [
        [x[:, :two], x[:, back:], x[:, two:back], x[:, back:two], x[two::-1, back:99:2]],
        [x[:, back:two:-1], x[:, :back:-2], x[:, : two * 9]],
        tf.slice(x, [two - 1, two], [-1, two]),
        tf.slice(x, [1, 0], d.feed([-1, 3], "int32")),
        tf.split(x, d.feed([2, -1, 1], "int32"), 1, num=3),
        tf.split(x, [two, 1, two + 2], 1),
        [tf.reshape(x, [two, 14]), tf.reshape(x, [two, -1])],
        tf.reshape(x, d.feed([-1, 2], "int32")),
        [tf.range(back, two), tf.range(two, back, back + 1), tf.range(0.5, d.feed(2.0, "f"), 0.4)],
        [tf.tile(x, [two, 1]), tf.fill([two, 2], 1.5), tf.one_hot([1, 5], two)],
        [tf.pad(x, [[0, two], [two, 1]]), tf.pad(x, [[two, 0], [1, two]], "REFLECT")],
        ops.LinSpace(start=x[0, 0], stop=x[0, 1], num=two + 2),
        tuple(ops.TopKV2(input=x, k=two)),
    ]


@exhaustive_kind
def fed_segments(d):
    x, ids, rows = d.tensor([6, 2]), d.feed([0, 0, 2, 2, 2, 5], "int32"), d.feed(6, "int32")
    picks = {"indices": d.feed(d.ints(6, 0, 5), "int32"), "segment_ids": ids}
    kinds = ["Sum", "Mean", "SqrtN"]
    return [
        [getattr(ops, f"Segment{k}")(data=x, segment_ids=ids) for k in ["Sum", "Mean", "Max"]],
        [getattr(ops, f"SparseSegment{k}")(data=x, **picks) for k in kinds],
        [getattr(ops, f"SparseSegment{k}Grad")(grad=x, output_dim0=rows, **picks) for k in kinds],
        ops.UnsortedSegmentSum(data=x, segment_ids=ids, num_segments=rows + 1),
        tf.math.bincount(ids),
    ]


@exhaustive_kind
def suppression(d):
    corners = d.rounded(d.rng.uniform(0, 1, (14, 2)))
    boxes = d.feed(np.hstack([corners, corners + d.rounded(d.rng.uniform(0.3, 1, (14, 2)))]), "f")
    given = {"boxes": boxes, "scores": d.tensor([14]), "max_output_size": d.feed(9, "int32")}
    overlap, least = d.feed(0.25, "f"), d.feed(-0.9, "f")
    both = {**given, "iou_threshold": overlap, "score_threshold": least}
    d.differentiable = False
    return [
        ops.NonMaxSuppression(**given, iou_threshold=0.3),
        ops.NonMaxSuppressionV2(**{**given, "max_output_size": 3}, iou_threshold=overlap),
        ops.NonMaxSuppressionV3(**both),
        [tuple(ops.NonMaxSuppressionV4(**both, pad_to_max_output_size=p)) for p in (False, True)],
        tuple(ops.NonMaxSuppressionV5(**{**both, "max_output_size": 20}, soft_nms_sigma=0.3)),
        tuple(
            ops.NonMaxSuppressionV5(
                **both, soft_nms_sigma=d.feed(0.0, "f"), pad_to_max_output_size=True
            )
        ),
        ops.NonMaxSuppressionWithOverlaps(
            overlaps=d.tensor([14, 14]),
            scores=given["scores"],
            max_output_size=20,
            overlap_threshold=0.8,
            score_threshold=least,
        ),
        tuple(
            ops.CombinedNonMaxSuppression(
                boxes=tf.reshape(boxes, [2, 7, 1, 4]),
                scores=d.tensor([2, 7, 3]),
                max_output_size_per_class=d.feed(2, "int32"),
                max_total_size=given["max_output_size"],
                iou_threshold=overlap,
                score_threshold=least,
                pad_per_class=True,
            )
        ),
    ]


@exhaustive_kind
def sparse_layout(d):
    x, y = (tf.SparseTensor(*sparse(d, [6, 2, 3])) for _ in range(2))
    indices, values, shape = sparse(d, [9, 2], is_ordered=False)
    filled = ops.SparseFillEmptyRows(
        indices=indices, values=values, dense_shape=shape, default_value=d.tensor([])
    )
    results = [
        tf.sparse.reshape(x, d.feed([4, -1], "int64")),
        tf.sparse.reorder(tf.SparseTensor(indices, values, shape)),
        tf.sparse.slice(x, [1, 0, 1], d.feed([9, 2, 1], "int64")),
        tf.sparse.concat(-2, [x, y]),
        tf.sparse.add(x, y, threshold=0.5),
    ]
    return [
        tuple(filled),
        tuple(ops.SparseFillEmptyRowsGrad(reverse_index_map=filled[3], grad_values=filled[1])),
        [(result.indices, result.values, result.dense_shape) for result in results],
    ]


@exhaustive_kind
def sparse_math(d):
    indices, values, shape = sparse(d, [4, 2, 3])
    x = tf.SparseTensor(indices, values, shape)
    parts = {"sp_indices": indices, "sp_values": values, "sp_shape": shape}
    ids = tf.SparseTensor(*sparse(d, [5, 3]))
    ids = ids.with_values(d.feed(d.rng.integers(0, 6, ids.values.shape), "int64"))
    counted = {"indices": ids.indices, "values": ids.values, "dense_shape": ids.dense_shape}
    return [
        ops.SparseDenseCwiseAdd(**parts, dense=d.tensor([3])),
        ops.SparseDenseCwiseMul(**parts, dense=d.tensor([4, 1, 3])),
        ops.SparseDenseCwiseDiv(**parts, dense=d.tensor([2, 1], low=1, high=2)),
        ops.SparseSoftmax(**parts),
        tf.sparse.add(x, d.tensor([4, 2, 3])),
        tf.sparse.reduce_sum(x, [0, -1]),
        tf.sparse.reduce_max(x, 1, keepdims=True),
        ops.SparseBincount(**counted, size=np.int64(5), weights=np.float32([])),
        tf.nn.safe_embedding_lookup_sparse(d.tensor([6, 2]), ids, combiner="sqrtn"),
    ]


@exhaustive_kind
def ragged(d):
    values, inner, outer = d.tensor([9, 2]), splits(d, 5, 9), splits(d, 3, 5)
    x = tf.RaggedTensor.from_nested_row_splits(values, [outer, inner], validate=False)
    ids = d.feed(sorted(d.ints(9, 0, 6)), "int64")
    by_ids = tf.RaggedTensor.from_value_rowids(values, ids, d.feed(8, "int64"), validate=False)
    as_sparse, picked = x.to_sparse(), tf.gather(x, d.feed([[2, 0], [1, 2]], "int32"))
    starts = d.feed([1, 5, 2], "int32")
    return [
        [x.to_tensor(), x.to_tensor([1.0, 2.0], shape=[4, None, 1, 2]), by_ids.to_tensor(-1.0)],
        [as_sparse.indices, as_sparse.values, as_sparse.dense_shape],
        [picked.flat_values, picked.nested_row_splits],
        tuple(ops.RaggedRange(starts=starts, limits=4, deltas=d.feed([2, 1, -1], "int32"))),
        tuple(ops.RaggedRange(starts=tf.cast(starts, "float32"), limits=0.0, deltas=-0.75)),
        tuple(
            ops.RaggedFillEmptyRows(
                value_rowids=ids, values=values[:, 0], nrows=8, default_value=3.0
            )
        ),
        ops.RaggedBincount(splits=inner, values=ids, size=np.int64(5), weights=values[:, 1]),
    ]


@kind
def ctc_decoder(d):
    return tuple(
        ops.CTCGreedyDecoder(
            inputs=d.tensor([8, 3, 3]),
            sequence_length=d.feed([8, 0, 5], "int32"),
            merge_repeated=d.flag(),
            blank_index=d.pick([-1, 0]),
        )
    )


@kind
def ctc_loss(d):
    labels = tf.ragged.constant([[0, 0, 1], [2, 3], [1, 1], [0, 1, 2]]).to_sparse()
    skips = d.flag()
    loss, gradient = ops.CTCLoss(
        inputs=d.tensor([7, 4, 4]),
        labels_indices=labels.indices,
        labels_values=labels.values,
        sequence_length=d.feed([7, 4, 3, 2 if skips else 3], "int32"),
        preprocess_collapse_repeated=d.flag(),
        ctc_merge_repeated=d.flag(),
        ignore_longer_outputs_than_inputs=skips,
    )
    return [loss, tf.stop_gradient(gradient)]
