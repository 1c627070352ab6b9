shadergen_stage(launch SOURCES launch_spec.cpp launcher.cpp USES shadergen_dispatch shadergen_spec)
