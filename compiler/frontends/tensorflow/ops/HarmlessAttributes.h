// The attributes that cannot change what a node computes, so that no entry has to read them. Any
// other that goes unread is an error, since ignoring it could give wrong numbers.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_HARMLESSATTRIBUTES_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_HARMLESSATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace ingot {

class Builder;

namespace proto {
class NodeDef;
} // namespace proto

/// Both lists have spaces between their words. Without `ops`, the names are harmless on every op.
struct HarmlessAttributes {
  llvm::StringRef names, ops = "";
};

constexpr HarmlessAttributes kHarmlessAttributes[] = {
    // The types of inputs, which the operands themselves show.
    {"Index SrcT T TArgs TI TInput T_threshold Ta Taxis Tb Tblock_shape Tcrops Tdim Tidx Tindex "
     "Tindices Tk Tlabels Tlen Tmultiples Tnumsegments Tpaddings Tparams Tperm Tseed Tsegmentids "
     "Tshape Tshift Tsplits Tvalues U"},
    {"K LhsT RhsT V", "XlaConvV2 XlaDotV2 XlaKeyValueSort"},
    // Names that choose a result's type elsewhere. Here the operands leave no choice.
    {"dtype", "AssignAddVariableOp AssignSubVariableOp AssignVariableOp Const HostConst "
              "ImageProjectiveTransformV2 ImageProjectiveTransformV3 ResourceGather "
              "ResourceGatherNd ResourceScatterAdd ResourceScatterDiv ResourceScatterMax "
              "ResourceScatterMin ResourceScatterMul ResourceScatterSub ResourceScatterUpdate "
              "StatelessRandomUniformInt StatelessRandomUniformIntV2"},
    {"Tout", "Angle Complex ComplexAbs Imag RandomUniformInt Real"},
    {"Tcomplex Treal",
     "FFT FFT2D FFT3D IFFT IFFT2D IFFT3D IRFFT IRFFT2D IRFFT3D RFFT RFFT2D RFFT3D"},
    {"index_type", "Fill"},
    {"shape_type", "ConcatOffset"},
    {"Treal", "SparseAdd"},
    // Counts and shapes, which the operands show too.
    {"N OUTPUT_RAGGED_RANK PARAMS_RAGGED_RANK RAGGED_RANK num_args num_host_args "
     "num_row_partition_tensors num_side_inputs"},
    {"num_split", "SplitV"},
    {"shape", "AccumulateNV2"},
    // Hints for choosing a kernel.
    {"a_is_sparse b_is_sparse grad_a grad_b grad_x grad_y sparse_gradient use_cudnn_on_gpu"},
    // The updates of one instance never run at the same time.
    {"use_locking"},
    // A variable always keeps its shape, and an index is always checked for its range. The order of
    // SparseToDense's indices does not matter.
    {"validate_indices validate_shape"},
    // They allow any order or any elements, so also sorted ones and zeros.
    {"sorted", "TopK TopKV2"},
    {"init", "Empty"},
    // What messages say, and where they go.
    {"debug_urls device_name gated_grpc tensor_name", "DebugIdentity"},
    {"end output_stream", "PrintV2"},
    {"summarize", "Assert"},
};

/// The ops that give a graph its structure have no entry to record what it reads. These are their
/// attributes: the importer reads each, or it is a type, a shape or a hint that the operands imply.
constexpr llvm::StringLiteral kStructuralAttributes =
    // Placeholders, variables and optionals.
    "Toutput_types allowed_devices container debug_name dtype dtypes output_types shape "
    "shared_name "
    // Control flow and calls.
    "Tcond Tin Tout body branches cond config config_proto else_branch executor_type f frame_name "
    "is_constant output_shapes parallel_iterations then_branch "
    // Lists.
    "clear_after_read dynamic_size element_dtype element_shape element_shape_except0 "
    "identical_element_shapes num_elements resize_if_index_out_of_bounds shape_type "
    "tensor_array_name "
    // Lookup tables. Those that are filled from a file have a refusal of their own.
    "Tkey Tkeys Tval Tvalues delimiter key_dtype key_index offset use_node_name_sharing "
    "value_dtype value_index vocab_size "
    // StringFormat.
    "placeholder summarize template";

/// Reports an attribute of such an op that is in neither list.
void rejectUnknownAttrs(const proto::NodeDef &node, Builder &builder);

} // namespace ingot

#endif
