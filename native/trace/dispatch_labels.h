// Reads the dispatches in finished records of submissions, and puts labels around them, without decoding any
// time. lib/format/submission-record.ts does the same for a saved trace.

#pragma once

#include <vector>

#include "trace/names.h"

namespace gpu_tracer {

// Appends the name of each dispatch in the records of one submit to `kernels`. It stops at a copy of query
// results, because a dispatch after that is Dawn's own, which converts timestamps to nanoseconds.
void listDispatches(const Bytes& records, Names& names, std::vector<NameId>& kernels);

// Returns the records with a label around each of their first `count` dispatches, and adds to `zones` how
// many labels that made. A label has its dispatch's times, so a dispatch that was dropped gets none.
Bytes labelDispatches(const Bytes& records, const NameId* labels, size_t count, uint32_t& zones);

}  // namespace gpu_tracer
