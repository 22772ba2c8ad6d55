"""Graphs whose feeds have open sizes, for record_sizes.py. Each is many ops side by side."""

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.compiler.xla import xla_data_pb2

ops = tf.raw_ops
GRAPHS = {}


def sized(**bounds):
    def register(build):
        build.bounds = bounds
        GRAPHS[build.__name__] = build
        return build

    return register


def distinct(rng, shape, _):
    """No two are equal, so that no maximum is tied."""
    count = int(np.prod(shape))
    return (rng.permutation(count).reshape(shape) - count / 2) * (4 / 2 ** count.bit_length())


def below(name, low=0):
    return lambda rng, shape, sizes: rng.integers(low, sizes[name] + low, shape)


@sized(n=(0, 2), h=(1, 7), w=(1, 6))
def convolutions(s):
    x = s.feed("x", "n h w 2")
    kernel = s.feed("kernel", "3 2 2 2")
    n, h, w, _ = tf.unstack(tf.shape(x))
    s.differentiable(
        same=tf.nn.conv2d(x, kernel, 1, "SAME"),
        halved=tf.nn.conv2d(x, kernel, 2, "SAME"),
        gapped=tf.nn.conv2d(x, s.weights(2, 1, 2, 1), [3, 2], "SAME"),
        explicit=tf.nn.conv2d(x, kernel, 2, [[0, 0], [2, 1], [0, 1], [0, 0]]),
        depthwise=tf.nn.depthwise_conv2d(x, s.weights(3, 3, 2, 2), [1, 2, 2, 1], "SAME"),
        transposed=tf.nn.conv2d_transpose(x, s.weights(3, 3, 1, 2), [n, 2 * h, 2 * w - 1, 1], 2),
        line=tf.nn.conv1d(x[:, 0], s.weights(4, 2, 1), 3, "SAME"),
    )
    s.values(dilated=tf.nn.conv2d(x, s.weights(2, 2, 2, 1), 1, "SAME", dilations=2))


@sized(n=(1, 2), h=(3, 7), w=(2, 5))
def convolution_relatives(s):
    x = s.feed("x", "n h w 2", distinct)
    kernel, ones = s.weights(3, 2, 2, 1), [1, 1, 1, 1]
    y = tf.nn.conv2d(x, kernel, 2, "SAME")
    s.differentiable(
        valid=tf.nn.conv2d(x, kernel, 2, "VALID"),
        atrous=tf.nn.with_space_to_batch(
            x, [2, 2], "SAME", lambda z, _, pad: tf.nn.conv2d(z, kernel, 1, pad), [3, 2, 2, 1]
        ),
        volume=tf.nn.conv3d(x[..., None], s.weights(2, 3, 2, 1, 1), [1, 2, 2, 1, 1], "SAME"),
    )
    s.values(
        by_input=tf.compat.v1.nn.conv2d_backprop_input(
            tf.shape(x), kernel, y, [1, 2, 2, 1], "SAME"
        ),
        by_filter=tf.compat.v1.nn.conv2d_backprop_filter(x, kernel.shape, y, [1, 2, 2, 1], "SAME"),
        patches=tf.image.extract_patches(x, [1, 2, 2, 1], [1, 3, 2, 1], ones, "SAME"),
        dilation=tf.nn.dilation2d(x, kernel[..., 0], [1, 2, 2, 1], "SAME", "NHWC", ones),
        places=tf.nn.max_pool_with_argmax(x, 3, 2, "SAME"),
        depth=tf.nn.space_to_depth(tf.nn.depth_to_space(tf.concat([x, -x], 3), 2), 2),
    )


