"""What a repeated call costs the host, where that is exact."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fulgurite import tax

KEY = bytes(range(32))


def costs(ol, call):
    split = tax.measure(ol, call, repeats=2)
    assert (split.register_accesses, split["allocation"].count) == (3, 0)
    return {name: amount for name, amount in split.amounts.items() if amount}


@pytest.mark.parametrize("secure", [False, True], ids=["plain", "secure"])
def test_arrays_move_once_each_way_and_device_tensors_never(ol, samples, secure):
    layer = samples(0).layer((8, 32, 32), 16, 1, 8)
    x = layer.pop("x")
    with ol.aes.xts(KEY) as held:
        key = held if secure else None
        inward = dict.fromkeys(("copied in", "flushed"), x.nbytes)
        outward = dict.fromkeys(("copied out", "invalidated"), 2 * x.nbytes)
        assert costs(ol, lambda: ol.conv.conv2d(x, **layer, key=key)) == inward | outward
        placed = ol.conv.to_device(x, key=key)
        assert costs(ol, lambda: ol.conv.conv2d(placed, **layer, key=key)) == {}


@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
@pytest.mark.parametrize("changed", ["w", "bias", "shift"])
def test_numbers_that_change_in_place_are_packed_again(ol, reference, samples, changed, key):
    layer = samples(1).layer((4, 3, 3), 4, 3, 8)
    before = ol.conv.conv2d(**layer, key=key)
    layer[changed][-1] //= 2
    after = ol.conv.conv2d(**layer, key=key)
    assert_array_equal(after, reference.conv2d(**layer))
    assert not np.array_equal(before, after)
