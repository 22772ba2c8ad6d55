// Fits a sine with data-parallel training. Each process takes the gradient on its share of a batch,
// an all-reduce averages those, and each makes the same update to its own copy of the weights.
//
// For N processes, compile curve.pbtxt with --loss mse --split-step and 32/N rows in the feed x.

#include "curve.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { kBatch = 32, kWeights = 24, kSteps = 2000, kStepsPerLine = 500 };
static const float kLearningRate = 0.02F;

static void require(curve_model *model, ingot_status status) {
  if (status != INGOT_OK) {
    fprintf(stderr, "error: %s\n", curve_last_error(model));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

// The rows that the model was compiled for: the first size of its step's first argument.
static int compiledRows(void) { return (int)curve_interface()->functions[0].arguments[0].shape[0]; }

// Examples by number, spread evenly over [-3, 3) by the golden ratio.
static void makeExamples(int first, int count, float *x, float *y) {
  for (int i = 0; i < count; ++i) {
    x[i] = (float)(6 * fmod((first + i) * 0.6180339887, 1) - 3);
    y[i] = sinf(x[i]);
  }
}

static void average(float *values, int count, int processes) {
  MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  for (int i = 0; i < count; ++i)
    values[i] /= (float)processes;
}

int main(int argc, char **argv) {
  int rank, processes, rows = compiledRows();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  if (rows * processes != kBatch) {
    fprintf(stderr, "error: %d processes of %d rows are not a batch of %d\n", processes, rows,
            kBatch);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

  curve_model *model;
  require(NULL, curve_create(NULL, &model));
  for (int step = 0; step <= kSteps; ++step) {
    float x[kBatch], y[kBatch], loss, gradients[kWeights];
    makeExamples((step * kBatch) + (rank * rows), rows, x, y);
    require(model, curve_gradients(model, x, y, &loss, gradients));
    average(gradients, kWeights, processes);
    require(model, curve_update(model, gradients, &kLearningRate));

    if (step % kStepsPerLine == 0) {
      average(&loss, 1, processes);
      if (rank == 0)
        printf("step %4d: loss %.6e\n", step, loss);
    }
  }
  curve_destroy(model);
  MPI_Finalize();
  return 0;
}
