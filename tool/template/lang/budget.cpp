#include "template/lang/budget.hpp"

namespace shadergen::tool::lang {

void Budget::run_out() {
  spent_ = 0;  // reporting the fault takes steps too
  throw OutOfSteps(Diagnostic{
      .text = fmt::format("this takes more than the limit of {} steps for {}", limit_, purpose_)});
}

}  // namespace shadergen::tool::lang
