shadergen_stage(tune SOURCES recipe.cpp rig.cpp space.cpp tune.cpp USES shadergen_workbench)
