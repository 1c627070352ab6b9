#pragma once

#include <map>

#include "template/dialects/expander.hpp"

namespace shadergen::tool {

struct Trial {
  const Dialect* dialect = nullptr;
  lang::Bindings params;
  std::map<std::string, std::string> files;
  Language language = Language::glsl;

  // The output, or the error.
  std::string operator()(std::string text) const {
    std::map<std::string, Source, std::less<>> sources;
    for (const auto& [name, bytes] : files) sources.emplace(name, make_source(name, bytes));
    const FindSource find = [&](std::string_view name, const Source&) {
      const auto found = sources.find(name);
      return found != sources.end() ? &found->second : nullptr;
    };
    const Source source = make_source("t", std::move(text));
    Expander expander;
    try {
      const Dialect* read_as =
          dialect != nullptr ? dialect : expander.dialect_of(source, language, params);
      return expander.expand(source, {read_as, language, params, find})->output.text;
    } catch (const Error& error) {
      return error.what();
    }
  }
};

}  // namespace shadergen::tool
