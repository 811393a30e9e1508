// The Decoder of an engine with GCM.
#pragma once

#include "decoder.hpp"
#include "gcm_ports.hpp"

namespace fulgurite {
namespace aes {

class GcmDecoder {
 public:
  struct In {
    Decoder::In ring;
    FULGURITE_PINS(ring)
  };
  struct Out {
    Decoder::Out ring;
    GcmJob gcm;
    FULGURITE_PINS(ring, gcm)
  };

  Out outputs() const { return {ring_.outputs(), gcm_}; }

  void tick(const In& in) {
    const Dispatch& command = in.ring.command;
    ring_.tick(in.ring);
    if (!command.valid || unit_of(command.opcode()) != unit_of(Gcm::kOpcode)) return;
    const Gcm fields = Gcm::decode(command.words);
    gcm_ = {Bit(command.is(Gcm::kOpcode)), Bit(fields.decrypt || fields.check_only),
            fields.check_only, fields.resume};
    if (gcm_.chosen) ring_.start_endless_ecb(fields.key_slot);
  }

 private:
  Decoder ring_;
  GcmJob gcm_;
};

}  // namespace aes
}  // namespace fulgurite
