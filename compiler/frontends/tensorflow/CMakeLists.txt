add_subdirectory(formats)
add_subdirectory(ops)
add_subdirectory(import)

ingot_library(IngotTensorFlow USES IngotImport SOURCES
  Outline.cpp
  TensorFlow.cpp
  TfcompileConfig.cpp
  export/Extract.cpp
  export/Freeze.cpp
  export/SavedModelCopy.cpp
  export/SaverCheckpointer.cpp
)
