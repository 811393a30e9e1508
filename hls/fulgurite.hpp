// The stream kernels, for a design of your own. They are in namespace fulgurite::stream.
#pragma once

#include "stream/aes_xts.hpp"
#include "stream/axis_beat.hpp"
#include "stream/conv2d.hpp"
#include "stream/ntt.hpp"
#include "stream/sponge.hpp"
