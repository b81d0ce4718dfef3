#include "trace/segment_definitions.h"

#include <utility>

#include "trace/field_reader.h"

namespace gpu_tracer {
namespace {

// How many clock samples a segment repeats for each device. They give a reader that begins there the clock's
// rate and drift.
constexpr size_t kRepeatedClocks = 16;
// Warnings past this are written once, and not repeated.
constexpr size_t kMaxWarningBytes = 2048;

Bytes copyOf(const uint8_t* record) { return {record, record + recordSize(record)}; }

}  // namespace

void SegmentDefinitions::write(const uint8_t* record, Bytes& out) {
  FieldReader fields(record);
  switch (fields.type()) {
    case RecordType::kProcess:
      process_ = copyOf(record);
      break;
    case RecordType::kWarning:
      if (warningBytes_ < kMaxWarningBytes && warnings_.insert(copyOf(record)).second)
        warningBytes_ += recordSize(record);
      break;
    case RecordType::kName:
      fields.skip(1).skipText().skipText().skip(1).skipText();
      // Its kernel is the only attribute that a name is written with.
      remember(names_, record).needs = fields.done() ? 0 : fields.skip(1).number();
      return;
    case RecordType::kStackFrame:
      remember(frames_, record).needs = fields.skip(1).number();
      return;
    case RecordType::kKernel:
      // Further facts about a kernel that this segment already has are written at once.
      if (remember(kernels_, record).segment != segment_) return;
      break;
    case RecordType::kThread: {
      Definition& thread = threads_[fields.number()];
      thread.record = copyOf(record);
      // A new name for a thread that this segment already has is written at once.
      if (thread.segment != segment_) return;
      break;
    }
    case RecordType::kHostSpan:
      needThread(fields.number(), out);
      needName(fields.number(), out);
      fields.uint64();
      fields.skip(1).forEachAttribute([&](AttributeKey key, uint64_t value) {
        if (key == AttributeKey::kStack || key == AttributeKey::kSite) needStack(value, out);
        if (key == AttributeKey::kName || key == AttributeKey::kLabel) needName(value, out);
      });
      break;
    case RecordType::kCpuTime:
      needThread(fields.number(), out);
      fields.uint64();
      fields.skip(2).forEachAttribute([&](AttributeKey key, uint64_t value) {
        if (key == AttributeKey::kStack) needStack(value, out);
      });
      break;
    case RecordType::kDevice:
      define(devices_, record, out);
      break;
    case RecordType::kQueue:
      define(queues_, record, out);
      break;
    case RecordType::kCounter:
      define(counters_, record, out);
      break;
    case RecordType::kClock: {
      const uint64_t device = fields.number();
      needDevice(device, out);
      std::deque<Bytes>& clocks = devices_[device].clocks;
      clocks.push_back(copyOf(record));
      if (clocks.size() > kRepeatedClocks) clocks.pop_front();
      break;
    }
    case RecordType::kSubmission:
    case RecordType::kSubmissionPart:
      need(queues_, fields.number(), out);
      FieldReader(record).forEachZone([&](uint64_t name, uint64_t stack) {
        needName(name, out);
        if (stack != 0) needStack(stack, out);
      });
      break;
    case RecordType::kQueueLabel:
      need(queues_, fields.number(), out);
      needName(fields.skip(1).number(), out);
      break;
    case RecordType::kWindowBegin:
      needName(fields.skip(2).number(), out);
      break;
    case RecordType::kWindowEnd:
      fields.skip(2).uint64();
      for (uint64_t count = fields.number(); count > 0; count--, fields.skip(1))
        need(queues_, fields.number(), out);
      break;
    case RecordType::kCounterSample:
      need(counters_, fields.number(), out);
      break;
    default:
      break;
  }
  out.insert(out.end(), record, record + recordSize(record));
}

void SegmentDefinitions::startSegment(Bytes& out) {
  segment_++;
  repeatedBytes_ = 0;
  repeat(process_, out);
  for (const Bytes& warning : warnings_) repeat(warning, out);
}

void SegmentDefinitions::define(Table& table, const uint8_t* record, Bytes& out) {
  FieldReader fields(record);
  Definition& definition = table[fields.number()];
  definition.record = copyOf(record);
  definition.segment = segment_;
  if (&table == &devices_) return;
  definition.device = fields.number();
  needDevice(definition.device, out);
}

void SegmentDefinitions::needDevice(uint64_t id, Bytes& out) {
  Definition& device = devices_[id];
  if (std::exchange(device.segment, segment_) == segment_) return;
  repeat(device.record, out);
  for (const Bytes& clock : device.clocks) repeat(clock, out);
}

void SegmentDefinitions::needThread(uint64_t id, Bytes& out) {
  Definition& thread = threads_[id];
  if (std::exchange(thread.segment, segment_) != segment_) repeat(thread.record, out);
}

void SegmentDefinitions::need(Table& table, uint64_t id, Bytes& out) {
  Definition& definition = table[id];
  if (std::exchange(definition.segment, segment_) == segment_) return;
  needDevice(definition.device, out);
  repeat(definition.record, out);
}

SegmentDefinitions::Numbered& SegmentDefinitions::remember(std::vector<Numbered>& table,
                                                           const uint8_t* record) {
  const uint64_t id = FieldReader(record).number();
  if (id >= table.size()) table.resize(id + 1);
  table[id].records.insert(table[id].records.end(), record, record + recordSize(record));
  return table[id];
}

SegmentDefinitions::Numbered* SegmentDefinitions::claim(std::vector<Numbered>& table, uint64_t id) const {
  return id < table.size() && std::exchange(table[id].segment, segment_) != segment_ ? &table[id] : nullptr;
}

void SegmentDefinitions::needName(uint64_t id, Bytes& out) {
  const Numbered* name = claim(names_, id);
  if (name == nullptr) return;
  if (const Numbered* kernel = claim(kernels_, name->needs)) repeat(kernel->records, out);
  repeat(name->records, out);
}

void SegmentDefinitions::needStack(uint64_t id, Bytes& out) {
  std::vector<const Numbered*> missing;
  for (const Numbered* frame = claim(frames_, id); frame != nullptr; frame = claim(frames_, frame->needs))
    missing.push_back(frame);
  // Callers come first.
  for (auto frame = missing.rbegin(); frame != missing.rend(); ++frame) repeat((*frame)->records, out);
}

void SegmentDefinitions::repeat(const Bytes& record, Bytes& out) {
  out.insert(out.end(), record.begin(), record.end());
  repeatedBytes_ += record.size();
}

}  // namespace gpu_tracer
