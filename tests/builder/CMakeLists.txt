shadergen_test(builder
  SOURCES discovery_test.cpp errors_test.cpp executorch_test.cpp fixture.cpp freshness_test.cpp
          outputs_test.cpp parameters_test.cpp property_test.cpp stages_test.cpp
  USES shadergen_builder shadergen_ext::json)
target_compile_definitions(builder_test PRIVATE SHADERGEN_CXX="${CMAKE_CXX_COMPILER}")
