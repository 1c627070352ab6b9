shadergen_test(formula SOURCES formula_test.cpp USES shadergen_formula)
foreach(name failures inputs references sanitizer)
  shadergen_program_test(${name}_test ENVIRONMENT SHADERGEN_PYTHON=${Python3_EXECUTABLE})
endforeach()

if(SHADERGEN_REFERENCE_DIR)
  shadergen_add_kernels(reference_kernels SPECS ${SHADERGEN_REFERENCE_DIR} NAMESPACE reference)
  shadergen_add_kernel_tests(reference_kernels SPECS reference LABELS integration
                             OPTIONS --validate --python ${Python3_EXECUTABLE})
else()
  shadergen_skipped_test(reference_kernels "SHADERGEN_REFERENCE_DIR is not set")
endif()
