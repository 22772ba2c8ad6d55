"""Builds the standard workloads with TensorFlow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf

from bench import networks
from bench.draws import Draw, draw_all, labels, normal, tokens
from bench.graphs import Tensor, name_outputs, placeholders, pruned, save_pure, v1, write_graph
from bench.networks import Layers
from bench.workload import GRAPH, Array, Workload, fetch_flags

LEARNING_RATE = 0.01

Network = Callable[..., Tensor]
# Changes each weight after it is drawn.
Adjust = Callable[[Array], Array]


def cross_entropy(scores: Tensor, target: Tensor) -> Tensor:
    return -tf.reduce_mean(tf.reduce_sum(target * tf.nn.log_softmax(scores), 1))


def squared_error(prediction: Tensor, target: Tensor) -> Tensor:
    return tf.square(prediction - target)


@dataclass
class Inference:
    """A frozen network. With `gradient`, ingot derives what the rivals get from tf.gradients."""

    network: Network
    inputs: Sequence[Draw]
    gradient: bool = False

    def build(self, folder: Path, adjust: Adjust = np.asarray) -> None:
        values = draw_all(self.inputs)
        with tf.Graph().as_default(), v1.Session() as session:
            feeds = placeholders(values)
            y = self.network(Layers(lambda weight: tf.constant(adjust(weight))), *feeds)
            outputs = name_outputs([y, *(tf.gradients(y, feeds) if self.gradient else [])])
            expected = session.run(outputs, dict(zip(feeds, values, strict=True)))
        write_graph(folder / GRAPH, pruned(outputs[:1]))

        names, result = [feed.op.name for feed in feeds], outputs[0].op.name
        workload = Workload(folder, GRAPH, names, [result], fetch_flags([result]))
        if self.gradient:
            workload.flags += ["--grad", result, *(w for name in names for w in ("--wrt", name))]
            workload.results += [f"grad:{name}" for name in names]
        workload.cost = save_pure(folder, outputs)
        workload.save(values, expected)


@dataclass
class Training:
    """One optimiser step. Its results are the new weights, then the new momenta if any."""

    network: Network
    loss: Callable[[Tensor, Tensor], Tensor]
    inputs: Sequence[Draw]
    momentum: float = 0

    def build(self, folder: Path, adjust: Adjust = np.asarray) -> None:
        values = draw_all(self.inputs)
        with tf.Graph().as_default(), v1.Session() as session:
            feeds = placeholders(values)
            step, outputs = self.add_stateful_step(adjust, *feeds)
            init = v1.global_variables_initializer()
            session.run(init)
            state = [np.asarray(value) for value in session.run(outputs)]
            session.run(step, dict(zip(feeds, values, strict=True)))
            expected = session.run(outputs)
        write_graph(folder / GRAPH, pruned([init, step, *outputs]))

        with tf.Graph().as_default():
            x, target, *before = placeholders([*values, *state])
            cost = save_pure(folder, self.add_pure_step(x, target, before))
        results = [output.op.name for output in outputs]
        Workload(
            folder,
            GRAPH,
            feeds=[feed.op.name for feed in feeds],
            results=results,
            flags=["--init", init.name, "--step", step.name, *fetch_flags(results)],
            state_count=len(state),
            cost=cost,
        ).save([*values, *state], expected)

    def add_stateful_step(
        self, adjust: Adjust, x: Tensor, target: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """The step as TensorFlow 1 writes it, with variables and Apply ops."""
        loss = self.loss(
            self.network(Layers(lambda weight: tf.Variable(adjust(weight))), x), target
        )
        if self.momentum:
            optimizer = v1.train.MomentumOptimizer(LEARNING_RATE, self.momentum)
        else:
            optimizer = v1.train.GradientDescentOptimizer(LEARNING_RATE)
        step = optimizer.minimize(loss, name="step")
        return step, name_outputs(v1.global_variables())

    def add_pure_step(self, x: Tensor, target: Tensor, state: list[Tensor]) -> list[Tensor]:
        """The step as a function of the state, for the runtimes that have no variables."""
        count = len(state) // 2 if self.momentum else len(state)
        weights, momenta = state[:count], state[count:]
        unused = iter(weights)
        loss = self.loss(self.network(Layers(lambda _: next(unused)), x), target)
        changes = tf.gradients(loss, weights)
        if self.momentum:
            changes = momenta = [
                self.momentum * old + change for old, change in zip(momenta, changes, strict=True)
            ]
        weights = [w - LEARNING_RATE * change for w, change in zip(weights, changes, strict=True)]
        return name_outputs([*weights, *momenta])


RECIPES: dict[str, Inference | Training] = {
    "mlp_tiny": Inference(networks.mlp_tiny, [normal(1, 16)]),
    "mlp_mnist": Inference(networks.mlp_mnist, [normal(64, 784)]),
    "lenet": Inference(networks.lenet, [normal(1, 28, 28, 1)]),
    "ds_cnn": Inference(networks.ds_cnn, [normal(1, 49, 10, 1)]),
    "mobilenet_v2": Inference(networks.mobilenet_v2, [normal(1, 224, 224, 3)]),
    "resnet50": Inference(networks.resnet50, [normal(1, 224, 224, 3)]),
    "bert_mini": Inference(networks.bert_mini, [tokens(1, 128)]),
    "lstm": Inference(networks.lstm, [normal(1, 64, 32)]),
    "matmul_1024": Inference(networks.matmul, [normal(1024, 1024), normal(1024, 1024)]),
    "elementwise_softmax": Inference(networks.elementwise_softmax, [normal(1024, 1024)]),
    "grad_mlp": Inference(networks.potential, [normal(32, 64)], gradient=True),
    "train_linreg": Training(networks.line, squared_error, [normal(), normal()]),
    "train_mlp": Training(networks.mlp_mnist, cross_entropy, [normal(64, 784), labels(64)], 0.9),
    "train_cnn": Training(networks.lenet, cross_entropy, [normal(32, 28, 28, 1), labels(32)], 0.9),
}


def build(folder: Path) -> None:
    RECIPES[folder.name].build(folder)
