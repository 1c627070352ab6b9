shadergen_stage(executorch SOURCES executorch.cpp registry.cpp USES shadergen_driver)
