# RUN: %python %s
"""On a device, formulas that round as TensorFlow does in float64 do without, to the same effect."""

from pathlib import Path

import numpy as np

from files import enter_scratch_folder
from graphs import Graph, normal

enter_scratch_folder()
g = Graph()
logits = normal(3, 50)
logits[0, 1:] -= 20
logits[1, ::2] = -np.inf
draws = g.Multinomial(g.feed(logits), 200, seed=1, seed2=2)
resized = g.ResizeBicubic(g.feed(normal(1, 5, 6, 2)), g.feed([11, 4]), half_pixel_centers=True)
flags = "--max-size", 16

for name, value in g.run([draws, resized], *flags, "--target", "reference").items():
    g.expect(name, value)
g.check(*flags, "--target", "opencl", "--dump-ir", Path("stages").resolve())
sources = [path.read_text() for path in Path("stages").glob("*.cl")]
assert len(sources) == 2 and not any("double" in source for source in sources)
