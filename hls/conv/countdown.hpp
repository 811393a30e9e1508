// A loop's counter, which knows a clock ahead that a pass is its last.
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace conv {

template <int Width>
class Countdown {
 public:
  bool last() const { return last_; }

  void start(unsigned passes) {
    left_ = passes;
    last_ = passes == 1;
  }

  // After the last pass it starts again.
  void step(unsigned passes) {
    if (last_) return start(passes);
    last_ = left_ == 2;
    left_ -= 1;
  }

 private:
  Bits<Width> left_;
  Bit last_;
};

}  // namespace conv
}  // namespace fulgurite
