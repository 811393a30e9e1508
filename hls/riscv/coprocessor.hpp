// The three couplings. Each ends in the same instructions, which hls/riscv/layout.rdl lists.
//
// An instruction a clock, answered in the next; `get` and `wait` hold the core until they can be.
//
// The timer's interrupt passes through here, and is held back after an `atomic` instruction. That
// is in time even for one already on its way: VexRiscv takes it three clocks after the instruction
// at the earliest, and only if the pin was still high one clock after it.
#pragma once

#include <array>

#include "config.hpp"
#include "modes.hpp"
#include "movers.hpp"
#include "ring.hpp"

namespace fulgurite {
namespace riscv {

template <class Config>
class Coprocessor {
  static constexpr int kStages = Config::kStages;

 public:
  struct In {
    Instruction instruction;
    Bit timer, selected;
    BusRequest request;
    Bit read_ready;
    Pair ram_data;
    Bit expanding, permuting;
    Block first_key;
    std::array<Block, Config::kLongestKey> exits;  // where a block ends, by key size
    Pair lane;
    FULGURITE_PINS(instruction, timer, selected, request, read_ready, ram_data, expanding,
                   permuting, first_key, exits, lane)
  };
  struct Out {
    Answer answer;
    Bit timer;
    Reply reply;
    Stream<PairAddress> read;
    MemoryWrite write;
    Order order;
    Block fresh;
    Bit takes_fresh;
    RamRead<kKeyPlaces> first_key_read;
    std::array<RamRead<kKeyPlaces>, kStages> key_reads;
    std::array<RoundControl, kStages> rounds;
    FULGURITE_PINS(answer, timer, reply, read, write, order, fresh, takes_fresh, first_key_read,
                   key_reads, rounds)
  };

  Out outputs() const {
    Out out;
    const Pair pair = choose(in_sponge(), lane_, results_.pair());
    const Word result(results_.at_high_word() ? pair >> 32 : +pair);
    const Word word(gets_ ? +result : refused_ ? 0 : +ticket_);
    out.answer = {ready_, Bit(answering_ && !mapped_), word};
    out.reply = {Bit(answering_ && mapped_), {}, word};
    out.timer = timer_;
    out.read = read();
    out.write = results_.write();
    out.order = order_;
    out.fresh = ring_.fresh();
    out.takes_fresh = ring_.takes_fresh();
    out.first_key_read = {Bit(true), Bits<5>(key_place(inverse_, 0))};
    for (int stage = 0; stage < kStages; ++stage) {
      out.key_reads[stage] = ring_.key_read(stage, advances(), inverse_);
      out.rounds[stage] = ring_.control(stage, advances(), inverse_);
    }
    return out;
  }

  void tick(const In& in) {
    const bool units_busy = in.expanding || in.permuting || order_.expand || order_.permute;
    const bool lane_moves = order_.absorb || order_.take;
    const bool got = answering_ && gets_;
    const Instruction next = accept(in);
    lane_ = in.lane;
    move_data(in, next, got);
    open_job(in, next);

    if (next.valid) {
      gets_ = next.is(Operation::kGet);
      waits_ = next.is(Operation::kWait);
      atomic_ = !mapped_ && (next.function & Flag::kAtomic) != 0;
    }
    timer_ = in.timer && !atomic_;
    const bool asked = next.valid || holding_;
    const bool has_word = in_sponge() ? !lane_moves && !order_.take : results_.full();
    const bool drained = modes().counting() ? fetcher_.all_used() : ring_.empty();
    const bool done = fetcher_.idle() && (!results_.storing() || (drained && results_.idle()));
    holding_ = asked && ((gets_ && !has_word) || (waits_ && !done));
    answering_ = asked && !holding_;
    // After `begin`, the first round key of the new direction takes a clock to arrive.
    ready_ = !holding_ && !units_busy && !order_.expand && !order_.permute &&
             !next.is(Operation::kBegin) && !(in_sponge() && !fetcher_.idle());
  }

