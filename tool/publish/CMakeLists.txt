shadergen_stage(publish
  SOURCES build_system.cpp changes.cpp depfile.cpp input_files.cpp output_folder.cpp publish.cpp
          receipt.cpp
  USES shadergen_emit)
