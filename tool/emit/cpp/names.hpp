#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "compile/library.hpp"

// From the names that users give to those that C++ and file systems take.
namespace shadergen::tool::emission {

inline constexpr std::string_view kNotice = "Written by shadergen; edits will be lost.";

// Letters, digits and underscores alone.
std::string word_of(std::string_view name);
// A word that is no keyword or well-known macro, and starts with no digit.
std::string identifier_of(std::string_view name);
// "a::b", with each part made an identifier.
std::string namespace_of(const Library& library);
// The inline namespace that tells apart the libraries of one namespace.
std::string scope_of(const Library& library);
std::string namespace_of(const LibraryOp& op, const Library& library);
// A string literal, which is also safe to put in a comment.
std::string literal_of(std::string_view bytes);

// Hands out each identifier once.
class Scope {
 public:
  Scope(std::initializer_list<std::string> reserved = {}) : taken_(reserved) {}

  void reserve(std::string identifier) { taken_.insert(std::move(identifier)); }
  std::string claim(std::string_view name);
  // A name that is an identifier as it stands keeps it, wherever it comes in the list.
  std::vector<std::string> claim_all(const std::vector<std::string_view>& names);

 private:
  std::unordered_set<std::string> taken_;
};

// Throws Error for a name that generated code cannot hold.
void check_library_name(std::string_view name);

// Throws Error for ops or kernels whose names collide as identifiers or by letter case.
void check_names(const Library& library);

}  // namespace shadergen::tool::emission
