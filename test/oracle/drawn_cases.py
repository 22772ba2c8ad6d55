"""Draws a case of one kind, and asks TensorFlow for its results and its gradients."""

import importlib
import os
import re
import zlib
from pathlib import Path

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")

import numpy as np
import op_draws
import tensorflow as tf
from google.protobuf import text_format

from op_cases import Case

# Relative to the largest finite element as well, since sums cancel.
TOLERANCES = {"float16": 4e-3, "float32": 3e-5, "float64": 1e-9}
REFUSALS = (tf.errors.OpError, ValueError, TypeError)


def families():
    """The kinds of case in each file FAMILY_draws.py."""
    tf.get_logger().setLevel("ERROR")
    modules = sorted(
        path.stem
        for path in Path(__file__).parent.glob("*_draws.py")
        if not path.stem.startswith(("op_", "onnx_"))
    )
    for module in modules:
        importlib.import_module(module)
    return {
        module.removesuffix("_draws"): [k for k in op_draws.KINDS if k.__module__ == module]
        for module in modules
    }


def real_parts(results):
    for result in tf.nest.flatten(results):
        if result.dtype.is_complex:
            yield from (tf.math.real(result), tf.math.imag(result))
        elif result.dtype.is_quantized:
            yield tf.bitcast(result, result.dtype.name.removeprefix("q"))
        else:
            yield result


def weighted_sum(results, weights):
    terms = [tf.reduce_sum(tf.cast(results[i] * w, tf.float32)) for i, w in weights.items()]
    return tf.add_n(terms)


def gradients_of(y, feeds):
    """The gradients that TensorFlow has, by the name of their result in ingot."""
    wrt = [x for x in feeds if x.dtype in (tf.float32, tf.float64)]
    try:
        gradients = tf.gradients(y, wrt) if wrt and y.dtype.is_floating else []
    except (LookupError, NotImplementedError, *REFUSALS):
        return {}
    pairs = zip(wrt, gradients, strict=False)
    return {f"grad:{x.op.name}": tf.convert_to_tensor(g) for x, g in pairs if g is not None}


def needed_nodes(nodes, roots):
    """The nodes that the tensors or nodes called `roots` depend on, in their given order."""
    by_name, needed, pending = {node.name: node for node in nodes}, set(), list(roots)
    while pending:
        name = pending.pop().lstrip("^").split(":")[0]
        if name in by_name and name not in needed:
            needed.add(name)
            pending += by_name[name].input
    return [node for node in nodes if node.name in needed]


def needed_functions(library, nodes):
    """The functions that the nodes call, directly or not, without their own unneeded nodes."""
    by_name = {function.signature.name: function for function in library.function}
    needed, pending = [], list(nodes)
    for node in pending:
        names = [node.op]
        for _, value in sorted(node.attr.items()):
            names += [f.name for f in (value.func, *value.list.func)]
        for function in filter(None, (by_name.pop(name, None) for name in names)):
            roots = [*function.ret.values(), *function.control_ret.values()]
            body = needed_nodes(function.node_def, roots)
            del function.node_def[:]
            function.node_def.extend(body)
            needed.append(function)
            pending += body
    return needed


def as_text(field, messages):
    lines = (text_format.MessageToString(message, as_one_line=True) for message in messages)
    return "".join(f"{field} {{ {line} }}\n" for line in lines)


class Drawing:
    """A case that is built, but not yet run."""

    def __init__(self, kind, seed, number, **options):
        self.name = f"{kind.__name__}_{number}"
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        self.draw = op_draws.Draw(rng, **options)
        # A kind may turn this off, for itself and its gradients.
        tf.compat.v1.enable_control_flow_v2()
        with tf.Graph().as_default() as self.graph, tf.name_scope(self.name) as self.scope:
            self.results = list(real_parts(kind(self.draw)))
            twin = self.draw.twin
            self.references = self.results if twin is None else list(real_parts(twin))

    def definition(self, roots):
        """The nodes and the functions that ingot gets for computing these tensors."""
        graph = self.graph.as_graph_def()
        nodes = [self.draw.replacements.get(node.name, node) for node in graph.node]
        nodes = needed_nodes(nodes, [tensor.name for tensor in roots])
        return nodes, needed_functions(graph.library, nodes)

    def run(self):
        draw, case = self.draw, Case(self.name)
        config = tf.compat.v1.ConfigProto(
            inter_op_parallelism_threads=1, intra_op_parallelism_threads=1
        )
        config.graph_options.rewrite_options.disable_meta_optimizer = True

        def evaluate(tensors):
            with tf.compat.v1.Session(config=config) as session:
                session.run(draw.setup)
                return session.run(tensors, draw.feeds)

        with self.graph.as_default(), tf.name_scope(self.scope):
            values = [np.asarray(value) for value in evaluate(self.references)]
            expected = {y.name: v for y, v in zip(self.results, values, strict=True)}
            weights = {
                i: (draw.rng.integers(4, 13, value.shape) / 8).astype(value.dtype)
                for i, value in enumerate(values)
                if draw.differentiable and gradients_of(self.references[i], draw.feeds)
            }
            losses = [weighted_sum(self.results, weights)] if weights else []
            nodes, functions = self.definition(self.results + losses)
            used = {node.name for node in nodes}
            feeds = {x: value for x, value in draw.feeds.items() if x.op.name in used}
            if weights:
                case.loss = losses[0].op.name
                expected |= evaluate(gradients_of(weighted_sum(self.references, weights), feeds))

        case.nodes, case.functions = as_text("node", nodes), as_text("function", functions)
        rename_functions(case, [function.signature.name for function in functions])
        case.feeds = {x.op.name: value for x, value in feeds.items()}
        for name, value in expected.items():
            value = np.asarray(value)
            tolerance = max(TOLERANCES.get(value.dtype.name, 0), draw.tolerance)
            if name.startswith("grad:"):
                tolerance *= 4
            scale = float(np.abs(value[np.isfinite(value)].astype(np.float64)).max(initial=1))
            case.expected[name] = (value, tolerance, tolerance * scale)
        return case


def rename_functions(case, names):
    """Removes the numbers that TensorFlow counts up across graphs, so that a case is repeatable."""

    def rename(text):
        for number, name in enumerate(names):
            text = text.replace(f'"{name}"', f'"{case.name}_function_{number}"')
        text = re.sub(r'("__(?:inference|forward)_[^"]*?)[\d_]+"', r'\1"', text)
        text = re.sub(r"_\d+(___redundant_placeholder)", r"\1", text)
        return re.sub(r'"(PartitionedCall(?:Unused)?|CustomGradient)-\d+"', r'"\1"', text)

    case.nodes, case.functions = rename(case.nodes), rename(case.functions)
