# The Python package. With PYTHONPATH=build/python it is imported from the build folder.

find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  message(STATUS "There is no Python.h, so the Python package will not be built")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/ingot)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ingot CONFIGURE_DEPENDS
     ingot/*.py ingot/*.pyi ingot/py.typed)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ingot/${source} ${package}/${source} SYMBOLIC)
endforeach()

add_library(ingot-python MODULE native/binding.c native/instance.c native/module.c)
target_include_directories(ingot-python PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(ingot-python SYSTEM PRIVATE ${Python3_INCLUDE_DIRS})
target_compile_definitions(ingot-python PRIVATE Py_LIMITED_API=0x030B0000)
target_compile_options(ingot-python PRIVATE -Wall -Wextra)
target_link_libraries(ingot-python PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ingot-python PROPERTIES C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${package} PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so)
add_dependencies(ingot-python ingot)

# A wheel is an installation with this component added to it; see backend.py.
list(TRANSFORM sources PREPEND ingot/)
install(FILES ${sources} DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS ingot-python LIBRARY DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
