// Turns each Keccak command and its key slot into a job, or refuses it with a fault.
#pragma once

#include "../common/select.hpp"
#include "datapath.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace keccak {

class Decoder {
 public:
  struct In {
    Dispatch command;
    Key key;
    Bit finished, written, reported, forged;
    FULGURITE_PINS(command, key, finished, written, reported, forged)
  };
  struct Out {
    Bit unused;  // clears the cores until a list's first command
    Bit idle;    // clears the other modules between commands
    KeySlotIndex slot;
    Transfers transfers;
    Job job;
    Operands operands;
    Bit done;
    FaultCode fault;
    FULGURITE_PINS(unused, idle, slot, transfers, job, operands, done, fault)
  };

  Out outputs() const {
    const KeySlotIndex slot = age_.bit(0) ? keyed_.key_slot : kmac_.second_slot;
    return {Bit(!used_), Bit(!running_), slot, transfers_, job_, operands_, done_, fault_};
  }

  void tick(const In& in) {
    done_ = running_ && finished_ && written_;
    if (done_) running_ = false;
    finished_ = in.finished;
    written_ = written_ || in.written;
    if (in.forged) fault_ = platform::Fault::kBadTag;

    if (age_.bit(3)) start();
    if (age_.bit(2)) plan(in.key);
    if (taking_key_) take_key(in.key);
    taking_key_ = age_.bit(0) || (is_kmac() && in.reported);
    age_ = age_ << 1;
    batch_bytes_ = product_;
    const std::uint32_t product = static_cast<std::uint32_t>(batch_.messages) *
                                  static_cast<std::uint32_t>(batch_.output_length & 0xffffU);
    product_ = product;

    const unsigned opcode = in.command.opcode();
    if (in.command.valid && unit_of(opcode) == platform::Unit::kKeccak) {
      age_ = 1;
      used_ = true;
      opcode_ = opcode;
      sponge_ = Sponge::decode(in.command.words);
      batch_ = Batch::decode(in.command.words);
      kmac_ = Kmac::decode(in.command.words);
      keyed_ = Seal::decode(in.command.words);  // every keyed command has its fields at these bits
    }
  }

 private:
  static constexpr unsigned kIsapRate = 144;
  static constexpr unsigned kKmac128Bytes = 168, kKmac256Bytes = 136, kCshakeSuffix = 0x04;

  // The upper half of a slot.
  struct Binding {
    Bits<8> mode, rate, rounds;
  };

  bool hashes() const { return opcode_ == Sponge::kOpcode || opcode_ == Batch::kOpcode; }
  bool is_kmac() const { return opcode_ == Kmac::kOpcode; }
  bool is_masked() const { return opcode_ == OpenMasked::kOpcode || opcode_ == Unmask::kOpcode; }
  bool is_isap() const {
    return binding_.mode == Mode::kIsapK128a || binding_.mode == Mode::kIsapK128;
  }

  void take_key(const Key& key) {
    const Wide<256>& slot = key.bytes;
    binding_ = {slot.field<128, 8>(), slot.field<136, 8>(), slot.field<144, 8>()};
    if (key.kind != platform::KeyKind::kKeccak) binding_.mode = 0;
    operands_.key = slot.slice<0, 128>();
    has_kmac_key_ = key.kind == platform::KeyKind::kKmac;
    operands_.nonce = choose(is_kmac(), slot.slice<128, 128>(), keyed_.nonce);
  }

  void plan(const Key& second_key) {
    job_.length = sponge_.length;
    job_.wide = sponge_.wide;
    job_.output_length = sponge_.output_length;
    job_.associated_length = keyed_.associated_length;
    job_.resume = sponge_.resume;
    job_.closes = hashes() || is_kmac();
    job_.masked = is_masked();
    job_.split = 0;
    job_.trailer_length = kmac_.trailer_length;
    job_.second_line = kmac_.second_line;
    if (hashes()) {
      plan_sponge();
    } else if (is_kmac()) {
      plan_kmac(second_key);
    } else if (is_isap()) {
      plan_isap();
    } else {
      plan_cipher();
    }
    plan_transfers();
    if (opcode_ == Batch::kOpcode) plan_batch();
  }

  void plan_sponge() {
    job_.program = kSponge;
    job_.block_bytes = sponge_.rate;
    job_.suffix = sponge_.suffix;
    job_.hash_rounds = sponge_.rounds;
    const unsigned most_bytes = sponge_.wide ? state_bytes(kWideLane) : state_bytes(kNarrowLane);
    const unsigned most_rounds = sponge_.wide ? +kWideRounds : +kNarrowRounds;
    if (sponge_.rate == 0 || sponge_.rate > most_bytes || sponge_.rounds > most_rounds) {
      fault_ = platform::Fault::kBadCommand;
    }
  }

  void plan_batch() {
    const bool one_block =
        batch_.suffix != 0 ? batch_.length < batch_.rate : batch_.length == batch_.rate;
    job_.program = one_block ? kShortBatch : kLongBatch;
    job_.resume = false;
    job_.more_messages = batch_.messages - 1;
    transfers_.rows = batch_.messages;
    transfers_.write.bytes = batch_bytes_;
    if (batch_.messages == 0 || batch_.output_length >> 16 != 0 || batch_bytes_ >> 26 != 0) {
      fault_ = platform::Fault::kBadCommand;
    }
  }

