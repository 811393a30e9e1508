// The scratchpad's switches and its wiper. The banks are Rams beside it.
//
// In one clock it serves the engine's reads, one engine write, and a 16-byte line each way for the
// DMA. The engine never waits; the DMA waits when it needs one of the same banks.
#pragma once

#include "layout.hpp"
#include "read_switch.hpp"
#include "write_switch.hpp"

namespace fulgurite {
namespace scratchpad {

template <class Config>
class Scratchpad {
  using Reading = ReadSwitch<Config>;
  using Writing = WriteSwitch<Config>;

 public:
  struct In {
    Dispatch command;
    typename Reading::WordReads read;
    typename Reading::LineReads line_read;
    WordWrite write;
    LineWrite line_write;
    Stream<dma::Burst> dma_read;
    dma::WriteRequest dma_write;
    typename Reading::BankData bank_data;
    FULGURITE_PINS(command, read, line_read, write, line_write, dma_read, dma_write, bank_data)
  };
  struct Out {
    typename Reading::Words word;
    typename Reading::Lines line;
    dma::ReadResponse dma_read;
    dma::WriteResponse dma_write;
    typename Reading::BankReads bank_read;
    typename Writing::BankWrites bank_write;
    PrivateWrite private_write;
    Bit wiped;
    FaultCode fault;
    FULGURITE_PINS(word, line, dma_read, dma_write, bank_read, bank_write, private_write, wiped,
                   fault)
  };

  Out outputs() const {
    return {reads_.words(),          reads_.lines(), reads_.response(),
            writes_.response(),      reads_.banks(), writes_.banks(),
            writes_.private_write(), wiped_,         fault_};
  }

  void tick(const In& in) {
    if (reads_.out_of_range() || writes_.out_of_range()) fault_ = platform::Fault::kLocalAddress;
    if (in.write.enable && in.line_write.words != 0) fault_ = platform::Fault::kCollision;
    reads_.tick(in.read, in.line_read, in.dma_read, in.bank_data);
    writes_.tick(wiping_, in.write, in.line_write, in.dma_write);

    wiped_ = wiping_.valid && wiping_.data == 0;
    if (wiped_) wiping_.valid = false;
    if (wiping_.valid) wiping_.data -= 1;
    if (in.command.is(Wipe::kOpcode)) {
      const unsigned last_row = Wipe::decode(in.command.words).rows - 1;
      wiping_ = {Bit(last_row < Config::kWipeRows), RowNumber(last_row)};
      if (!wiping_.valid) fault_ = platform::Fault::kBadCommand;
    }
  }

 private:
  Reading reads_;
  Writing writes_;
  Stream<RowNumber> wiping_;
  Bit wiped_;
  FaultCode fault_;
};

}  // namespace scratchpad
}  // namespace fulgurite
