# RUN: %python %s
"""A scale of zero marks plain integers, or among quantised tensors one that is all zeros.

The scale of a layer's integer bias is ignored, whether it is zero, missing or wrong.
"""

import numpy as np

from tflite_models import TfliteGraph, quantized

VALUES = np.int16([[-300, 0, 7], [12, 500, -1]])
ZERO, HALF = quantized(np.int16, 0.0), quantized(np.int16, 0.5)

g = TfliteGraph()
x = g.feed(VALUES, **HALF)
state = g.FILL(np.int32([2, 3]), g.constant(np.int16(0), **ZERO), gives=[ZERO])
weights = g.constant(np.ones((3, 3), np.int8), **quantized(np.int8, 0.25))
# The converter gives such a product a subnormal scale.
product = g.FULLY_CONNECTED(state, weights, None, gives=[quantized(np.int16, 3.6e-43)])
g.expect(g.ADD(x, product, gives=[HALF]), VALUES)
g.expect(g.SUB(state, x, gives=[HALF]), -VALUES)
g.expect(g.DEQUANTIZE(state), np.zeros((2, 3), np.float32))
g.expect(g.RELU(x, gives=[ZERO]), 0 * VALUES)

plain = g.feed(VALUES, **ZERO)
g.expect(g.ADD(plain, plain, gives=[ZERO]), 2 * VALUES)

for fields in ({}, quantized(np.int64, 0.0), quantized(np.int64, 3.0)):
    bias = g.constant(np.int64([8, -16, 24]), **fields)
    y = g.FULLY_CONNECTED(x, weights, bias, gives=[quantized(np.int16, 0.125)])
    g.expect(y, np.int16(VALUES.sum(1, keepdims=True) + [8, -16, 24]))
g.check()
