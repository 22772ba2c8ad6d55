# RUN: %python %s
"""Recurrent layers, and Fourier transforms of signals."""

from collections.abc import Callable

import numpy as np

from graphs import Array
from onnx_formulas import FormulaGraph, check_formulas, sigmoid
from onnx_models import OnnxGraph

LENGTHS = np.array([4, 2], np.int32)


def lstm(x: Array, h: Array, c: Array, w: Array, r: Array, b: Array, p: Array) -> Array:
    i, o, f, z = np.split(w @ x + r @ h + b[:8] + b[8:], 4)
    c = sigmoid(f + p[4:] * c) * c + sigmoid(i + p[:2] * c) * np.tanh(z)
    return np.array([sigmoid(o + p[2:4] * c) * np.tanh(c), c])


def gru(x: Array, h: Array, w: Array, r: Array, b: Array, *, is_linear: bool) -> Array:
    own = w @ x + b[:6]
    update, reset = np.split(sigmoid((own + r @ h + b[6:])[:4]), 2)
    recalled = reset * (r[4:] @ h + b[10:]) if is_linear else r[4:] @ (reset * h) + b[10:]
    return np.array([update * h + (1 - update) * np.tanh(own[4:] + recalled)])


def unrolled(step: Callable[..., Array], parts: int, x: Array, *weights: Array) -> Array:
    """The outputs of both directions."""
    y = np.zeros((len(x), 2, len(LENGTHS), 2))
    for side, row in np.ndindex(2, len(LENGTHS)):
        state = np.zeros((parts, 2))
        for time in range(LENGTHS[row])[:: 1 - 2 * side]:
            state = step(x[time, row], *state, *(each[side] for each in weights))
            y[time, side, row] = state[0]
    return y


def recurrent(g: FormulaGraph) -> None:
    x, lengths = g.sized("steps", 2, 3), g.feed(LENGTHS)
    both = {"direction": "bidirectional", "hidden_size": 2}
    w, r, b, p = g.sized(2, 8, 3), g.sized(2, 8, 2), g.sized(2, 16), g.sized(2, 6)
    y = g.LSTM(x, w, r, b, lengths, None, None, p, outputs=2, **both)
    g.compare(y, lambda *a: unrolled(lstm, 2, *a), x, w, r, b, p)
    g.compare(
        y[1],
        lambda *a: unrolled(lstm, 2, *a)[[LENGTHS - 1, [0, 0]], [[0], [1]], [0, 1]],
        x,
        w,
        r,
        b,
        p,
    )
    w, r, b = g.sized(2, 6, 3), g.sized(2, 6, 2), g.sized(2, 12)
    g.compare(
        g.GRU(x, w, r, b, lengths, **both),
        lambda *a: unrolled(lambda *s: gru(*s, is_linear=False), 1, *a),
        x,
        w,
        r,
        b,
    )
    g.compare(
        g.GRU(x, w, r, b, lengths, linear_before_reset=1, **both),
        lambda *a: unrolled(lambda *s: gru(*s, is_linear=True), 1, *a),
        x,
        w,
        r,
        b,
    )
    w, r = g.sized(2, 2, 3), g.sized(2, 2, 2)
    clipped = {"activations": ["Affine"] * 2, "activation_alpha": [0.5] * 2, "clip": 1.0}
    y = g.RNN(g.Transpose(x, perm=[1, 0, 2]), w, r, None, lengths, layout=1, **clipped, **both)
    g.compare(
        y,
        lambda *a: np.moveaxis(
            unrolled(lambda x, h, w, r: [np.clip(w @ x + r @ h, -1, 1) / 2], 1, *a), 2, 0
        ),
        x,
        w,
        r,
    )


def parts(z: Array) -> Array:
    return np.stack([z.real, z.imag], -1)


def signals(g: FormulaGraph) -> None:
    z, x = g.sized("steps", 5, 2), g.sized(1, "samples", 1)
    g.compare(g.DFT(z, 6, inverse=1), lambda z: parts(np.fft.ifft(z @ [1, 1j], 6)), z)
    g.compare(g.DFT(z, inverse=1, onesided=1), lambda z: np.fft.irfft(z @ [1, 1j])[..., None], z)
    frames = np.arange(8) + np.arange(0, 13, 3)[:, None]
    g.compare(
        g.STFT(x, 3, g.HannWindow(8, output_datatype=g.dtype)),
        lambda x: parts(np.fft.rfft(x[:, frames, 0] * np.hanning(9)[:8])),
        x,
    )
    g.compare(g.BlackmanWindow(7, periodic=0, output_datatype=g.dtype), lambda: np.blackman(7))


check_formulas(recurrent, steps=4)
check_formulas(signals, steps=2, samples=20)

g, reference = OnnxGraph(), ["--target", "reference"]
# The corners are at 0, 511, 1395 and 2926 Hz, and so at frequencies 0, 1, 2 and 6.
g.expect(
    g.MelWeightMatrix(2, 16, 8000, 0.0, 5578.0),
    np.array([[0, 1, 0, 0, 0, 0, 0, 0, 0], [0, 0, 1, 0.75, 0.5, 0.25, 0, 0, 0]], "f").T,
)
g.check(*reference)
x, w = g.feed(np.ones((2, 1, 1), "f")), np.ones((1, 1, 1), "f")
g.check_error(g.RNN(x, w, w, activations=["Cosine"]), "unknown activation, 'Cosine'")
g.check_error(g.GRU(x, w, w), "needs its W in the shape [1,3,1]")
g.check_error(g.RNN(x, w, w, None, np.array([3], np.int32)), "a length outside", flags=reference)
