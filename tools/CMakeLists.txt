ingot_program(ingot-opt SOURCES ingot-opt.cpp USES IngotPasses)
