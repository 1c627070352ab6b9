shadergen_test(tune INTEGRATION SOURCES tune_test.cpp
               USES shadergen_tune shadergen_ops_reference shadergen_test_device)
target_compile_definitions(tune_test PRIVATE SHADERGEN_SPECS_DIR="${PROJECT_SOURCE_DIR}/specs")
