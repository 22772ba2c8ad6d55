ingot_program(ingot-opt SOURCES ingot-opt.cpp USES IngotKernels IngotPasses)
add_subdirectory(ingot EXCLUDE_FROM_ALL)
