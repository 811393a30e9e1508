#pragma once

#include "cpu_common.h"
