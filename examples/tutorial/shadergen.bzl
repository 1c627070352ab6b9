"""Generates kernels with shadergen, in one hermetic action a spec."""

def _generate(ctx):
    name = ctx.attr.library
    source = ctx.actions.declare_file("%s/%s.cpp" % (ctx.label.name, name))
    headers = [
        ctx.actions.declare_file(name + ".hpp", sibling = source),
        ctx.actions.declare_file(name + ".base.hpp", sibling = source),
        ctx.actions.declare_directory(name, sibling = source),
    ]
    arguments = ctx.actions.args()
    arguments.add_all(["build", ctx.file.spec, "-o", source.dirname, "--name", name])

    # Bazel does the caching and the scheduling.
    arguments.add_all(["--no-cache", "-j1"] + ctx.attr.flags)
    ctx.actions.run(
        executable = ctx.file.tool,
        tools = ctx.files.tool_files,
        arguments = [arguments],
        inputs = [ctx.file.spec] + ctx.files.srcs,
        outputs = [source] + headers,
        mnemonic = "Shadergen",
    )
    return [
        DefaultInfo(files = depset([source])),
        CcInfo(compilation_context = cc_common.create_compilation_context(
            headers = depset(headers),
            system_includes = depset([source.dirname]),
        )),
    ]

_generated = rule(
    implementation = _generate,
    attrs = {
        "library": attr.string(),
        "spec": attr.label(allow_single_file = True),
        "srcs": attr.label_list(allow_files = True),
        "flags": attr.string_list(),
        "tool": attr.label(default = "@shadergen//:bin/shadergen", allow_single_file = True),
        "tool_files": attr.label(default = "@shadergen//:tool_files"),
    },
)

def shadergen_kernels(name, spec, srcs, flags = [], **kwargs):
    """A cc_library of a spec's kernels. `srcs` are its shaders and all that they include."""
    generated = name + "_generated"
    _generated(name = generated, library = name, spec = spec, srcs = srcs, flags = flags)
    native.cc_library(
        name = name,
        srcs = [generated],
        deps = [generated, "@shadergen//:runtime"],
        **kwargs
    )
