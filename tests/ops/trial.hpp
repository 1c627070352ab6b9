// One op with its tensors on a device, for tests and benchmarks to run in any number of ways.
#pragma once

#include <variant>

#include "reference.hpp"

namespace shadergen::reference {

struct Pad {
  ops::PadShape shape;
  ops::Medium medium = ops::Medium::buffer;
  float value = 0.5F;
};

using Task = std::variant<ops::Conv2dShape, ops::Pool2dShape, Pad, ops::PackShape>;
using Recorder = std::function<void(Commands&)>;

std::string describe(const Task& task);

struct Data {
  float low = -1;  // of x
  bool bias = true;
};

// A buffer with a guard behind it, or an image.
class Tensor {
 public:
  Tensor() = default;
  Tensor(Device& device, Scalar type, std::uint64_t count,
         const std::optional<ImageOptions>& image);

  // Returns the values as they were rounded.
  std::vector<float> write(std::vector<float> values);
  void poison();
  // Throws if the guard was written.
  std::vector<float> read() const;

  std::uint64_t count() const { return count_; }
  BufferRange buffer() const;
  const ImageView& image() const { return image_; }

 private:
  Device* device_ = nullptr;
  Scalar type_ = Scalar::none;
  std::uint64_t count_ = 0;
  Buffer<> buffer_;
  Image image_;
};

class Trial {
 public:
  Trial(Device& device, const Task& task, Scalar type, const Data& data = {});

  std::vector<KernelChoice> choices(std::size_t most = SIZE_MAX,
                                    const ops::Options& options = {}) const;
  // Does what is done once, and gives what records the op.
  Recorder prepare(const ops::Options& options = {}) const;
  // Runs it into a poisoned output, and compares about `samples` elements with the reference.
  double error(const Recorder& recorder, std::uint64_t samples = UINT64_MAX);
  // The most error that rounding explains.
  double tolerance() const;

  const Task task;
  const Scalar type;
  Tensor x, weights, bias, residual, y;

 private:
  double expected(std::uint64_t index) const;

  Device& device_;
  std::vector<float> x_, weights_, bias_, residual_;
};

}  // namespace shadergen::reference
