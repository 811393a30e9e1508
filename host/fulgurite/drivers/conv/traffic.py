"""All that the DMA does for a list: tiles in and out, filters, tables, and the counts of clips."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ...design.engines.conv import TABLE_BYTES, TABLES
from ...design.platform import ROW_BYTES
from ..call import MAX_COMMANDS
from . import transfers
from .chip import SECTOR_BYTES, SECTOR_ROWS, WORD_BYTES, Chip
from .filters import FilterLayout
from .graph import Constant
from .schedule import Access, Memory, Schedule, Stream
from .sectors import ceil_div, pieces
from .tiles import GRAIN, Box, Tile
from .transfers import Loop, Move, Place

TALLIES = 96  # in a sector
TALLY_SECTOR = TALLIES * WORD_BYTES
TALLY_WORDS = GRAIN + 2 * TALLIES  # at the scratchpad's start; word 0 cannot be named
_WEIGHTS_AT = 1 << 20
_DDR_GRAINS = 1024


class TooManyCommandsError(ValueError):
    pass


class Traffic:
    def __init__(self, chip: Chip, region_bytes: dict[str, int]) -> None:
        self._chip = chip
        self.schedule = Schedule()
        self.scratchpad = Memory(chip.scratchpad_words, GRAIN)
        self._weight_ram, self._table_ram = Memory(chip.pages, 1), Memory(TABLES, 1)
        self._ddr = {
            region: Memory(size, ceil_div(size + 1, _DDR_GRAINS))
            for region, size in region_bytes.items()
        }
        self._pages_loaded = 0  # the weight RAM is a ring
        self._first_pages: dict[Hashable, int] = defaultdict(lambda: -chip.pages - 1)
        self._tables: dict[Constant, int] = {}  # the least recently used first
        self.tallies: list[tuple[int, range]] = []  # a layer and its images, for each count

    @property
    def private_rows(self) -> int:
        """That a wipe must cover. Each row also zeroes one word of the tables."""
        pages = min(self._pages_loaded, self._chip.pages)
        words = TABLES * TABLE_BYTES // (2 * WORD_BYTES) if self._tables else 0
        return max(pages * self._chip.page_bytes // ROW_BYTES, words)

    def move_tile(self, tile: Tile, box: Box, place: Place, *, store: bool) -> None:
        if not all(box):
            return
        layout = tile.layout
        row_bytes = layout.slabs * layout.runs * layout.sector_size
        first = box.images.start * layout.height + box.rows.start
        stop = box.images[-1] * layout.height + box.rows.stop
        far = range(place.offset + first * row_bytes, place.offset + stop * row_bytes)
        uses = [
            Access(self.scratchpad, tile.extent(box.images, box.rows), not store),
            Access(self._ddr[place.region], far, store),
        ]
        stream = Stream.STORES if store else Stream.LOADS
        self._add(stream, transfers.tile_move(tile, box, place), uses)

    def hold_filters(
        self, constant: Constant, layout: FilterLayout, rows: range
    ) -> tuple[int, list[Access]]:
        """Has those rows in the weight RAM. Gives where they start, and what reading them uses."""
        ring = self._chip.pages
        pages = range(rows.start // SECTOR_ROWS, ceil_div(rows.stop, SECTOR_ROWS))
        key = constant.region, constant.first_sector, pages
        if self._first_pages[key] < self._pages_loaded - ring:
            self._first_pages[key] = self._pages_loaded
            # In pieces, so that a large block can start to load before the last one has been used.
            size = ceil_div(len(pages), max(8 * len(pages) // ring, 1))
            for piece in pieces(pages, size):
                self._load_pages(constant, layout, piece)
        first = self._first_pages[key] % ring
        spans = range(first, min(first + len(pages), ring)), range(first + len(pages) - ring)
        row = first * SECTOR_ROWS + rows.start % SECTOR_ROWS
        return row, [Access(self._weight_ram, span) for span in spans]

    def hold_table(self, constant: Constant) -> tuple[int, Access]:
        slot = self._tables.pop(constant, None)
        if slot is None:
            full = len(self._tables) == TABLES
            slot = self._tables.pop(next(iter(self._tables))) if full else len(self._tables)
            local = _WEIGHTS_AT + self._chip.weight_rows * ROW_BYTES + slot * TABLE_BYTES
            loop = Loop(TABLE_BYTES // SECTOR_BYTES, SECTOR_BYTES, 1, 1)
            move = Move(_place(constant, 0), local, SECTOR_BYTES, [loop])
            self._add(
                Stream.CONSTANTS, move, [Access(self._table_ram, range(slot, slot + 1), True)]
            )
        self._tables[constant] = slot
        return slot, Access(self._table_ram, range(slot, slot + 1))

    def tally(self, layer: int, images: range) -> tuple[int, Access]:
        """The word for the count of the command that comes next."""
        if len(self.tallies) % TALLIES == 0:
            self.store_tallies()
        word = GRAIN + len(self.tallies) % (2 * TALLIES)
        self.tallies.append((layer, images))
        return word, Access(self.scratchpad, range(word, word + 1), True)

    def store_tallies(self) -> None:
        """The sector of the latest."""
        if self.tallies:
            sector = (len(self.tallies) - 1) // TALLIES
            first = GRAIN + sector % 2 * TALLIES
            place = Place("tallies").after(sector, TALLY_SECTOR)
            move = Move(place, first * WORD_BYTES, TALLY_SECTOR, [])
            self._add(Stream.STORES, move, [Access(self.scratchpad, range(first, first + TALLIES))])

    def check_length(self) -> None:
        if len(self.schedule) >= MAX_COMMANDS - 2:
            raise TooManyCommandsError(
                "at this size, one image needs more commands than a list holds"
            )

    def _load_pages(self, constant: Constant, layout: FilterLayout, pages: range) -> None:
        ring = self._chip.pages
        while pages:
            first = self._pages_loaded % ring
            piece, pages = pages[: ring - first], pages[ring - first :]
            self._pages_loaded += len(piece)
            uses = [Access(self._weight_ram, range(first, first + len(piece)), True)]
            for move in self._page_moves(constant, layout, piece, first):
                self._add(Stream.CONSTANTS, move, uses)

    def _page_moves(
        self, constant: Constant, layout: FilterLayout, pages: range, first: int
    ) -> Iterator[Move]:
        page, blocks = self._chip.page_bytes, layout.unit_blocks
        local = _WEIGHTS_AT + first * page
        if not layout.stored or blocks == 1:
            loop = Loop(len(pages) * blocks, page // blocks, 1, 1)
            yield Move(_place(constant, pages.start * blocks), local, SECTOR_BYTES, [loop])
            return
        size = layout.block_rows // SECTOR_ROWS  # stored blocks follow each other whole
        for unit in range(pages.start // size, ceil_div(pages.stop, size)):
            start, stop = max(pages.start, unit * size), min(pages.stop, (unit + 1) * size)
            for block in range(blocks):
                if (sector := (unit * blocks + block) * size + start % size) < layout.sectors:
                    at = local + (start - pages.start) * page + block * SECTOR_BYTES
                    loop = Loop(stop - start, page, 1, 1)
                    yield Move(_place(constant, sector), at, SECTOR_BYTES, [loop])

    def _add(self, stream: Stream, move: Move, uses: Sequence[Access]) -> None:
        chip = self._chip
        for each in transfers.commands(
            move, store=stream == Stream.STORES, encrypted=chip.encrypted
        ):
            clocks = chip.transfer_clocks(each.rows * each.row_bytes / WORD_BYTES, each.rows)
            self.schedule.add(stream, each, clocks, None, uses)
        self.check_length()


def _place(constant: Constant, sector: int) -> Place:
    return Place(constant.region).after(constant.first_sector + sector, SECTOR_BYTES)
