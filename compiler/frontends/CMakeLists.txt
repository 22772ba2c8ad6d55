# The interface, and what is written once on it. Each frontend uses this.
ingot_library(IngotModel USES IngotFiles SOURCES
  FeedResolver.cpp
  FeedType.cpp
  Graph.cpp
  Model.cpp
  NameLookup.cpp
  NeededGraph.cpp
  ResolvedSelection.cpp
  Selection.cpp
  Weights.cpp
  Wording.cpp
)

find_package(Protobuf REQUIRED)

# ingot_schema(NAME protos...): a library of the code that is generated from .proto files. It stays
# apart, so that it gets neither our warnings nor the precompiled header.
function(ingot_schema name)
  add_library(${name} STATIC)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
  target_link_libraries(${name} PUBLIC IngotSanitizers protobuf::libprotobuf)
  foreach(schema ${ARGN})
    add_custom_command(OUTPUT ${schema}.pb.h ${schema}.pb.cc
      COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
              ${CMAKE_CURRENT_SOURCE_DIR}/${schema}.proto
      DEPENDS ${schema}.proto VERBATIM)
    target_sources(${name} PRIVATE ${schema}.pb.h ${schema}.pb.cc)
  endforeach()
endfunction()

add_subdirectory(import)
add_subdirectory(onnx)
add_subdirectory(tensorflow)
add_subdirectory(tflite)

ingot_library(IngotFrontends USES IngotOnnx IngotTensorFlow IngotTflite SOURCES Frontends.cpp)