 private:
  bool in_sponge() const { return Config::kKeccak && (sponge_ || !Config::kAes); }
  Modes modes() const { return choose(Config::kModes, modes_, Modes{}); }
  bool advances() const {
    return !ring_.finished() || (results_.has_room() && !modes().lacks_text());
  }
  unsigned key_size() const { return Config::kLongestKey == aes::k128 ? 1U : +order_.key_size; }
  Stream<PairAddress> read() const {
    const bool ring_never_waits = Config::kUnrolled && results_.storing() && !modes().counting();
    return fetcher_.read(in_sponge() || ring_never_waits);
  }

  // On the bus each function has two words. A write to the first only keeps its operand.
  Instruction accept(const In& in) {
    const bool custom = Config::has(kRegisters | kAddresses) && in.instruction.valid;
    const bool mapped = Config::has(kMapped) && in.selected && !served_ && ready_ && !custom;
    const bool keeps = in.request.write && !in.request.word.bit(0);
    Instruction next{Bit(mapped), Bits<10>(keeps ? kNothing : in.request.word / 2), operand_,
                     in.request.value};
    if (custom || !Config::has(kMapped)) {
      next = in.instruction;
      next.valid = custom && ready_;
    }
    if (mapped && keeps) operand_ = in.request.value;
    served_ = in.selected && (served_ || mapped);
    if (next.valid) mapped_ = mapped;
    return next;
  }

  void move_data(const In& in, const Instruction& next, bool got) {
    const bool advance = advances(), leaves = ring_.finished() && advance;
    const bool seeds = Config::kModes && next.is(Operation::kSeed);
    const bool puts = Config::has(kMapped | kRegisters) && next.is(Operation::kPut);
    Stream<Pair> pair = fetcher_.arrival(in.ram_data);
    const Modes::Events events{seeds, pair.valid != 0, leaves, ring_.waiting(), order_.pair};
    if (puts || seeds || next.is(Operation::kKey) || !Config::has(kAddresses)) {
      pair = {Bit(puts), pair_of(next.first, next.second)};
    }
    order_.pair = pair.data;
    order_.key = next.is(Operation::kKey);
    order_.absorb = pair.valid && in_sponge();
    order_.take = got && in_sponge() && results_.at_high_word();
    pair.valid = pair.valid && !in_sponge();

    if (Config::has(kAddresses)) {
      const bool block_used = modes().counting() ? leaves : ring_.enters(advance);
      fetcher_.tick(read().valid && in.read_ready, block_used, in.ram_data, stores(in));
    }
    results_.tick(got, leaves, modes().leaving(pick(in.exits, key_size() - 1)));
    ring_.tick(advance, modes().entering(pair, ring_.waiting()), in.first_key, 8 + 2 * key_size());
    if (Config::kModes) modes_.tick(events);
  }

  void open_job(const In& in, const Instruction& next) {
    const bool from_seed = Config::kModes && next.is(Operation::kFetchSeeded);
    const bool fetches = from_seed || (Config::has(kAddresses) && next.is(Operation::kFetch));
    refused_ = fetches && (next.first & ~(Region::kMemory - 4)) != Region::kMemory;
    order_.expand = Config::kAes && next.is(Operation::kExpand);
    order_.permute = Config::kKeccak && next.is(Operation::kPermute);
    if (order_.expand) {
      order_.key_size = next.argument();
      ticket_ = next.first;
    }
    if (Config::has(kAddresses) && next.is(Operation::kStore)) results_.store_at(next.first);
    if (!fetches && !next.is(Operation::kBegin)) return;
    inverse_ = next.argument() == Job::kDecrypt;
    sponge_ = next.argument() == Job::kSponge;
    if (Config::has(kAddresses)) fetcher_.start(next.first, fetches ? +next.second : 0, stores(in));
    if (Config::kModes) modes_.open(from_seed, next.argument() == Job::kCount);
    ring_.clear();
    results_.clear();
  }

  static bool stores(const In& in) { return in.request.valid && in.request.write; }
  static constexpr unsigned kNothing = 15;  // no Operation

  Fetcher fetcher_;
  Modes modes_;
  Ring<kStages> ring_;
  Results results_;
  Order order_;
  Pair lane_;
  Word operand_, ticket_;
  Bit inverse_, sponge_, refused_;
  Bit atomic_, timer_;
  Bit ready_, holding_, answering_, gets_, waits_, mapped_, served_;
};

}  // namespace riscv
}  // namespace fulgurite
