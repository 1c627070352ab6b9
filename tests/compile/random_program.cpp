#include "compile/random_program.hpp"

#include <fmt/format.h>

#include <random>
#include <vector>

namespace shadergen {
namespace {

constexpr std::string_view kDeclarations = R"(#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 4) in;
struct Record { uvec4 rows[2]; uvec2 pair; uint count; };
layout(binding = 0) buffer Y { uint y[]; };
layout(binding = 1) uniform U { Record record; } u;
layout(binding = 2) buffer Before { Record before[4]; };
layout(binding = 3) buffer After { Record after[4]; };
layout(constant_id = 0) const uint TURNS = 3;
const bool NEVER = false;
#define T gl_LocalInvocationIndex
shared uvec4 own[4][2];
uint ticks = 1;
uint tick() { return ticks++; }
uint bump(inout uint n) { return n++; }
uint same(uint n) { return n; }
)";

// In these, `#` is the counter and `@` a bound from 0 to 4. The body goes in place of `$`, and the
// attribute in place of `~`.
constexpr std::string_view kLoops[] = {
    "uint # = 0; ~ for (; # < @; ++#) { $ }",
    "uint # = 0; ~ for (; # <= @; # += 2) { $ }",
    "uint # = 0; ~ for (; # != @; #++) { $ }",
    "uint # = 2; ~ for (; @ > #; # = 1 + #) { $ }",
    "uint # = @; ~ for (; # > 0; --#) { $ }",
    "uint # = @; ~ for (; # < 5; --#) { $ }",
    "uint # = 0xfffffffeu; ~ for (; # >= 0xfffffffcu + @ % 3; --#) { $ }",
    "int # = int(@); ~ for (; # >= 0; # -= 2) { $ }",
    "int # = int(@); ~ for (; # > -2; # += -3) { $ }",
    "int # = -2; ~ for (; # < int(@) - 1; ++#) { $ }",
    "int # = 3; ~ for (; # <= int(@); ++#) { $ }",
    "int # = -1; ~ for (; uint(#) < @; ++#) { $ }",
    "int # = 1; ~ for (; # < int(@); # = 5 - #) { $ }",
    "uint # = 1; ~ for (; # < 2 * @; # *= 2) { $ }",
    "uint # = 0; ~ while (#++ < @) { $ }",
    "uint # = 0; ~ while (++# < @) { $ }",
    "int # = int(@); ~ while (#-- > 0) { $ }",
    "uint # = 0; ~ while (bump(#) < @) { $ }",
    "uint # = 0; ~ for (; same(#) < @; ++#) { $ }",
    "uint # = 0; ~ for (; tick(), # < @; ++#) { $ }",
    "uint # = 0; ~ for (; y[T * 16 + 8] += #, # < @; ++#) { $ }",
    "uint # = 0; ~ for (; atomicAdd(y[T * 16 + 9], 3), # < @; ++#) { $ }",
    "uint # = 0; ~ for (; # < @ && tick() % 5 != 0; ++#) { $ }",
    "uint # = 0, #_sum = 1; ~ for (; (#_sum += #), # < @; ++#) { $ } ticks += #_sum;",
    "uint # = 0, #_old = 7; ~ for (uint n = 1; # < @; #_old = n, n += ++#) { $ } ticks ^= #_old;",
    "uint # = 0; ~ do { $ } while (++# < @);",
    "uint # = 0; ~ for (;;) { if (#++ >= @) break; $ }",
};

class ProgramWriter {
 public:
  explicit ProgramWriter(uint32_t seed) : random_(seed) {}

  std::string write() {
    std::string text(kDeclarations);
    for (const uint32_t count = 1 + below(2); functions_ < count; ++functions_) text += function();
    return text + entry_point();
  }

 private:
  // The generator's raw output, unlike the distributions, is the same in every standard library.
  uint32_t below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }
  bool one_in(uint32_t odds) { return below(odds) == 0; }

  template <typename Items>
  std::string any_of(const Items& items) {
    return std::string(items[below(std::size(items))]);
  }

  // Picks a form and fills in its capital letters that follow a `%`, from left to right.
  std::string one_of(const std::vector<std::string_view>& forms) {
    const std::string form = any_of(forms);
    std::string text;
    for (size_t at = 0; at < form.size(); ++at) {
      if (form[at] == '%' && form[at + 1] != ' ') {
        text += part(form[++at]);
      } else {
        text += form[at];
      }
    }
    return text;
  }

  std::string part(char kind) {
    ++depth_;
    std::string text;
    if (kind == 'E') text = expression();
    if (kind == 'C') text = condition();
    if (kind == 'B') text = block();
    if (kind == 'K') text = fmt::to_string(below(9)) + 'u';
    if (kind == 'V') text = one_of({"p", "q"});
    if (kind == 'N') text = counters_.empty() ? "T" : fmt::format("uint({})", any_of(counters_));
    if (kind == 'I') text = one_of({"[%N & 1][%N >> 1 & 3]", "[%V & 1][%N & 3]", "[1][2]"});
    if (kind == 'R') text = one_of({"given", "given", "local", "u.record", "before[T]"});
    if (kind == 'W') text = one_of({"local", "local", "after[T]"});
    if (kind == 'F') text = fmt::format("f{}", below(functions_));
    --depth_;
    return text;
  }

