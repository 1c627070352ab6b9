shadergen_stage(tune SOURCES recipe.cpp rig.cpp space.cpp tune.cpp values.cpp
                USES shadergen_driver shadergen::runtime)
