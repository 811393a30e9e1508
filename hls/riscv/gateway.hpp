// Register accesses of the host and of the core, one at a time. It hands those below 0x100 on to
// the platform's control slave.
#pragma once

#include "../platform/axi.hpp"
#include "ports.hpp"

namespace fulgurite {
namespace riscv {

using RegisterAddress = Bits<12>;

struct HostRequest {
  Bit awvalid;
  RegisterAddress awaddr;
  Bit wvalid;
  Bits<32> wdata;
  Bits<4> wstrb;
  Bit bready, arvalid;
  RegisterAddress araddr;
  Bit rready;
  FULGURITE_PINS(awvalid, awaddr, wvalid, wdata, wstrb, bready, arvalid, araddr, rready)
};

struct Access {
  Bit valid, from_core, write;
  RegisterAddress address;
  Word value;

  template <class Register>
  bool names() const {
    return address / 4 == Register::kOffset / 4;
  }
  template <class Register>
  bool host_writes() const {
    return valid && !from_core && write && names<Register>();
  }
  template <class Register>
  bool core_writes() const {
    return valid && from_core && write && names<Register>();
  }
  template <class Register>
  bool core_reads() const {
    return valid && from_core && !write && names<Register>();
  }
};

class Gateway {
 public:
  const Access& access() const { return access_; }
  Reply reply() const { return {Bit(answering_ && access_.from_core), {}, access_.value}; }

  axi::LiteResponse host() const {
    const bool taking = access_.valid && !access_.from_core;
    const bool answering = answering_ && !access_.from_core;
    axi::LiteResponse pins;
    pins.awready = pins.wready = Bit(taking && access_.write);
    pins.bvalid = answering && access_.write;
    pins.arready = taking && !access_.write;
    pins.rvalid = answering && !access_.write;
    pins.rdata = pins.rvalid ? +access_.value : 0;  // it may be part of a key
    return pins;
  }

  // The control slave is always ready for one access.
  axi::LiteRequest platform() const {
    axi::LiteRequest pins;
    pins.awvalid = pins.wvalid = Bit(forwarding_ && access_.write);
    pins.arvalid = forwarding_ && !access_.write;
    pins.awaddr = pins.araddr = axi::LiteAddress(access_.address);
    pins.wdata = access_.value;
    pins.wstrb = 0xf;
    pins.bready = pins.rready = Bit(true);
    return pins;
  }

  // `own` is the value of the register that access() names. With `locked`, the host cannot
  // reach the platform, whose registers then read as zero: not idle.
  void tick(const HostRequest& host, const BusRequest& core, const axi::LiteResponse& platform,
            std::uint32_t own, bool locked) {
    const bool dropped = locked && !access_.from_core;
    forwarding_ = access_.valid && access_.address < kPlatformBytes && !dropped;
    if (!busy_) {
      take(host, core);
    } else if (access_.valid) {
      access_.valid = false;
      answering_ = !forwarding_;
      if (answering_) access_.value = own;
    } else if (!answering_) {
      answering_ = platform.bvalid || platform.rvalid;
      if (answering_) access_.value = platform.rdata;
    } else if (access_.from_core || (access_.write ? host.bready : host.rready)) {
      busy_ = answering_ = Bit(false);
    }
  }

 private:
  static constexpr unsigned kPlatformBytes = CoreControl::kOffset;

  // The core leaves gaps between its accesses, so it can go first.
  void take(const HostRequest& host, const BusRequest& core) {
    const bool host_writes = host.awvalid && host.wvalid;
    const RegisterAddress address(host_writes ? +host.awaddr : +host.araddr);
    busy_ = core.valid || host_writes || host.arvalid;
    if (core.valid) {
      access_ = {busy_, Bit(true), core.write, RegisterAddress(core.address()), core.value};
    } else {
      access_ = {busy_, {}, Bit(host_writes), address, host.wdata};
    }
  }

  Access access_;
  Bit busy_, forwarding_, answering_;
};

}  // namespace riscv
}  // namespace fulgurite
