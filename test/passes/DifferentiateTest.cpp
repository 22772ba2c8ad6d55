// Compares gradients with finite differences in float64, and higher derivatives with closed forms.

#include "test/support/TestGraph.h"

#include <cmath>
#include <random>

using llvm::ArrayRef;

namespace ingot {
namespace {

using Formula = llvm::function_ref<Tensor(Tensor, Tensor)>;

/// Numbers between 0.2 and 0.8 in magnitude, where every function is smooth.
Array numbers(Ints shape, uint64_t seed, bool positive = false) {
  std::mt19937_64 random(seed);
  Array array(DType::F64, shape);
  for (double &element : array.elements<double>())
    element =
        std::uniform_real_distribution(0.2, 0.8)(random) * (positive || random() % 2 ? 1 : -1);
  return array;
}

/// A scalar that gives each element of `y` a weight of its own.
Tensor weighed(Tensor y) {
  return reduceAll(Binary::Add, y * y.builder().constant(numbers(valuesOf(y.shape()), 3)));
}

void expectFiniteDifferences(ArrayRef<Array> point, Formula formula) {
  constexpr double kStep = 1e-6, kTolerance = 1e-6;
  TestGraph graph(point, [&](Builder &, const Tensors &x) {
    Tensor loss = weighed(formula(x[0], x[1]));
    Tensors results = gradient(loss, x);
    results.push_back(loss);
    return results;
  });
  llvm::SmallVector<Array> results = graph.run(point);
  for (auto [input, gradient] : llvm::zip(point, results)) {
    for (auto [element, slope] : llvm::zip(input.elements<double>(), elementsOf(gradient))) {
      auto lossAt = [&, &element = element](double offset) {
        double original = std::exchange(element, element + offset);
        double loss = graph.run(point).back().doubleAt(0);
        element = original;
        return loss;
      };
      EXPECT_NEAR(slope, (lossAt(kStep) - lossAt(-kStep)) / (2 * kStep),
                  kTolerance * (1 + std::fabs(slope)));
    }
  }
}

/// Checks the gradients of `formula`, and the gradients of those.
void check(Ints first, Ints second, Formula formula, bool positive = false) {
  std::array point = {numbers(first, 1, positive), numbers(second, 2)};
  expectFiniteDifferences(point, formula);
  expectFiniteDifferences(point, [&](Tensor x, Tensor y) {
    Tensors slopes = gradient(weighed(sin(formula(x, y))), {x, y});
    return weighed(slopes[0]) + weighed(slopes[1]);
  });
}

Tensor indices(Tensor like, Ints values) { return like.builder().integers(DType::I32, values); }
Tensor integer(Tensor like, int64_t value) { return like.builder().integer(DType::I32, value); }

/// Runs `body` with a counter from zero to `trips`.
Tensors repeat(Tensor trips, Tensors state, llvm::function_ref<Tensors(Tensor, Tensors)> body) {
  state.push_back(trips.scalar(0));
  return trips.builder().loop(
      state, [&](ArrayRef<Tensor> now) { return now.back() < trips; },
      [&](ArrayRef<Tensor> now) {
        Tensors next = body(now.back(), Tensors(now.drop_back()));
        next.push_back(now.back() + 1);
        return next;
      });
}

TEST(Rules, Unary) {
  for (uint32_t index = 0; std::optional<Unary> function = symbolizeUnary(index); ++index) {
    SCOPED_TRACE(stringifyEnum(*function).str());
    bool positive =
        llvm::is_contained({Unary::Sqrt, Unary::Rsqrt, Unary::Log, Unary::Acosh}, function);
    if (function != Unary::Not)
      check(
          {5}, {},
          [&](Tensor x, Tensor) { return unary(*function, function == Unary::Acosh ? x + 1 : x); },
          positive);
  }
}

TEST(Rules, Binary) {
  for (Binary function : {Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Rem,
                          Binary::Pow, Binary::Max, Binary::Min, Binary::Atan2}) {
    SCOPED_TRACE(stringifyEnum(function).str());
    check(
        {3, 1}, {4}, [&](Tensor x, Tensor y) { return binary(function, x, y); },
        function == Binary::Pow);
  }
}

TEST(Rules, Composites) {
  for (Activation function : {Activation::Relu, Activation::Relu6, Activation::Elu,
                              Activation::Selu, Activation::Softplus})
    check({9}, {}, [&](Tensor x, Tensor) { return activation(function, 10 * x); });
  check({6}, {6}, [](Tensor x, Tensor y) { return leakyRelu(x, 0.2) + leakyRelu(y, -0.5); });
  check({2, 3}, {2, 3}, [](Tensor x, Tensor y) { return softmax(x) + logSoftmax(y); });
  check({}, {3}, [](Tensor x, Tensor y) { return fill(x, {3}) * onesLike(y) + zerosLike(y); });
  check({6}, {6}, [](Tensor x, Tensor y) { return select(x > y, identity(x), y * y); });
}

TEST(Rules, MarkersAndCasts) {
  Array three = Array::fromDoubles(DType::F64, {}, 3);
  TestGraph graph(three, [](Builder &, const Tensors &arguments) {
    Tensor x = arguments.front();
    return Tensors{gradient(x * stopGradient(x), x)[0], gradient(surrogate(floor(x), x * x), x)[0],
                   gradient(cast(x, DType::F32) * 2, x)[0],
                   gradient(cast(cast(x, DType::I32), DType::F64), x)[0]};
  });
  auto slopes = llvm::map_to_vector(graph.run(three), [](const Array &a) { return a.doubleAt(0); });
  EXPECT_EQ(slopes, (llvm::SmallVector<double>{3, 6, 2, 0}));
}

TEST(Rules, Movement) {
  check({2, 3, 2}, {}, [](Tensor x, Tensor) { return reshape(transpose(x, {1, 2, 0}), {3, 4}); });
  check({5, 4}, {}, [](Tensor x, Tensor) { return slice(x, {4, 1}, {2, 2}, {-3, 2}); });
  check({9, 2}, {}, [](Tensor x, Tensor) {
    return sliceAxis(x, 0, 5, 2) * sliceAxis(x, 0, 1, 2) * sliceAxis(x, 0, 2, 2) *
           slice(x, {0, 1}, {2, 1});
  });
  check({2, 3}, {}, [](Tensor x, Tensor y) { return pad(x, y, {1, 0}, {0, 2}, {1, 2}); });
  check({2, 3}, {2, 1}, [](Tensor x, Tensor y) { return concat({x, y, x}, 1); });
  check({5}, {2}, [](Tensor x, Tensor y) {
    return updateSlice(x, y * dynamicSlice(x, integer(x, 9), {2}), integer(x, 1)) *
           dynamicSlice(x, integer(x, 0), {1});
  });
  check({2, 3}, {}, [](Tensor x, Tensor) { return gather(x, indices(x, {2, -1, 2, 7}), 1); });
}

TEST(Rules, Scatter) {
  for (std::optional<Binary> combiner : std::initializer_list<std::optional<Binary>>{
           std::nullopt, Binary::Add, Binary::Sub, Binary::Mul, Binary::Max, Binary::Min})
    check({3, 2}, {4, 2},
          [&](Tensor x, Tensor y) { return scatter(x, indices(x, {2, 0, 2, 7}), y, 0, combiner); });
}

TEST(Rules, Combinations) {
  for (Binary combiner : {Binary::Add, Binary::Mul, Binary::Max, Binary::Min})
    check({2, 2, 3}, {}, [&](Tensor x, Tensor) { return reduce(combiner, x, {0, 2}); });
  for (Binary combiner : {Binary::Add, Binary::Mul})
    check({2, 4}, {}, [&](Tensor x, Tensor) { return scan(combiner, x, 1); });
  check({2, 2, 3}, {2, 3, 2}, [](Tensor x, Tensor y) { return matmul(x, y); });
}

TEST(Rules, ProductsWithZeros) {
  Array rows = Array::fromDoubles(DType::F64, {3, 3}, {2, 3, 4, 2, 0, 4, 0, 3, 0});
  std::array point = {rows, numbers({3}, 1)};
  expectFiniteDifferences(point, [](Tensor x, Tensor) { return reduce(Binary::Mul, x, 1); });
  expectFiniteDifferences(point, [](Tensor x, Tensor) { return scan(Binary::Mul, x, 1); });
  expectFiniteDifferences(point, [](Tensor x, Tensor y) {
    return scatter(y, indices(x, {0, 0, 0, 1, 1, 1, 2, 2, 2}), reshape(x, {9}), 0, Binary::Mul);
  });
}

TEST(Rules, Windows) {
  Window strided = {{2, 3}, {2, 1}, {1, 1}, {1, 0}, {0, 2}}, dilated = {{2}, {1}, {2}, {1}, {3}};
  check({1, 4, 3, 2}, {2, 3, 2, 3}, [&](Tensor x, Tensor y) { return conv(x, y, strided); });
  check({1, 4, 4}, {2, 2, 2}, [&](Tensor x, Tensor y) { return conv(x, y, dilated); });
  check({2, 4, 2}, {2, 1, 2}, [&](Tensor x, Tensor y) { return conv(x, y, dilated); });
  check({1, 3, 12}, {2, 12, 1}, [&](Tensor x, Tensor y) { return conv(x, y, dilated); });
  check({1, 4, 2}, {},
        [&](Tensor x, Tensor) { return overlapAdd(windows(x, dilated), dilated, x.shape()); });
  for (Binary combiner : {Binary::Add, Binary::Max})
    check({1, 4, 3, 2}, {}, [&](Tensor x, Tensor) { return pool(combiner, x, strided); });
}

TEST(Control, BranchesInNestedLoops) {
  check({3}, {3}, [](Tensor x, Tensor y) {
    return repeat(integer(x, 3), {x, y}, [&](Tensor outer, Tensors state) {
      Tensor inner = repeat(outer, {state[0]}, [&](Tensor step, Tensors last) {
        return x.builder().conditional(
            equal(step, 0), [&] { return Tensors{tanh(last[0] * y)}; },
            [&] { return Tensors{last[0] * state[1] + x}; });
      })[0];
      return Tensors{state[1], inner};
    })[1];
  });
}

/// A recurrence that reads one list and writes another.
Tensor recur(Tensor inputs, Tensor weights) {
  Tensor zero = integer(inputs, 0), state = inputs.builder().full(DType::F64, {1, 2}, 0);
  return repeat(integer(inputs, inputs.fixedDim(0)), {inputs, inputs.filled(0), state},
                [&](Tensor step, Tensors lists) {
                  Tensor before = dynamicSlice(lists[1], {step - 2, zero}, {1, 2});
                  Tensor input = dynamicSlice(lists[0], {step, zero}, {1, 2});
                  Tensor next = tanh(matmul(lists[2] * before + input, weights));
                  return Tensors{lists[0], updateSlice(lists[1], next, {step, zero}), next};
                })[1];
}

TEST(Control, Lists) { check({4, 2}, {2, 2}, recur); }

TEST(Control, ListsAreOnlyUpdatedInPlace) {
  constexpr int64_t kSteps = 1000;
  TestGraph graph({Array(DType::F64, {kSteps, 2}), Array(DType::F64, {2, 2})},
                  [](Builder &, const Tensors &x) { return gradient(recur(x[0], x[1]), x); });
  EXPECT_EQ(0, graph.count([](mlir::Operation *op) {
    if (!mlir::isa<TensorOp>(op))
      return false;
    bool mayHoldList = mlir::isa<UpdateSliceOp>(op) || !op->getParentOfType<mlir::scf::WhileOp>();
    return sizeOf(op->getResult(0)).value() > (mayHoldList ? 2 * kSteps : 4);
  }));
}

TEST(Control, AnUnboundedLoopIsChecked) {
  auto at = [](double x) { return Array::fromDoubles(DType::F64, {}, x); };
  TestGraph graph(at(0), [](Builder &builder, const Tensors &x) {
    Tensors grown = builder.loop(
        x, [](ArrayRef<Tensor> now) { return now[0] < 10; },
        [](ArrayRef<Tensor> now) { return Tensors{now[0] * now[0]}; });
    return gradient(grown[0], x);
  });
  EXPECT_EQ(graph.run(at(2))[0].doubleAt(0), 32);
  EXPECT_EQ(graph.run(at(11))[0].doubleAt(0), 1);
  std::string message = toString(graph.tryRun(at(1 + 1e-9)).takeError());
  EXPECT_NE(message.find("more than the 16 iterations"), std::string::npos) << message;
}

TEST(HigherOrder, ClosedForms) {
  Array point = Array::fromDoubles(DType::F64, {2}, {2, 3});
  TestGraph graph(point, [](Builder &, const Tensors &arguments) {
    Tensor x = arguments[0], a = sliceAxis(x, 0, 0, 1), b = sliceAxis(x, 0, 1, 1);
    Tensor cube =
        repeat(integer(x, 2), {a}, [&](Tensor, Tensors y) { return Tensors{y[0] * a}; })[0];
    Tensor hessian = jacobian(gradient(cube * b * b, x)[0], x);
    return Tensors{jacobian(concat({a * b, cube, b}, 0), x), hessian, jacobian(hessian, x)};
  });
  llvm::SmallVector<Array> results = graph.run(point);
  EXPECT_EQ(elementsOf(results[0]), (std::vector<double>{3, 2, 12, 0, 0, 1}));
  EXPECT_EQ(elementsOf(results[1]), (std::vector<double>{108, 72, 72, 16}));
  EXPECT_EQ(elementsOf(results[2]), (std::vector<double>{54, 72, 72, 24, 72, 24, 24, 0}));
}

TEST(Scaling, AJacobiansCodeDoesNotGrow) {
  auto opsFor = [](int64_t size) {
    return TestGraph(
               Array(DType::F64, size),
               [](Builder &, const Tensors &x) { return Tensors{jacobian(softmax(x[0]), x[0])}; })
        .countOps();
  };
  EXPECT_EQ(opsFor(3), opsFor(3000));
}

TEST(Scaling, ChainsAndLaddersGrowLinearly) {
  auto chain = [](Tensor x) { return sin(x); };
  auto diamond = [](Tensor x) { return sin(x) * cos(x); };
  for (auto link : {+chain, +diamond}) {
    auto opsFor = [&](int64_t links) {
      return TestGraph(Array(DType::F64, {}),
                       [&](Builder &, const Tensors &x) {
                         Tensor y = x[0];
                         for (int64_t index = 0; index < links; ++index)
                           y = link(y);
                         return gradient(y, x);
                       })
          .countOps();
    };
    int64_t few = opsFor(10), more = opsFor(20);
    EXPECT_EQ(opsFor(10010), few + 1000 * (more - few));
  }
}

} // namespace
} // namespace ingot
