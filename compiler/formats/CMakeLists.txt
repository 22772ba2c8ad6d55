find_package(Protobuf REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LibZip REQUIRED IMPORTED_TARGET libzip)
find_library(INGOT_LEVELDB leveldb REQUIRED)

# Generated code stays apart, so that it gets neither our warnings nor the precompiled header.
add_library(IngotSchema STATIC)
set_target_properties(IngotSchema PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(IngotSchema SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_link_libraries(IngotSchema PUBLIC protobuf::libprotobuf)
foreach(schema graph saved_model)
  add_custom_command(OUTPUT ${schema}.pb.h ${schema}.pb.cc
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}.proto
    DEPENDS ${schema}.proto VERBATIM)
  target_sources(IngotSchema PRIVATE ${schema}.pb.h ${schema}.pb.cc)
endforeach()

ingot_library(IngotFormats SOURCES
  FileError.cpp
  OutputFile.cpp
  USES IngotDialect IngotSchema
)
target_link_libraries(IngotFormats PRIVATE PkgConfig::LibZip ${INGOT_LEVELDB})