  std::string expression() {
    if (depth_ > 4 || one_in(3)) return one_of({"%V", "%N", "%K", "%R.rows%I", "table%I"});
    return one_of({"(%E + %E)", "(%E * 3 ^ %E)", "(%E >> (%N & 7))", "(%C ? %E : %E)", "%R.count",
                   "%R.pair[%N & 1]", "tick()", "bump(%V)", "y[T * 16 + %K]"});
  }

  std::string condition() {
    if (depth_ > 4) return one_of({"(%V & 1) == 0"});
    return one_of({"(%E & 3) != 0", "%E < %E", "%N == 1", "%V++ % 3 == 0", "(%C && %C)",
                   "(%C || %C)", "NEVER", "!NEVER", "TURNS > 2"});
  }

  std::string loop() {
    const std::string counter = fmt::format("i{}", loops_++);
    const std::string bound =
        one_in(3) ? one_of({"turns", "TURNS", "(given.count & 3)"}) : fmt::format("{}u", below(5));
    const std::string attribute = one_of({"[[unroll]]", "[[unroll]]", "", "[[dont_unroll]]"});
    counters_.push_back(counter);
    const std::string body = part('B');
    counters_.pop_back();
    std::string text;
    for (const char c : any_of(kLoops)) {
      text += c == '#'   ? counter
              : c == '@' ? bound
              : c == '~' ? attribute
              : c == '$' ? body
                         : std::string(1, c);
    }
    return fmt::format("{{ {} q += uint({}); }}", text, counter);
  }

  std::string early_exit() {
    if (counters_.empty() || one_in(3)) return one_of({"if (%C) return %E;"});
    return one_of({"if (%C) break;", "if (%C) continue;", "if (%C) { p += %E; break; }"});
  }

  std::string statement() {
    if (depth_ < 2 && one_in(2)) return loop();
    if (depth_ < 3 && one_in(5)) {
      return one_of({"if (%C) { %B }", "if (%C) { %B } else { %B }",
                     "switch (%E & 3) { case 0u: %B case 1u: p++; break; default: %B }"});
    }
    if (one_in(6)) return early_exit();
    if (functions_ > 0 && counters_.size() < 2 && one_in(6)) {
      return one_of({"p += %F(%R, q, table, %K & 3);"});
    }
    if (one_in(3)) {
      return one_of({"%W = %R;", "%W.rows = table;", "table = %R.rows;", "own[T] = table;",
                     "table = own[T];", "table = uvec4[2](%R.rows[1], table[0]);",
                     "{ Record copy = %R; %W.rows%I += %E; q ^= copy.rows%I; }",
                     "{ uvec4 copy[2] = own[T]; own[T]%I++; q += copy%I; }"});
    }
    return one_of({"%V = %V * 5 + %E;", "y[T * 16 + %K] += %E;", "%W.rows%I ^= %E;",
                   "table%I = %E;", "%W.pair.yx += uvec2(%E, 1);"});
  }

  std::string block() {
    std::string text = statement();
    while (one_in(depth_ + 2)) text += '\n' + statement();
    return text;
  }

  std::string function() {
    const std::string passing = one_of({"const ", "const ", ""});
    const std::string table_passing = one_of({"inout ", ""});
    std::string body = block();
    body += '\n' + block();
    // The default level optimises a module only if it has a loop like this.
    if (!one_in(4)) body += "\nfor (uint n = 0; n < turns; ++n) q += given.rows[n & 1][p & 3];";
    return fmt::format(
        "uint f{}({}Record given, inout uint p, {}uvec4 table[2], const uint turns) {{\n"
        "uint q = 1; Record local = given;\n{}\n"
        "return q + local.rows[p & 1][q & 3] + local.pair.x + table[q & 1][p & 3];\n}}\n",
        functions_, passing, table_passing, body);
  }

  std::string entry_point() {
    const std::string record = one_of({"u.record", "u.record", "before[T]"});
    return fmt::format(
        "void main() {{\nuint p = T; uvec4 table[2] = u.record.rows; own[T] = table;\n"
        "y[T * 16 + 10] = f{}({}, p, table, {}u);\n"
        "y[T * 16 + 11] = p; y[T * 16 + 12] = ticks;\n"
        "uvec4 all = table[0] + 3 * table[1] + 5 * own[T][0] + 7 * own[T][1];\n"
        "y[T * 16 + 13] = all.x + 11 * all.y + 13 * all.z + 17 * all.w;\n}}\n",
        functions_ - 1, record, below(5));
  }

  std::mt19937 random_;
  uint32_t functions_ = 0;  // that are written, and so can be called
  uint32_t loops_ = 0;
  uint32_t depth_ = 0;
  std::vector<std::string> counters_;
};

}  // namespace

std::string random_program(uint32_t seed) { return ProgramWriter(seed).write(); }

}  // namespace shadergen
