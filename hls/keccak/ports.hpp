// What the Keccak engine's modules say to each other.
#pragma once

#include <array>

#include "../dma/ports.hpp"
#include "layout.hpp"

namespace fulgurite {
namespace keccak {

using dma::kLineBytes;
constexpr unsigned kTagBytes = 16;
constexpr int kNarrowLane = 16, kWideLane = 64;

using Length = Bits<26>;
using Rounds = Bits<5>;
using ByteCount = Bits<5>;  // 0 to 16

// At a rate below 8 bits, a byte is 2^split blocks.
using Split = Bits<2>;
constexpr unsigned bits_in_slice(unsigned split) { return 8U >> split; }

// The cores, in the order that a piece passes them.
enum : unsigned { kStreamCore, kNarrowCore, kWideCore, kCores };

enum Program : unsigned {
  kSponge,
  kShortBatch,  // each message is one block
  kLongBatch,
  kCrypt,
  kSeal,
  kOpen,
  kOpenMasked,
  kUnmask,
  kIsapSeal,
  kIsapOpen,
  kKmac,
  kLongKeyKmac,  // the key has a second part
};
using MessageCount = Bits<16>;

// The mask over unchecked plaintext is squeezed from Keccak-p[1600, 12], ten lines at a time.
constexpr unsigned kMaskRounds = 12, kMaskLines = 10;

struct Segment {
  Bit local;
  Bits<32> address;
  Length bytes;
  FULGURITE_PINS(local, address, bytes)
};

// What a command reads, in order, and writes. Any of them may be empty.
struct Transfers {
  std::array<Segment, 4> reads;
  MessageCount rows;  // of a read
  Bits<32> stride;
  Segment write;
  FULGURITE_PINS(reads, rows, stride, write)
};

struct Job {
  Bits<4> program;
  Bit wide, resume;
  Bit closes;  // the padding ends with a 1
  Bit masked;
  MessageCount more_messages;  // after the first
  Length length, associated_length, output_length;
  Bits<8> block_bytes;
  Split split;
  Bits<8> suffix;
  Rounds hash_rounds, stream_rounds, key_rounds, bit_rounds;  // ISAP's sH, sE, sK and sB
  Bits<8> trailer_length;                                     // KMAC's
  Bits<2> second_line;
  FULGURITE_PINS(program, wide, resume, closes, masked, more_messages, length, associated_length,
                 output_length, block_bytes, split, suffix, hash_rounds, stream_rounds, key_rounds,
                 bit_rounds, trailer_length, second_line)
};

// What a keyed job absorbs that does not come from memory.
struct Operands {
  Line key, nonce;      // for KMAC, the halves of a slot
  Bits<56> parameters;  // the initial value, after its domain byte
  FULGURITE_PINS(key, nonce, parameters)
};

enum Source : unsigned { kZeros, kMemory, kKey, kNonce, kHeld, kInitialValue, kDelimiter };
enum Sink : unsigned { kNowhere, kWrite, kHold, kCheck };

enum Action : unsigned {
  kPass,
  kAbsorb,     // adds the piece to the state
  kSqueeze,    // adds the state to the piece
  kClear,      // zeroes the state
  kClearTail,  // zeroes the last 16 bytes of f[400]'s state
};

// A core acts on a line of its state, and then runs `rounds` rounds.
struct Order {
  Bits<3> action;
  Bits<4> line;  // the Planner's to fill in
  Rounds rounds;
  FULGURITE_PINS(action, line, rounds)
};
using Orders = std::array<Order, kCores>;

// A run of bytes from one source, in blocks. The rounds of its orders follow each whole block.
struct Phase {
  Bits<3> source;
  Bits<2> domain;  // of an initial value
  Length length;
  Bits<8> block_bytes;
  Bits<4> first_line;  // where in the state a block begins
  Bits<4> lead;        // bytes of the phase before that come first
  Split split;
  Bit rekeys;      // as ISAP: a byte's top bit first, and `key_rounds` after the last bit
  Bits<8> suffix;  // the padding's first byte, or 0 for none
  Bit closes;      // the padding ends with a 1
  Bit gathers;     // the block stays in the core's buffer
  Bit masks;       // the wide core goes through its own block, a line a piece
  Orders orders;
  Rounds key_rounds;
  Bits<2> sink;
  Bit reports;  // the sequencer waits until its last piece has passed
  FULGURITE_PINS(source, domain, length, block_bytes, first_line, lead, split, rekeys, suffix,
                 closes, gathers, masks, orders, key_rounds, sink, reports)
};

// Where a piece belongs, and what is to be done with it.
struct Route {
  ByteCount count;  // bytes of text; padding follows them
  Split split;
  Bit ends_block;
  Orders orders;  // each core takes the first, and passes on the rest
  Bits<2> sink;
  Bit reports;
  FULGURITE_PINS(count, split, ends_block, orders, sink, reports)
};

// How to make a piece.
struct Cut {
  Bits<3> source;
  Bits<2> domain;
  Bits<4> spare;  // unused bytes at the end of the source's previous line
  Bit needs_line, spends_line;
  Bit rekeys;
  Bits<3> first_bit;  // of a slice, in its byte
  Bits<8> suffix;     // goes right after the text
  Stream<Bits<4>> closing_byte;
  Route route;
  FULGURITE_PINS(source, domain, spare, needs_line, spends_line, rekeys, first_bit, suffix,
                 closing_byte, route)
};

struct Piece {
  Line data;
  Route route;
  FULGURITE_PINS(data, route)
};

// A strobe for each of a line's first `count` bytes.
inline unsigned first_bytes(unsigned count) { return ~(~0U << count) & 0xffffU; }

// Such an order must not reach a core before the last clock of its permutation.
inline bool touches_state(const Order& order, bool ends_block) {
  return order.action != kPass && (order.action != kAbsorb || ends_block);
}

}  // namespace keccak
}  // namespace fulgurite
