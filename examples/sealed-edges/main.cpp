// Reads a key of 32 bytes and then a 32 x 32 RGB frame from standard input, and writes 8 KiB of
// ciphertext: the four Sobel responses of each pixel, as 16-bit numbers.
#include <cstdio>
#include <vector>

#include "sealed_edges.hpp"

using fulgurite::stream::Word;

// Across, down, and along the two diagonals.
constexpr int kSobel[4][9] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1},
                              {-1, -2, -1, 0, 0, 0, 1, 2, 1},
                              {0, 1, 2, -1, 0, 1, -2, -1, 0},
                              {-2, -1, 0, -1, 0, 1, 0, 1, 2}};

static Word pixel(std::uint16_t red, std::uint16_t green, std::uint16_t blue) {
  return Word{red} | Word{green} << 16 | Word{blue} << 32;
}

static void send(Packets& stream, const std::vector<Word>& words) {
  for (const Word& word : words) {
    Beat beat{};
    beat.data = word;
    beat.keep = 0xff;
    beat.last = &word == &words.back();
    stream.write(beat);
  }
}

int main() {
  std::vector<Word> key_words(4), weights, pixels;
  std::uint8_t rgb[kFrameSide * kFrameSide][3];
  if (std::fread(key_words.data(), sizeof(Word), 4, stdin) != 4 ||
      std::fread(rgb, sizeof rgb, 1, stdin) != 1) {
    std::fprintf(stderr, "the input is 32 bytes of key, then %zu of RGB\n", sizeof rgb);
    return 1;
  }

  for (const auto& filter : kSobel) {
    weights.push_back(fulgurite::stream::scale_word(0, 0));
    for (const int weight : filter) weights.push_back(pixel(weight, weight, weight));
  }
  for (const auto& colour : rgb) pixels.push_back(pixel(colour[0], colour[1], colour[2]));

  Packets key, filters, frame, sealed;
  send(key, key_words);
  send(filters, weights);
  send(frame, pixels);
  sealed_edges(key, filters, frame, sealed, 0);

  for (bool last = false; !last;) {
    const Beat beat = sealed.read();
    const Word word = beat.data;
    std::fwrite(&word, sizeof word, 1, stdout);
    last = beat.last;
  }
}
