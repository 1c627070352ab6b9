#pragma once

#include <functional>

namespace shadergen::tool {

// Runs `work` while holding a slot of the jobserver that MAKEFLAGS names, or at once if there is
// none. Gives up, without running it, when `still_wanted` turns false.
void with_job_slot(const std::function<bool()>& still_wanted, const std::function<void()>& work);

}  // namespace shadergen::tool
