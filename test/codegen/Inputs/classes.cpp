// `scale` is y = 2 x for any number of rows, and `graph` is sum = x w + bias, with a count of runs.

#include "../../runtime/Inputs/expect.h"
#include "graph.h"
#include "scale.h"

#include <cstring>

static void testInstance() {
  static_assert(scale_instance::x_shape[0] == -1 && scale_instance::y_count == 3);
  scale_instance first;
  scale_instance scale = std::move(first);
  EXPECT(scale && !first); // NOLINT(bugprone-use-after-move): the state that a move leaves

  std::vector<float> x = {1, 2, 3, 4, 5, 6}, y(6);
  EXPECT(scale.run(x, y) == INGOT_OK && y[5] == 12);
  EXPECT(scale.run(1, &x[3], y.data()) == INGOT_OK && y[0] == 8 && y[3] == 8);
  EXPECT(scale.run(0, nullptr, nullptr) == INGOT_OK);
  EXPECT(scale.run(-1, x.data(), y.data()) == INGOT_INVALID_ARGUMENT);
  y.pop_back();
  EXPECT(scale.run(x, y) == INGOT_INVALID_ARGUMENT && std::strstr(scale.last_error(), "'y'"));

  ingot_options unset = {};
  scale_instance failed(&unset);
  EXPECT(!failed && std::strstr(failed.last_error(), "options.size"));
}

static void testTfcompileClass() {
  using foo::bar::Graph;
  Graph graph;
  graph.arg0(0, 0) = 1;
  graph.arg_x(0, 1) = 2;
  graph.var_bias() = 100;
  graph.var_runs() = 5;
  EXPECT(graph.Run() && graph.error_msg().empty());
  EXPECT(graph.result0(0, 0) == 107 && graph.result_sum(0, 1) == 110 && graph.var_runs() == 6);
  EXPECT(graph.result0_data() == graph.result_data(0) && graph.arg0_data() == graph.arg_data(0));
  EXPECT(graph.LookupArgIndex("x") == 0 && graph.LookupVariableIndex("runs") == 2);
  EXPECT(graph.LookupResultIndex("sum") == 0 && graph.LookupResultIndex("x") == -1);

  Graph borrower(Graph::AllocMode::RESULTS_PROFILES_AND_TEMPS_ONLY);
  EXPECT(!borrower.Run() && !borrower.error_msg().empty());
  float x[] = {0, 1}, bias = 0;
  int32_t runs = 0;
  borrower.set_arg0_data(x);
  borrower.set_var_bias_data(&bias);
  borrower.set_var_runs_data(&runs);
  EXPECT(borrower.Run() && borrower.result_sum_data()[1] == 4 && runs == 1);
}

int main() {
  testInstance();
  testTfcompileClass();
}
