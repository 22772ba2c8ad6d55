# RUN: %python %s
"""Frames of TensorFlow 1, and While."""

import numpy as np

from control import branch, function, loop, variable
from graphs import Graph, normal, shape

a = normal(2, 3)
g = Graph()
x, three, zero = g.feed(a), g.feed(3), g.feed(0)


def repeat(count, body, *initial):
    def step(i, *values):
        return g.Add(i, 1), *body(i, *values)

    return loop(g, lambda i, *_: g.Less(i, count), step, 0, *initial)[1:]


def double(_, y):
    return [g.Add(y, y)]


g.expect(repeat(three, double, x)[0], 8 * a)
g.expect(repeat(zero, double, x)[0], a)
g.expect(repeat(three, lambda i, y: repeat(i, double, y), x)[0], 8 * a)
g.expect(repeat(three, lambda i, y: [branch(g, g.Equal(i, 1), y, g.Neg, g.Identity)], x)[0], -a)
g.expect(repeat(three, lambda _, p, q: [q, p], 1.0, 2.0)[0], 2.0)

# What a loop does not change stays a constant, and so does what follows from constants alone.
g.expect(repeat(three, lambda _, y, s: [g.Reshape(g.Neg(y), s), s], x, [2, 3])[0], -a)
g.expect(g.Fill(repeat(4, lambda _, s: [g.Add(s, 1)], [0, 1])[0], 1), np.ones((4, 5), np.int32))

# The body may use what the condition computed.
halves = []
(small,) = loop(
    g,
    lambda y: halves.append(g.Mul(y, 0.5)) or g.Greater(halves[0], 1.0),
    lambda y: [g.Identity(halves[0], after=[y])],
    g.feed(20.0),
)
g.expect(small, 1.25)

# State changes in the body, and in the condition, which runs once more.
total, tests = variable(g, "total", 0), variable(g, "tests", 0)
(done,) = repeat(three, lambda i, _: [g.AssignAdd(total, i)], 0)
g.expect(g.Identity(total, after=[done]), 3)
(last,) = loop(
    g,
    lambda y: g.Less(g.AssignAdd(tests, 1, after=[y]), three),
    lambda y: [g.Add(y, y)],
    x,
)
g.expect(last, 4 * a)
g.expect(g.Identity(tests, after=[last]), 3)
g.check("--init", "total/Assign", "--init", "tests/Assign")


# A random node goes on with its stream in each iteration, as it does in each call.
def draw(*after):
    return g.RandomUniform([2], dtype=np.float32, seed=1, seed2=2, after=after)


drawn = g.VariableV2(dtype=np.float32, shape=shape(2))
(looped,) = repeat(three, lambda i, _: [draw(i)], [0.0, 0.0])
results = g.run([looped, drawn], "--step", g.Assign(drawn, draw()), "--steps", 3)
assert np.array_equal(results[str(looped)], results[str(drawn)]), results

flattening = repeat(three, lambda _, y: [g.Reshape(y, [-1])], x)[0]
g.check_error(flattening, "float32[2,3]", "float32[6]", "cannot change")
g.check_error(halves[0], "loop")

# The third value would not compile, but nothing needs it.
g = Graph()
below = function(g, lambda f, i, y, junk: f.Less(i, 4))
step = function(g, lambda f, i, y, junk: (f.Add(i, 1), f.Mul(y, 3.0), f.Mystery(junk)))
g.expect(g.StatelessWhile(g.feed(0), g.feed(a), g.Riddle(), cond=below, body=step)[1], 81 * a)
g.check()
