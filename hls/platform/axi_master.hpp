// The overlay's one AXI4 master: bursts of 16-byte lines in, bursts of bus beats out.
//
// It never stalls the bus. Whoever reads has room for the data before asking, and whoever writes
// has the whole burst at hand. After `halt` it takes no new burst, and reports `halted` once the
// old ones have been answered. A list's record comes when the DMA is in reset, so the two never
// vie.
#pragma once

#include <array>

#include "../common/select.hpp"
#include "../common/skid.hpp"
#include "../dma/ports.hpp"
#include "axi.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace platform {

template <int BusBits>
class AxiMaster {
  static_assert(BusBits == 64 || BusBits == 128, "a line is one or two beats");

 public:
  struct In {
    axi::Response<BusBits> bus;
    Bit halt;
    Stream<dma::Burst> fetch, read;
    dma::WriteRequest write, record;
    FULGURITE_PINS(bus, halt, fetch, read, write, record)
  };
  struct Out {
    axi::Request<BusBits> bus;
    Bit fetch_ready;
    Stream<Line> fetched;
    dma::ReadResponse read;
    dma::WriteResponse write;
    Bit moved, halted;
    FaultCode fault;
    FULGURITE_PINS(bus, fetch_ready, fetched, read, write, moved, halted, fault)
  };

  Out outputs() const {
    Out out;
    drive_addresses(out.bus);
    drive_data(out.bus);
    out.fetch_ready = can_read() && fetch_turn_;
    out.fetched = received_[kFetchId].line;
    out.read = {Bit(can_read() && !fetch_turn_), received_[kDataId].line};
    out.write = {Bit(can_write()), Bit(can_take_line()), written_};
    out.moved = moved_;
    out.halted = halting_ && reads_open_ == 0 && writes_open_ == 0;
    out.fault = fault_;
    return out;
  }

  void tick(const In& in) {
    moved_ = in.bus.rvalid || (outgoing_.head().valid && in.bus.wready);
    tick_reads(in);
    tick_writes(in);
    if (in.bus.rvalid && in.bus.rresp != axi::kOkay) fault_ = Fault::kBusRead;
    if (in.bus.bvalid && in.bus.bresp != axi::kOkay) fault_ = Fault::kBusWrite;
    halting_ = in.halt;
  }

 private:
  static constexpr unsigned kBeats = 128 / BusBits;  // in a line
  static constexpr unsigned kBusWords = BusBits / 64;
  static constexpr unsigned kDataId = 0, kFetchId = 1;
  using OpenCount = Bits<6>;

  // Beats of the two IDs may interleave, so each gathers its own line.
  struct Gatherer {
    Stream<Line> line;
    Bit second_beat;

    void tick(bool valid, const Wide<BusBits>& beat) {
      line.valid = valid && (kBeats == 1 || second_beat);
      if (!valid) return;
      line.data.word[0] = kBeats == 1 ? beat.word[0] : line.data.word[1];
      line.data.word[1] = beat.word[kBusWords - 1];
      second_beat = kBeats == 2 && !second_beat;
    }
  };

  static bool full(OpenCount open) { return open.bit(5); }
  bool can_read() const { return !reading_.valid && !halting_ && !full(reads_open_); }
  bool can_write() const { return !writing_.valid && !halting_ && !full(writes_open_); }
  bool can_take_line() const { return outgoing_.ready() && bursts_unfilled_ != 0; }
  bool last_beat_of_line() const { return kBeats == 1 || second_beat_; }

  void drive_addresses(axi::Request<BusBits>& bus) const {
    bus.arvalid = reading_.valid;
    bus.arid = read_id_;
    bus.araddr = std::uint64_t{reading_.data.line} * dma::kLineBytes;
    bus.arlen = reading_.data.more * kBeats + (kBeats - 1);
    bus.awvalid = writing_.valid;
    bus.awaddr = std::uint64_t{writing_.data.line} * dma::kLineBytes;
    bus.awlen = writing_.data.more * kBeats + (kBeats - 1);
    bus.arsize = bus.awsize = Bits<3>(bits_for(BusBits / 8 - 1));
    bus.arburst = bus.awburst = Bits<2>(axi::kIncrementingBurst);
    bus.arcache = bus.awcache = Bits<4>(axi::kBufferableModifiable);
    bus.rready = bus.bready = Bit(true);
  }

  void drive_data(axi::Request<BusBits>& bus) const {
    const dma::WriteLine& line = outgoing_.head().data;
    bus.wvalid = outgoing_.head().valid;
    for (unsigned i = 0; i < kBusWords; ++i) {
      bus.wdata.word[i] = pick(line.data.word, i + second_beat_);
    }
    bus.wstrb = second_beat_ ? line.strobes >> 8 : line.strobes;
    bus.wlast = line.last && last_beat_of_line();
  }

  void tick_reads(const In& in) {
    const Stream<dma::Burst> offer = choose(fetch_turn_, in.fetch, in.read);
    const bool taken = offer.valid && can_read();
    if (in.bus.arready) reading_.valid = false;
    if (taken) {
      reading_ = offer;
      read_id_ = fetch_turn_ ? +kFetchId : +kDataId;
    }
    // Commands go first. The turn rests with them while the DMA is quiet, which saves a clock.
    fetch_turn_ = in.fetch.valid || !in.read.valid;
    reads_open_ = reads_open_ + taken - (in.bus.rvalid && in.bus.rlast);
    for (unsigned id = 0; id < received_.size(); ++id) {
      received_[id].tick(in.bus.rvalid && in.bus.rid == id, in.bus.rdata);
    }
  }

  void tick_writes(const In& in) {
    const dma::WriteRequest offer = choose(in.record.line.valid, in.record, in.write);
    const bool taken = offer.burst.valid && can_write();
    const bool line_taken = offer.line.valid && can_take_line();
    const bool beat_sent = outgoing_.head().valid && in.bus.wready;
    if (in.bus.awready) writing_.valid = false;
    if (taken) writing_ = offer.burst;

    outgoing_.tick({Bit(line_taken), offer.line.data}, beat_sent && last_beat_of_line());
    if (beat_sent) second_beat_ = !last_beat_of_line();
    bursts_unfilled_ = bursts_unfilled_ + taken - (line_taken && offer.line.data.last);
    writes_open_ = writes_open_ + taken - in.bus.bvalid;
    written_ = in.bus.bvalid;
  }

  Stream<dma::Burst> reading_, writing_;
  Bit read_id_, fetch_turn_;
  std::array<Gatherer, 2> received_;
  Skid<dma::WriteLine> outgoing_;
  Bit second_beat_, written_;
  OpenCount reads_open_, writes_open_, bursts_unfilled_;
  Bit moved_, halting_;
  FaultCode fault_;
};

}  // namespace platform
}  // namespace fulgurite