  // The command cannot choose the rounds or a larger rate, either of which would show the key.
  void plan_kmac(const Key& second_key) {
    const bool long_key = kmac_.second_line != 0;
    job_.program = long_key ? kLongKeyKmac : kKmac;
    job_.wide = true;
    job_.resume = false;
    job_.block_bytes = kmac_.strong ? +kKmac256Bytes : +kKmac128Bytes;
    job_.suffix = kCshakeSuffix;
    job_.hash_rounds = +kWideRounds;
    if (!has_kmac_key_ || (long_key && second_key.kind != platform::KeyKind::kKmac)) {
      fault_ = platform::Fault::kBadKey;
    }
  }

  Program cipher_program() const {
    switch (opcode_) {
      case Crypt::kOpcode:
        return kCrypt;
      case Seal::kOpcode:
        return kSeal;
      case OpenMasked::kOpcode:
        return kOpenMasked;
      case Unmask::kOpcode:
        return kUnmask;
      default:
        return kOpen;
    }
  }

  void plan_cipher() {
    const unsigned rate = binding_.rate, rounds = binding_.rounds;
    const bool alone = opcode_ == Crypt::kOpcode;
    job_.program = cipher_program();
    job_.block_bytes = rate < 8 ? 1 : rate / 8;
    job_.split = rate == 1 ? 3 : rate == 2 ? 2 : rate == 4 ? 1 : 0;
    job_.suffix = 0x01;
    job_.hash_rounds = job_.stream_rounds = Rounds(rounds);
    operands_.parameters = rate | rounds << 8;
    bool known_rate = false;
    for (unsigned power = 0; power < 8; ++power) known_rate = known_rate || rate == 1U << power;
    const bool sound = known_rate && rounds != 0 && rounds <= kNarrowRounds;
    if (!sound || binding_.mode != (alone ? Mode::kStream : Mode::kAead)) {
      fault_ = platform::Fault::kBadKey;
    }
  }

  void plan_isap() {
    const bool fast = binding_.mode == Mode::kIsapK128a;
    job_.program = opcode_ == Seal::kOpcode ? kIsapSeal : kIsapOpen;
    job_.block_bytes = kIsapRate / 8;
    job_.suffix = 0x80;
    job_.hash_rounds = fast ? 16 : 20;
    job_.bit_rounds = fast ? 1 : 12;
    job_.stream_rounds = job_.key_rounds = Rounds(fast ? 8 : 12);
    std::uint64_t parameters = 0;
    for (const unsigned byte : {128U, kIsapRate + 0, 1U, +job_.hash_rounds, +job_.bit_rounds,
                                +job_.stream_rounds, +job_.key_rounds}) {
      parameters = parameters >> 8 | std::uint64_t{byte} << 48;
    }
    operands_.parameters = parameters;
    if (opcode_ == Crypt::kOpcode || is_masked()) fault_ = platform::Fault::kBadKey;
  }

  void plan_transfers() {
    const bool seals = opcode_ == Seal::kOpcode, reads_twice = opcode_ == Open::kOpcode;
    const bool opens = reads_twice || opcode_ == OpenMasked::kOpcode;
    const Length length = sponge_.length, tagged(length + kTagBytes);
    const auto input = [this](unsigned bytes) {
      return Segment{sponge_.source_local, sponge_.source, Length(bytes)};
    };
    transfers_.reads[0] = {keyed_.associated_local, keyed_.associated,
                           Length(seals || opens || is_kmac() ? +keyed_.associated_length : 0)};
    transfers_.reads[1] = input(length);
    transfers_.reads[2] = input(opens ? kTagBytes : 0);
    transfers_.reads[2].address += length;
    if (is_kmac()) {
      transfers_.reads[2] = {kmac_.associated_local, kmac_.trailer, Length(kmac_.trailer_length)};
    }
    transfers_.reads[3] = input(reads_twice ? +length : 0);
    transfers_.rows = 1;
    transfers_.stride = batch_.source_stride;
    transfers_.write = {sponge_.destination_local, sponge_.destination,
                        Length(seals ? +tagged : +length)};
    if (hashes() || is_kmac()) {
      transfers_.write.bytes = sponge_.output_length;
    } else if (length / kTagBytes == low_mask(26) / kTagBytes) {
      fault_ = platform::Fault::kBadCommand;  // no room for the tag
    }
  }

  void start() {
    running_ = fault_ == platform::Fault::kNone;
    written_ = transfers_.write.bytes == 0;
  }

  static constexpr unsigned kNarrowRounds = full_rounds(kNarrowLane);
  static constexpr unsigned kWideRounds = full_rounds(kWideLane);

  Bits<4> age_;  // one bit, which moves up as a command is taken in
  Bits<6> opcode_;
  Sponge sponge_;
  Batch batch_;
  Bits<32> product_, batch_bytes_;  // of a batch's output
  Seal keyed_;
  Kmac kmac_;
  Binding binding_;
  Bit taking_key_, has_kmac_key_;
  Transfers transfers_;
  Job job_;
  Operands operands_;
  Bit used_, running_, finished_, written_, done_;
  FaultCode fault_;
};

}  // namespace keccak
}  // namespace fulgurite
