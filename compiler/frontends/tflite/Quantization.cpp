#include "compiler/frontends/tflite/Quantization.h"

#include "compiler/formulas/Common.h"
#include "compiler/frontends/tflite/Tensors.h"

namespace ingot::tflite {

static bool hasParameters(const FileTensor &tensor) {
  const schema::QuantizationParameters *stored = tensor.stored->quantization();
  std::optional<DType> dtype = dtypeOf(tensor);
  return stored && dtype && isInteger(*dtype) &&
         (stored->details_type() != schema::QuantizationDetails::NONE ||
          sizeOf(stored->scale()) > 0);
}

bool hasZeroScale(const FileTensor &tensor) {
  const schema::QuantizationParameters *stored = tensor.stored->quantization();
  return hasParameters(tensor) && stored->details_type() == schema::QuantizationDetails::NONE &&
         llvm::all_of(*stored->scale(), std::logical_not<>());
}

bool isQuantized(const FileTensor &tensor) {
  return hasParameters(tensor) && !hasZeroScale(tensor);
}

bool isSymmetric(const FileTensor &tensor) {
  return isQuantized(tensor) &&
         llvm::all_of(numbersOf(tensor.stored->quantization()->zero_point()), std::logical_not<>());
}

bool hasChannelScales(const FileTensor &tensor) {
  return isQuantized(tensor) &&
         !llvm::all_equal(numbersOf<double>(tensor.stored->quantization()->scale()));
}

/// Each run of `block_size` elements along the last axis has parameters of its own.
static AffineQuantization blockParametersOf(Tensor x, DType dtype, const FileTensor &tensor,
                                            const schema::BlockwiseQuantization &stored) {
  Builder &builder = x.builder();
  auto read = [&](int64_t index, DType wanted) {
    const std::vector<FileTensor> &all = tensor.subgraph->tensors;
    if (index < 0 || index >= std::ssize(all) || stored.block_size() <= 0)
      return builder.fail("has '" + tensor.name + "', whose blocks have no parameters");
    llvm::Expected<Array> values = readTensor(all[index]);
    if (!values)
      return builder.fail("cannot read '" + all[index].name +
                          "': " + llvm::toString(values.takeError()));
    Dim blocks = ceilDiv(x.dim(-1), stored.block_size());
    if (builder.failed())
      return x;
    Tensor table = reshape(builder.constant(*values), joined({x.shape().drop_back(), blocks}));
    return repeatForBlocks(cast(table, wanted), x, x.rank() - 1, stored.block_size());
  };
  return {read(stored.scales(), DType::F32),
          stored.zero_points() < 0 ? builder.integer(dtype, 0) : read(stored.zero_points(), dtype)};
}

AffineQuantization parametersOf(Tensor x, DType dtype, const FileTensor &tensor) {
  const schema::QuantizationParameters &stored = *tensor.stored->quantization();
  if (const auto *blocks = stored.details_as_BlockwiseQuantization())
    return blockParametersOf(x, dtype, tensor, *blocks);
  Builder &builder = x.builder();
  require(builder, stored.details_type() == schema::QuantizationDetails::NONE,
          "has '" + tensor.name + "', whose kind of quantisation ingot does not support");
  auto spread = [&](const Array &values) {
    if (values.size() == 1)
      return builder.constant(values.reshaped({}));
    // Old converters give a bias the axis of its filter.
    return alongAxis(builder.constant(values), x, x.rank() == 1 ? 0 : stored.quantized_dimension());
  };
  auto scales = numbersOf<double>(stored.scale());
  IntVector zeros = numbersOf(stored.zero_point());
  if (llvm::all_equal(zeros))
    zeros.resize(1);
  return {spread(Array::fromDoubles(DType::F32, std::ssize(scales), scales)),
          spread(Array::fromInts(dtype, std::ssize(zeros), zeros))};
}

Tensor toReal(Tensor x, const FileTensor &tensor) {
  if (!isInteger(x.dtype()) || !isQuantized(tensor))
    return x;
  return dequantizeAffine(x, parametersOf(x, x.dtype(), tensor));
}

Tensor toStored(Tensor x, const FileTensor &tensor) {
  if (!isFloat(x.dtype()) || !hasParameters(tensor))
    return x;
  if (hasZeroScale(tensor))
    return broadcast(parametersOf(x, *dtypeOf(tensor), tensor).zeroPoint, x.shape());
  return quantizeAffine(x, parametersOf(x, *dtypeOf(tensor), tensor), Ties::AwayFromZero,
                        bitsOf(tensor));
}

} // namespace ingot::tflite
