"""Checks that two runs of the MPI example learnt the curve, and agree but for rounding."""

import sys

import numpy as np

one, other = (np.loadtxt(path, usecols=3) for path in sys.argv[1:])
assert one[-1] < one[0] / 100, one
np.testing.assert_allclose(other, one, rtol=1e-3)
