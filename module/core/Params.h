// A call's parameters, handled by their description alone.
#pragma once

#include <cstddef>
#include <span>

#include "EasyPlugin.h"
#include "os/Status.h"

namespace easy {

// Fills `whole` from a struct that a host of any version passed, or from none. What it lacks is zero.
Status Widen(const void* given, void* whole, size_t wholeSize);

// Checks every field against its limits.
Status Validate(const Easy_Shape& shape, const void* params);

// Of the struct with all its texts and lists.
size_t WholeSize(const Easy_Shape& shape, const void* params);

// Copies all that into `room`, which has that size. A number that cannot be 0, and was left out, has its
// fallback there.
void CopyParams(const Easy_Shape& shape, const void* params, std::span<std::byte> room);

}  // namespace easy
