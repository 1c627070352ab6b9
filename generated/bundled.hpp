// Every op of "bundled". Written by shadergen; edits will be lost.
#pragma once

#include "bundled.base.hpp"
#include "bundled/conv2d_direct.hpp"
#include "bundled/conv2d_tiled.hpp"
#include "bundled/conv2d_depthwise.hpp"
#include "bundled/conv2d_tiled_weights.hpp"
#include "bundled/pool2d_tiled.hpp"
#include "bundled/pool2d_reduce.hpp"
#include "bundled/pad_buffer.hpp"
#include "bundled/pad_texture.hpp"
#include "bundled/pack.hpp"
