shadergen_stage(project
  SOURCES directives.cpp discover.cpp file_kind.cpp foreign_yaml.cpp headers.cpp
          include_graph.cpp listing.cpp loader.cpp lone_shaders.cpp name_uses.cpp ownership.cpp
          parameter_use.cpp plan.cpp prelude.cpp request.cpp selection.cpp source_finder.cpp
          wgsl_jobs.cpp workspace.cpp
          calls/calls.cpp calls/spec_text.cpp
  USES shadergen_cache shadergen_glsl shadergen_glslc_calls shadergen_spec
  HIDES shadergen_ext::json shadergen::format shadergen_wgsl)
