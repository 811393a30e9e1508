// Cuts packets into items, and feeds the cipher a counter block for each.
//
// Only TLAST shows where the text ends and its tag begins, so decryption runs a beat behind.
#pragma once

#include "../aes/round_key.hpp"
#include "../common/skid.hpp"
#include "gcm_ports.hpp"

namespace fulgurite {
namespace ip {
namespace gcm {

// A packet has at most `MostBeats` of associated data and text.
template <unsigned MostBeats>
class Parser {
 public:
  struct In {
    Bits<32> direction;
    Stream<Beat<128>> beats;
    Bit load;
    aes::KeyWrite key;
    Bit data_ready, advance, lapping;
    FULGURITE_PINS(direction, beats, load, key, data_ready, advance, lapping)
  };
  struct Out {
    Bit start;
    Bit bad_direction;
    Bit beats_ready;
    aes::Token token;
    Stream<Item> item;
    FULGURITE_PINS(start, bad_direction, beats_ready, token, item)
  };

  Out outputs() const {
    aes::Token token;
    token.live = live_;
    token.state = whitened_;
    return {Bit(!started_), bad_direction_, Bit(beats_.ready()), token, item_};
  }

  void tick(const In& in) {
    const bool reads = kind_ == kHeader || kind_ == kAssociated || kind_ == kText;
    if (in.advance && !in.lapping) live_ = false;
    const bool go = !live_ && in.data_ready && (!reads || beats_.head().valid);
    item_.valid = false;
    if (go) step(beats_.head().data, in.direction.bit(0));
    beats_.tick(in.beats, go && reads);
    first_key_.tick(in.load, in.key);
    started_ = true;
    bad_direction_ = in.direction > 1;
  }

 private:
  static unsigned tail_of(Bits<16> keep) {
    unsigned tail = 0;
    for (unsigned i = 1; i < 16; ++i) tail |= keep.bit(i - 1) && !keep.bit(i) ? i : 0;
    return tail;
  }

  void step(const Beat<128>& beat, bool decrypt) {
    const unsigned kind = kind_;
    const bool has_text = beat.keep.bit(0) && (holding_ || !decrypt);
    const bool is_payload = kind == kAssociated || (kind == kText && has_text);
    const bool overflows = is_payload && stored_ == MostBeats;
    item_.data.data = data_of(beat, decrypt);
    item_.valid = is_payload ? !overflows : kind != kText;
    live_ = item_.valid;
    whitened_ = aes::with_count(nonce_, count_) ^ first_key_.of(aes::kData);
    if (is_payload && !overflows) stored_ += 1;
    wrong_length_ = wrong_length_ || overflows;

    kind_ = kind == kClose ? +kHeader : kind + 1;
    if (kind == kHeader) open(beat);
    if (kind == kAssociated) associate();
    if (kind == kText) take_text(beat, has_text, decrypt);
    if (kind == kLengths) count_ = 1;
    if ((kind == kHeader || kind == kAssociated) && beat.last) {
      wrong_length_ = wrong_length_ || decrypt || kind_ != kText || !beat.keep.bit(15);
      kind_ = kLengths;
    }
    if (kind == kHeader || kind == kAssociated || kind == kText) hole_ = beat.bad;

    item_.data.kind = kind;
    item_.data.tail = tail_;
    item_.data.status = (wrong_length_ ? kWrongLength : 0) | (hole_ ? kHole : 0);
  }

  Block data_of(const Beat<128>& beat, bool decrypt) const {
    if (kind_ == kLengths) return aes::lengths_block(associated_bytes_, text_beats_ << 4 | tail_);
    const bool from_held = kind_ == kTag || (kind_ == kText && decrypt);
    unsigned keep = kind_ == kText ? +beat.keep : 0xffffU;
    if (kind_ == kHeader) keep = low_mask(kStatusBit / 8);
    if (kind_ == kAssociated && associated_left_ == 0) keep = final_keep(associated_bytes_ % 16);
    return kept(choose(from_held, held_, beat.data), keep);
  }

  void open(const Beat<128>& beat) {
    nonce_ = aes::with_count(beat.data, 0);
    count_ = 2;
    associated_bytes_ = beat.data.field<kAssociatedLengthBit, 16>();
    associated_left_ = (associated_bytes_ - 1) / 16;
    kind_ = associated_bytes_ == 0 ? kText : kAssociated;
    stored_ = 0;
    text_beats_ = 0;
    tail_ = 0;
    holding_ = false;
    wrong_length_ = false;
  }

  void associate() {
    kind_ = associated_left_ == 0 ? kText : kAssociated;
    associated_left_ -= 1;
  }

  void take_text(const Beat<128>& beat, bool has_text, bool decrypt) {
    const bool full = beat.keep.bit(15);
    count_ += has_text;
    text_beats_ += has_text && full;
    tail_ = tail_of(beat.keep);
    if (decrypt && !holding_ && !full) wrong_length_ = true;  // too short for a tag
    held_ = aes::fill_tail(beat.data, beat.keep, held_);
    holding_ = true;
    kind_ = beat.last ? kLengths : kText;
  }

  Skid<Beat<128>> beats_;
  aes::RoundKey first_key_;
  Bit started_, bad_direction_;
  Bits<3> kind_;  // of the next item
  Block nonce_;
  Bits<bits_for(MostBeats + 2)> count_, stored_, text_beats_;
  Bits<16> associated_bytes_;
  Bits<12> associated_left_;  // beats after the next
  Bits<4> tail_;
  Block held_;
  Bit holding_, wrong_length_, hole_;
  Bit live_;
  Block whitened_;
  Stream<Item> item_;
};

}  // namespace gcm
}  // namespace ip
}  // namespace fulgurite
