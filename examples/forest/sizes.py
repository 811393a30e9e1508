"""What the hardware holds, as in ports.hpp and nodes.hpp, and the limits that follow."""

RECORD_WORDS = 512  # of 8 bytes, in each lane
PIECE_WORDS = 512

TEST_BITS = 20  # of a branch: a rank, and below it a column's number
COLUMN_BITS = range(5, 11)
WEIGHT_BITS = 15  # of a leaf: a weight, and below it a class's number
COMPLETE_DEPTH = 10
COMPLETE_WEIGHT_BITS = 11

MOST_CLASSES = 128
MOST_DEPTH = 512  # a piece holds a whole path
MOST_TREES = 1 << 16  # a vote has 32 bits
