# find_package(Ingot) gives the program Ingot::ingot, and ingot_add_model. See docs/embedding.md.

if(NOT TARGET Ingot::ingot)
  include(${CMAKE_CURRENT_LIST_DIR}/IngotTargets.cmake)
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.25)

include(${CMAKE_CURRENT_LIST_DIR}/IngotPlatform.cmake)

# The files that ingot reads for a path: a model's file or folder, or a checkpoint's prefix.
function(_ingot_files_of result path)
  if(IS_DIRECTORY "${path}")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${path}/*")
  elseif(path MATCHES "\\.json$")
    get_filename_component(folder "${path}" DIRECTORY)
    file(GLOB files CONFIGURE_DEPENDS "${path}" "${folder}/*.bin" "${folder}/*shard*of*")
  else()
    string(REGEX REPLACE "\\.(meta|index)$" "" prefix "${path}")
    # An ONNX model's external data is NAME.onnx.data or NAME.onnx_data.
    file(GLOB files CONFIGURE_DEPENDS "${prefix}.index" "${prefix}[._]data*" "${prefix}.npz")
    # A file that is not there yet may be another rule's output.
    if(EXISTS "${path}" OR NOT files)
      list(APPEND files "${path}")
    endif()
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# The helpers below read and set the ARG_ variables of ingot_add_model.

function(_ingot_choose_platform)
  if(NOT ARG_CPU)
    _ingot_processor(ARG_CPU)
  endif()
  if(NOT DEFINED ARG_TRIPLE)
    _ingot_triple(ARG_TRIPLE "${ARG_CPU}")
  endif()
  # Where only the processor differs, the default would be this machine's.
  if(NOT ARG_CPU AND ARG_TRIPLE MATCHES "^x86_64-linux")
    set(ARG_CPU x86-64)
  elseif(NOT ARG_CPU AND ARG_TRIPLE MATCHES "^(aarch64|arm64)-linux")
    set(ARG_CPU generic)
  endif()
  set(ARG_CPU "${ARG_CPU}" PARENT_SCOPE)
  set(ARG_TRIPLE "${ARG_TRIPLE}" PARENT_SCOPE)
endfunction()

# Makes the paths among a keyword's values absolute, and has the model depend on their files.
function(_ingot_locate key)
  set(values)
  foreach(value IN LISTS ARG_${key})
    set(feed)
    if(value MATCHES "^([^=]+=)(.+\\.npy)$")
      set(feed "${CMAKE_MATCH_1}")
      set(value "${CMAKE_MATCH_2}")
    elseif(key MATCHES "^CONSTANT$")  # A number.
      list(APPEND values "${value}")
      continue()
    endif()
    get_filename_component(path "${value}" ABSOLUTE)
    _ingot_files_of(files "${path}")
    list(APPEND values "${feed}${path}")
    list(APPEND ARG_DEPENDS ${files})
  endforeach()
  set(ARG_${key} "${values}" PARENT_SCOPE)
  set(ARG_DEPENDS "${ARG_DEPENDS}" PARENT_SCOPE)
endfunction()

# Each keyword as the flag of its name.
function(_ingot_flags result switches valued)
  set(flags)
  foreach(key IN LISTS switches valued)
    string(TOLOWER --${key} flag)
    string(REPLACE _ - flag ${flag})
    if(key IN_LIST valued)
      foreach(value IN LISTS ARG_${key})
        list(APPEND flags "${flag}=${value}")
      endforeach()
    elseif(ARG_${key})
      list(APPEND flags ${flag})
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(ingot_add_model target)
  # A word that could well be a tensor's name, such as LOSS or INPUT, must not become a keyword.
  set(switches EXACT EXTERNAL_WEIGHTS IGNORE_CUSTOM_GRADIENTS NO_FUSION CHECK_NUMERICS)
  set(single TRIPLE CHECKPOINT CONFIG MAX_SIZE MAX_ITERATIONS GRAD JACOBIAN HESSIAN ROW_JACOBIAN
             ROW_HESSIAN CPP_CLASS QUANTIZE SCHEDULES)
  set(repeated CPU SIGNATURE FEED SIZE STATE CONSTANT FETCH WRT INIT STEP CALIBRATE KEEP_FLOAT
               C_NAME)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "SHARED;OPENCL;${switches}" "MODEL;NAME;${single}"
                        "${repeated};OPTIONS;DEPENDS")
  if(NOT DEFINED ARG_MODEL)
    message(FATAL_ERROR "ingot_add_model(${target}) needs MODEL")
  elseif(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ingot_add_model(${target}) does not take '${ARG_UNPARSED_ARGUMENTS}'; "
                        "put a flag that has no keyword after OPTIONS")
  endif()
  if(NOT DEFINED ARG_NAME)
    string(MAKE_C_IDENTIFIER ${target} ARG_NAME)
  endif()
  _ingot_choose_platform()
  foreach(key MODEL CHECKPOINT CONFIG CONSTANT CALIBRATE)
    _ingot_locate(${key})
  endforeach()
  _ingot_flags(flags "${switches}" "${single};${repeated}")

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.ingot)
  _ingot_library(file needed "${ARG_TRIPLE}" ${ARG_NAME} ${ARG_SHARED})
  set(library ${folder}/${file})
  set(weights)
  if(ARG_EXTERNAL_WEIGHTS)
    set(weights ${folder}/${ARG_NAME}.weights)
  endif()
  if(ARG_SHARED)
    list(APPEND flags --emit shared)
  endif()
  set(libraries ${library} ${needed})
  if(ARG_OPENCL)
    find_package(OpenCL REQUIRED)
    list(APPEND flags --target opencl)
    list(APPEND libraries OpenCL::OpenCL)
  endif()
  add_custom_command(OUTPUT ${library} ${folder}/${ARG_NAME}.h ${weights}
    COMMAND Ingot::ingot compile ${ARG_MODEL} --name ${ARG_NAME} -o ${folder} ${flags} ${ARG_OPTIONS}
    DEPENDS $<TARGET_FILE:Ingot::ingot> ${ARG_DEPENDS}
    COMMENT "Compiling the model ${target}" VERBATIM)
  add_custom_target(${target}_files ALL DEPENDS ${library})

  if(ARG_SHARED)
    # As a target of this kind it can be installed, with install(IMPORTED_RUNTIME_ARTIFACTS).
    add_library(${target} SHARED IMPORTED GLOBAL)
    if(ARG_TRIPLE MATCHES "windows|mingw")
      set(files IMPORTED_LOCATION ${folder}/${ARG_NAME}.dll IMPORTED_IMPLIB ${library})
    else()
      set(files IMPORTED_LOCATION ${library} IMPORTED_SONAME ${file})
    endif()
    set_target_properties(${target} PROPERTIES ${files})
    list(REMOVE_ITEM libraries ${library})
    file(MAKE_DIRECTORY ${folder})
  else()
    add_library(${target} INTERFACE)
  endif()
  add_dependencies(${target} ${target}_files)
  target_include_directories(${target} INTERFACE ${folder})
  target_link_libraries(${target} INTERFACE ${libraries})
endfunction()

cmake_policy(POP)
