// Takes turns: of those that ask, the first after the one that was chosen last.
#pragma once

#include "../common/bits.hpp"

namespace fulgurite {
namespace cluster {

template <int Members>
class Rotation {
 public:
  unsigned last() const { return last_; }
  void go_on_after(unsigned member) { last_ = member; }

  // `asking` has a bit for each member. With none set, `last` stays.
  bool choose(unsigned asking) {
    unsigned chosen = last_;
    for (int member = Members - 1; member >= 0; --member) {
      if ((asking >> member & 1U) != 0) chosen = member;
    }
    for (unsigned member = Members - 1; member > 0; --member) {
      if ((asking >> member & 1U) != 0 && member > last_) chosen = member;
    }
    last_ = chosen;
    return asking != 0;
  }

 private:
  Bits<bits_for(Members - 1)> last_;
};

}  // namespace cluster
}  // namespace fulgurite
