// The numbers of the trace format, which docs/reference/trace-format.md specifies. lib/format/records.ts has
// the same for TypeScript, and test/format/mirrors.test.js fails if the two differ.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpu_tracer {

using Bytes = std::vector<uint8_t>;
// A zone name's number in its process. See Names.
using NameId = uint16_t;

constexpr uint32_t kFormatVersion = 2;
constexpr size_t kChunkHeaderBytes = 24;
// Type (1), payload length (3), checksum (4). The checksum is filled in when the record goes to a file.
constexpr size_t kRecordHeaderBytes = 8;
// Longer text is cut.
constexpr size_t kMaxTextBytes = 4096;
constexpr size_t kMaxNames = 65536;

enum class RecordType : uint8_t {
  kProcess = 1,
  kDevice,
  kQueue,
  kName,
  kClock,
  kSubmission,
  kQueueLabel,
  kWindowBegin,
  kWindowEnd,
  kFrame,
  kWarning,
  kEvicted,
  kEnd,
  kCounter,
  kCounterSample,
  kSegment,
  kUntimedWork,
  kSkipped,
  kSubmissionPart,
  kKernel,
  kThread,
  kStackFrame,
  kHostSpan,
  kSubmitter,
  // Only the source that uses WebGPU's queries writes this.
  kOutstanding,
  kCpuTime,
  // Only TypeScript writes these two.
  kGpuMetrics,
  kSnapshot,
};

// How an attribute's value is encoded. A reader needs only this to skip an attribute that it does not know.
enum class AttributeType : uint8_t { kUnsigned, kSigned, kFloat64, kUint64, kText, kBytes };
// An attribute starts with one number: its key, shifted left by this many bits, plus its type.
constexpr int kAttributeTypeBits = 3;

enum class AttributeKey : uint8_t {
  // The attribute has no number. Its name comes before its value, as text.
  kNamed,
  kUntimedReason,
  kStack,
  kBytes,
  kKernel,
  kApi,
  kFrameSource,
  kQueue,
  kKind,
  kName,
  kTime,
  kEncodedWork,
  kActivity,
  kAsync,
  kLine,
  kOverlaps,
  kTimestampCost,
  kWhyNoTimestampCost,
  kTimestamps,
  kLostOverlap,
  kMostLostOverlap,
  kHostTime,
  kBackgroundTime,
  kChance,
  kRounding,
  kUnseenWork,
  kMostUnseen,
  kOwner,
  kStillRunning,
  kFinished,
  kGpuTime,
  kLibraryTime,
  kWhyNoSamples,
  kAction = 40,
  kObject,
  kLabel,
  kSite,
  kContent,
  kCheck,
  kAliveBytes,
  kDraws,
  kResumes,
  kOvertaken,
};

// What a thread was doing in a host span. A copy has kUpload or kReadback if it moves data from or to the
// host.
enum class Activity : uint8_t {
  kOther,
  kSubmit,
  kCompile,
  kWait,
  kReadback,
  kUpload,
  kAllocate,
  kDisplay,
  // These four come from a sampling profiler, so their times are estimates.
  kScript,
  kGarbageCollection,
  kIdle,
  kRuntime,
  // The tracer's own work on a thread of the program.
  kTracer,
  // Putting commands into a command buffer, or work into a graph.
  kRecord,
};

// What marked the end of a frame.
enum class FrameSource : uint8_t { kUnknown, kProgram, kPresent, kAnimation };

// Why a trace file leaves work out: it came before the delay, after the duration, or past the size limit.
enum class SkipReason : uint8_t { kEarly, kLate, kFull };

enum class Kind : uint8_t { kZone, kSubmit, kBarrier, kLabel, kDispatch, kCopy, kRenderPass, kDraw };

enum class Detail : uint8_t { kZones, kSubmit, kBarrier, kDispatch, kDraw };

enum class ResetMethod : uint8_t { kHost, kCommand, kUnsupported };

// Why a zone has no time. lib/decode/drop-reasons.ts explains each to the user.
enum class DropReason : uint8_t {
  kNone,
  kLimit,
  kSimultaneous,
  kNoResources,
  kPlacement,
  kUnsupportedQueue,
  kProtected,
  kUnfinished,
  kOverwritten,
  kImpossible,
  // The decoder finds these three by itself. They are never written.
  kWrapped,
  kNoPeriod,
  kUnpaired,
  kTiled,
  // Likewise.
  kUnknownKind,
  // Such a zone is counted, and is not among the dropped ones.
  kNotSampled,
  // Only the source that uses WebGPU's queries writes these four.
  kOnlyPasses,
  kOwnTimestamps,
  kNoQueries,
  kEncodedEarlier,
  // These three are for a device whose driver times the work.
  kDroppedByDriver,
  kOtherProfiler,
  kUnknownLaunch,
  // The decoder finds this by itself.
  kOutOfOrder,
  kTooManyPasses,
  kUntracedDevice,
  kNoRecord,
  kNoTimer,
  kDisjoint,
  kContextLost,
};

// The first byte of an event in a submission holds a Kind and these flags.
constexpr uint8_t kEventKind = 0x0f;
constexpr uint8_t kEventEnd = 0x10;
constexpr uint8_t kEventDelta = 0x20;
constexpr uint8_t kEventGroups = 0x40;
constexpr uint8_t kEventAttributes = 0x80;

// The size of the record that starts at `record`, with its header.
inline size_t recordSize(const uint8_t* record) {
  return kRecordHeaderBytes + (record[1] | (size_t{record[2]} << 8) | (size_t{record[3]} << 16));
}

}  // namespace gpu_tracer
