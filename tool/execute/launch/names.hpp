// The names that a launch's expressions read, and how their values reach a kernel.
#pragma once

#include <set>
#include <shadergen/device_info.hpp>

#include "execute/dispatch/dispatch.hpp"
#include "execute/launch/launch_spec.hpp"
#include "spec/spec.hpp"

namespace shadergen::tool {

// What every expression of a launch can read, under the kernel's own parameters and ENTRY.
// `subgroup_size` is the one that is asked for, or 0.
lang::ScopePtr kernel_scope(const DeviceInfo& device, const LibraryKernel& kernel,
                            const Variant& variant, uint32_t subgroup_size = 0);

// Those that `scope` holds beyond the built-in ones, outermost first and without the hidden.
lang::Bindings values_in(const lang::Scope& scope);

// "light" for the path "light.colour[1]".
std::string_view root_of(std::string_view path);

// As a tuning file has it, so that `true` and 1 are the same.
std::string value_text(const lang::Value& value);
// Whether none of the variant's parameters has another value than these.
bool agrees(const Variant& variant, const lang::Bindings& values);

// Computes the formulas in order. A name that `given` has takes that value instead.
void derive(const NamedFormulas& formulas, const lang::ScopePtr& scope,
            const lang::Bindings& given = {});
// The same for a launch's `derive`. From then on, expressions can call the launch's helpers, and
// `computed` for the kernel. That takes `fields` as set after the scope's values.
void derive(const LaunchSpec& spec, const SharedKernel& kernel, const lang::ScopePtr& scope,
            const lang::Bindings& given = {}, const std::vector<FieldValue>& fields = {});

// The values of each entry of `try`.
using Axes = std::vector<lang::Items>;
Axes axes_of(const NamedFormulas& tried, const lang::ScopePtr& scope);
uint64_t count_points(const Axes& axes);
// An index on each axis. The last changes fastest.
std::vector<size_t> point_at(const Axes& axes, uint64_t index);

// The kernel's fields, and the blocks that a path to one may start with.
std::set<std::string_view> roots_in(const KernelInfo& kernel);
// Those of the values that set one of the kernel's specialisation constants. A later one wins.
std::vector<FieldValue> constant_values(const KernelInfo& kernel, lang::Bindings values);
// A dispatch with nothing bound, in which each of the kernel's constants, push constants and
// uniforms that is named like a variable has its value. Throws Error for one that is no number.
Dispatch dispatch_with_values(const SharedKernel& kernel, const lang::Scope& scope);

// Whether an expression under `node` reads the name.
bool is_read_in(const spec::YamlNode& node, std::string_view name);

}  // namespace shadergen::tool