@sized(n=(0, 2), h=(1, 7), w=(1, 6))
def pools(s):
    x = s.feed("x", "n h w 2", distinct)
    s.differentiable(
        largest=tf.nn.max_pool2d(x, 3, 2, "SAME"),
        tiled=tf.nn.max_pool2d(x, 2, 2, "SAME"),
        average=tf.nn.avg_pool2d(x, [3, 4], 2, "SAME"),
        smooth=tf.nn.avg_pool2d(x, 3, 1, "SAME"),
        gapped=tf.nn.avg_pool2d(x, 2, 3, "SAME"),
    )
    y = tf.nn.avg_pool2d(x, 3, 2, "SAME")
    window = {"ksize": [1, 3, 3, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
    s.values(
        by_average=ops.AvgPoolGrad(orig_input_shape=tf.shape(x), grad=y, **window),
    )


@sized(h=(1, 7), w=(1, 5), rows=(1, 9), columns=(1, 4))
def resizing(s):
    x = s.feed("x", "1 h w 1")
    size = tf.shape(s.feed("like", "rows columns"))
    for name, mode in [("plain", {}), ("corners", {"align_corners": True})] + [
        ("centres", {"half_pixel_centers": True})
    ]:
        s.differentiable(
            **{
                f"nearest_{name}": ops.ResizeNearestNeighbor(images=x, size=size, **mode),
                f"linear_{name}": ops.ResizeBilinear(images=x, size=size, **mode),
            }
        )
    fed = s.feed("size", "2", lambda rng, shape, _: rng.integers(1, 8, shape), "int32")
    s.differentiable(
        cubic=tf.image.resize(x, size, "bicubic"),
        doubled=tf.image.resize(x, 2 * tf.shape(x)[1:3], "nearest"),
        to_fixed=tf.image.resize(x, [3, 2]),
        from_fixed=tf.image.resize(s.weights(1, 3, 2, 1) * x[0, 0, 0], size),
        to_fed=tf.image.resize(x, fed),
    )
    s.values(area=tf.image.resize(x, size, "area"))


@sized(n=(1, 2), h=(1, 6), w=(1, 5), rows=(1, 5), boxes=(0, 3))
def warping(s):
    x = s.feed("x", "n h w 1")
    size = [tf.shape(s.feed("like", "rows"))[0], 3]
    # No sample lies on a pixel or on the edge, where rounding would decide.
    boxes = s.feed("corners", "boxes 4", lambda rng, shape, _: rng.uniform(-0.2, 1.2, shape))
    owners = s.feed("owners", "boxes", below("n"), "int32")
    s.differentiable(
        crops=tf.image.crop_and_resize(x, boxes, owners, size, extrapolation_value=2),
        smoothed=tf.image.resize(x, size, antialias=True),
        lanczos=tf.image.resize(x, size, "lanczos3"),
    )
    moves = s.feed(
        "moves",
        "n 8",
        lambda rng, shape, _: rng.normal(
            [1, 0, 0, 0, 1, 0, 0, 0], [0.3, 0.3, 2] * 2 + [0, 0], shape
        ),
    )
    s.values(picked=tf.image.crop_and_resize(x, boxes, owners, [2, 2], "nearest"))
    for mode in "CONSTANT", "REFLECT", "WRAP":
        warped = ops.ImageProjectiveTransformV3(
            images=x,
            transforms=moves,
            output_shape=size,
            fill_value=1.0,
            interpolation="BILINEAR",
            fill_mode=mode,
        )
        s.values(**{mode.lower(): warped})


@sized(n=(0, 3), length=(0, 9))
def reductions(s):
    x = s.feed("x", "n length 2", distinct)
    s.values(
        mean=tf.reduce_mean(x, 1),
        overall=tf.reduce_mean(x),
        largest=tf.reduce_max(x, [0, 1]),
        whole=tf.reduce_mean(tf.cast(x * 9, tf.int32), 2),
        any=tf.reduce_any(x > 1, 1),
        running=tf.math.cumprod(x, 1, exclusive=True),
        quotient=tf.cast(x * 9, tf.int32) // tf.shape(x)[1],
    )
    s.differentiable(
        summed=tf.reduce_sum(x, 1),
        cumulative=tf.cumsum(x, 1, exclusive=True, reverse=True),
        softmax=tf.nn.softmax(x, 1),
        scores=tf.einsum("bic,bjc->bij", x, x),
        mixed=tf.einsum("bic,bid->cd", x, x),
    )
    s.values(diagonal=tf.einsum("bii->bi", tf.matmul(x, x, transpose_b=True)))


@sized(n=(1, 3), length=(1, 7), classes=(1, 5))
def normalization(s):
    x = s.feed("x", "n length classes", distinct)
    labels = s.feed("labels", "n length", below("classes"), "int32")
    scale, shares = s.feed("scale", "classes"), tf.nn.softmax(s.feed("shares", "n length classes"))
    y, mean, variance = tf.compat.v1.nn.fused_batch_norm(x[:, None], scale, -scale, epsilon=0.1)
    s.differentiable(
        batch=y,
        moments=tf.nn.moments(x, [1, 2]),
        local=tf.nn.lrn(x[:, None], 2),
        sparse=tf.nn.sparse_softmax_cross_entropy_with_logits(labels, x),
        dense=tf.nn.softmax_cross_entropy_with_logits(tf.stop_gradient(shares), x),
        largest=tf.reduce_max(x, 1),
    )
    s.values(
        statistics=[mean, variance],
        place=tf.argmax(x, 1),
        best=tf.math.top_k(x, tf.minimum(tf.shape(x)[2], 3)),
        order=tf.sort(x, 1),
    )


@sized(n=(1, 2), steps=(1, 6))
def recurrent(s):
    x, state = s.feed("x", "steps n 3"), s.feed("state", "n 2")
    peepholes = {name: s.weights(2) for name in ("wci", "wcf", "wco")}
    length = tf.shape(x, tf.int64)[0]
    layer = {"cs_prev": state, "h_prev": -state, "w": s.weights(5, 8), "b": s.weights(8)}
    s.differentiable(lstm=ops.BlockLSTM(seq_len_max=length, x=x, **layer, **peepholes).h)
    s.values(
        cell=ops.LSTMBlockCell(x=x[-1], use_peephole=True, **layer, **peepholes).h,
        gru=ops.GRUBlockCell(
            x=x[0],
            h_prev=state,
            w_ru=s.weights(5, 4),
            w_c=s.weights(5, 2),
            b_ru=s.weights(4),
            b_c=s.weights(2),
        ).h,
    )


@sized(n=(0, 3), length=(1, 7))
def random_numbers(s):
    x = s.feed("x", "n length")
    shape, seed = tf.shape(x), [3, 4]
    s.values(
        uniform=ops.RandomUniform(shape=shape, dtype=tf.float32, seed=1, seed2=2),
        normal=tf.random.stateless_normal(shape, seed),
        truncated=tf.random.stateless_truncated_normal(shape, seed),
        integers=tf.random.stateless_uniform(shape, seed, 0, shape[0], tf.int32),
        classes=tf.random.stateless_categorical(x, shape[1], seed),
    )


@sized(n=(1, 2), samples=(1, 45))
def audio(s):
    x = s.feed("x", "n samples")
    power = ops.AudioSpectrogram(input=tf.transpose(x), window_size=16, stride=8)
    s.differentiable(spectrum=tf.signal.stft(x, 8, 6))
    s.values(
        cropped=tf.signal.rfft(x, [12]),
        power=power,
        cepstrum=ops.Mfcc(
            spectrogram=power,
            sample_rate=8000,
            filterbank_channel_count=3,
            dct_coefficient_count=2,
        ),
    )


@sized(n=(0, 2), side=(1, 4), columns=(1, 5))
def linear_algebra(s):
    s.tolerance = 3e-4
    a = s.feed(
        "a",
        "n side side",
        lambda rng, shape, _: rng.normal(size=shape) + 2 * shape[1] * np.eye(shape[1]),
    )
    b = s.feed("b", "n side columns")
    small = s.feed("small", "n 3 2")
    s.differentiable(
        solution=tf.linalg.solve(a, b),
        determinant=tf.linalg.slogdet(a)[1],
        factor=tf.linalg.cholesky(tf.matmul(a, a, transpose_b=True)),
        singular=tf.linalg.svd(small, compute_uv=False),
    )
    s.values(
        inverse=tf.linalg.inv(a),
        qr=tf.linalg.qr(b),
        fitted=ops.MatrixSolveLs(matrix=b, rhs=a, l2_regularizer=np.float64(0.5)),
        eigenvalues=tf.linalg.eigvalsh(tf.matmul(small, small, transpose_a=True)),
        tall=tf.linalg.svd(tf.concat([small, b[:, :, :1] * [1, 2]], 1), compute_uv=False),
    )


@sized(n=(1, 3), length=(1, 11))
def xla_ops(s):
    x = s.feed("x", "n length", lambda rng, shape, _: rng.integers(-4, 5, shape))
    places = tf.broadcast_to(tf.range(tf.shape(x)[1]), tf.shape(x))
    number, place = tf.TensorSpec([]), tf.TensorSpec([], tf.int32)

    @tf.function
    def first_largest(a, i, b, j):
        is_first = (a > b) | ((a == b) & (i < j))
        return tf.where(is_first, a, b), tf.where(is_first, i, j)

    @tf.function
    def add(a, b):
        return a + b

    products = xla_data_pb2.DotDimensionNumbers(
        lhs_contracting_dimensions=[1], rhs_contracting_dimensions=[1]
    )
    reducer = first_largest.get_concrete_function(number, place, number, place)
    with tf.xla.experimental.jit_scope():
        s.values(
            dot=xla.dot_general(x, x, products),
            sorted=xla.key_value_sort(x, places)[0],
            argmax=xla.variadic_reduce([x, places], [-np.inf, 0], [1], reducer),
            padded=xla.pad(x, 7.0, [0, 2], [1, -1], [0, 1]),
            summed=xla.reduce_window(
                x,
                0.0,
                add.get_concrete_function(number, number),
                [1, 3],
                [1, 2],
                padding=[[0, 0], [1, 1]],
            ),
        )
