// The control slave: the doorbell, the status of a run, its counters and the interrupt.
//
// A run ends when the queue has finished, or after a fault once the bus has drained. Between runs
// `clear` holds the queue, the DMA and the engines in reset, so none of them has abort logic, and
// no round key outlives its list. The AXI master stays out of reset until the record is written.
#pragma once

#include <array>

#include "counters.hpp"
#include "lite_slave.hpp"
#include "nameplate.hpp"
#include "ports.hpp"
#include "record_writer.hpp"

namespace fulgurite {
namespace platform {

// `Units` has a bit for each unit that the overlay has.
template <unsigned Units, int FaultPins>
class Control {
 public:
  struct In {
    axi::LiteRequest host;
    Progress progress;
    Bit bus_moved, bus_halted;
    dma::WriteResponse record;
    std::array<FaultCode, FaultPins> faults;
    Bits<32> description;
    FULGURITE_PINS(host, progress, bus_moved, bus_halted, record, faults, description)
  };
  struct Out {
    axi::LiteResponse host;
    Bit interrupt, clear, idle, halt;
    List list;
    dma::WriteRequest record;
    RegisterAccess idle_write;  // for the key slots
    DescriptionWord description_index;
    FULGURITE_PINS(host, interrupt, clear, idle, halt, list, record, idle_write, description_index)
  };

  Out outputs() const {
    RegisterAccess write = slave_.write();
    write.valid = write.valid && !busy_;
    const std::uint64_t outcome = std::uint64_t{dispatched_} << 32 | status_.encode();
    const dma::WriteRequest record = writer_.request(record_page_, counters_.record(outcome));
    return {slave_.response(), interrupt_, Bit(!running_), Bit(!busy_),
            halting_,          list_,      record,         write,
            index_.word};
  }

  void tick(const In& in) {
    const RegisterAccess write = slave_.write();
    const RegisterAccess read = slave_.read();
    slave_.tick(in.host, register_value(read, in.description));
    interrupt_ = gie_.enable && isr_.status != 0;
    if (read.is<Ctrl>()) done_ = false;

    if (write.is<Gie>()) gie_ = Gie::decode(write.value);
    if (write.is<Ier>()) ier_ = Ier::decode(write.value);
    if (write.is<Isr>()) isr_.status = isr_.status ^ Isr::decode(write.value).status;
    if (write.is<DescriptionIndex>()) index_ = DescriptionIndex::decode(write.value);
    if (running_) {
      run(in, write.is<Abort>() && Abort::decode(write.value).request);
    } else if (busy_) {
      write_record(in);
    } else {
      prepare(write);
    }
  }

 private:
  void prepare(const RegisterAccess& write) {
    if (write.is<ListAddress>()) list_.first = write.value / kCommandBytes;
    if (write.is<ListCount>()) list_.count = ListCount::decode(write.value).count;
    if (write.is<RecordAddress>()) record_page_ = write.value / kRecordAlignment;

    // After a reset the doorbell is dead, so no list runs on half a key.
    const bool rung = write.is<Doorbell>() && record_page_ != 0;
    if (rung) {
      const Doorbell doorbell = Doorbell::decode(write.value);
      list_.first = doorbell.first;
      if (doorbell.count != 0) list_.count = doorbell.count;
    }
    if (rung || (write.is<Ctrl>() && Ctrl::decode(write.value).start)) {
      running_ = busy_ = Bit(true);
      done_ = recorded_ = Bit(false);
      wants_record_ = rung;
      status_ = {};
      counters_ = {};
    }
  }

  static FaultCode fault_among(const In& in, FaultCode fault) {
    for (const FaultCode& raised : in.faults) {
      if (raised != Fault::kNone) fault = raised;
    }
    return fault;
  }

  void run(const In& in, bool abort) {
    const Bits<kUnits> working(in.progress.working & Units);
    counters_.count(working, in.bus_moved);

    const FaultCode fault = fault_among(in, FaultCode(abort ? Fault::kAborted : Fault::kNone));
    const bool ended = halting_ ? in.bus_halted : in.progress.finished;
    if (!halting_) {
      dispatched_ = in.progress.dispatched;
      status_.units = working;
    }
    if (ended) {
      running_ = false;
      halting_ = false;
      if (wants_record_) writer_.start();
      if (!wants_record_) finish();
    } else if (!halting_ && fault != Fault::kNone) {
      halting_ = true;
      status_.code = fault;
    }
  }

  // The engines are in reset by now, so a fault can only be the bus's.
  void write_record(const In& in) {
    if (!writer_.tick(in.record)) return;
    const FaultCode fault = fault_among(in, {});
    recorded_ = fault == Fault::kNone;
    if (status_.code == Fault::kNone) status_.code = fault;
    finish();
  }

  void finish() {
    busy_ = false;
    done_ = true;
    isr_.status = isr_.status | ier_.enable;
  }

  std::uint32_t register_value(const RegisterAccess& read, Bits<32> description) const {
    if (read.is<Ctrl>()) return Ctrl{busy_, done_, Bit(!busy_), done_, recorded_}.encode();
    if (read.is<Gie>()) return gie_.encode();
    if (read.is<Ier>()) return ier_.encode();
    if (read.is<Isr>()) return isr_.encode();
    if (read.is<ListAddress>()) return list_.first * kCommandBytes;
    if (read.is<ListCount>()) return list_.count;
    if (read.is<Status>()) return status_.encode();
    if (read.is<Dispatched>()) return dispatched_;
    if (read.is<Format>()) return Format::kVersion;
    if (read.is<DescriptionIndex>()) return index_.encode();
    if (read.is<Description>()) return description;
    if (read.is<RecordAddress>()) return record_page_ * kRecordAlignment;
    if (read.is<CyclesLow>()) return static_cast<std::uint32_t>(counters_.cycles());
    if (read.is<CyclesHigh>()) return static_cast<std::uint32_t>(counters_.cycles() >> 32);
    return read.is<BusCycles>() ? static_cast<std::uint32_t>(counters_.bus_cycles()) : 0;
  }

  LiteSlave slave_;
  Bit running_, halting_, done_, interrupt_;
  Bit busy_;  // running, or writing the record
  Bit wants_record_, recorded_;
  RecordPage record_page_;
  RecordWriter<bits_for(Units) - 1> writer_;
  Gie gie_;
  Ier ier_;
  Isr isr_;
  DescriptionIndex index_;
  List list_;
  Status status_;
  CommandCount dispatched_;
  Counters<Units> counters_;
};

}  // namespace platform
}  // namespace fulgurite
