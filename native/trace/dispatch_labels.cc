#include "trace/dispatch_labels.h"

#include "trace/field_reader.h"

namespace gpu_tracer {
namespace {

bool holdsEvents(const uint8_t* record) {
  const auto type = static_cast<RecordType>(*record);
  return type == RecordType::kSubmission || type == RecordType::kSubmissionPart;
}

bool begins(const FieldReader::Event& event, Kind kind) {
  return (event.tag & (kEventKind | kEventEnd)) == static_cast<uint8_t>(kind);
}

// Whether the two are the whole of a dispatch that has times, or that was only not sampled.
bool canLabel(const FieldReader::Event& begin, const FieldReader::Event& end) {
  const uint8_t endOfDispatch = static_cast<uint8_t>(Kind::kDispatch) | kEventEnd;
  return (end.tag & (kEventKind | kEventEnd)) == endOfDispatch && !begin.isDropped && !end.isDropped;
}

// The label takes over the ticks since the event before, and the dispatch then begins with no ticks passed.
void putLabelled(RecordWriter& out, NameId label, const FieldReader::Event& begin,
                 const FieldReader::Event& end) {
  const auto put = [&out](const uint8_t* from, const uint8_t* to) {
    out.bytes(from, static_cast<size_t>(to - from));
  };
  const auto putTag = [&out](uint8_t tag) { out.bytes(&tag, 1); };
  const bool hasTicks = (begin.tag & kEventDelta) != 0;
  const auto labelTag = static_cast<uint8_t>(static_cast<uint8_t>(Kind::kLabel) | (begin.tag & kEventDelta));
  putTag(labelTag);
  put(begin.first + 1, begin.afterTicks);
  out.number(label);
  putTag(begin.tag);
  if (hasTicks) out.number(0);
  put(begin.afterTicks, end.last);
  putTag(labelTag | kEventEnd);
  if (hasTicks) out.number(0);
}

}  // namespace

void listDispatches(const Bytes& records, Names& names, std::vector<NameId>& kernels) {
  for (size_t at = 0; at < records.size(); at += recordSize(&records[at])) {
    if (!holdsEvents(&records[at])) continue;
    FieldReader fields(&records[at]);
    for (fields.skipToEvents(); !fields.done();) {
      const FieldReader::Event event = fields.event();
      if (begins(event, Kind::kDispatch)) kernels.push_back(event.name);
      if (begins(event, Kind::kCopy) && names.text(event.name) == "copyQueryResults") return;
    }
  }
}

Bytes labelDispatches(const Bytes& records, const NameId* labels, size_t count, uint32_t& zones) {
  const NameId* const lastLabel = labels + count;
  Bytes labelled;
  for (size_t at = 0; at < records.size(); at += recordSize(&records[at])) {
    const uint8_t* const record = &records[at];
    FieldReader fields(record);
    RecordWriter out(labelled, fields.type());
    const uint8_t* uncopied = record + kRecordHeaderBytes;
    if (holdsEvents(record)) fields.skipToEvents();
    while (holdsEvents(record) && labels != lastLabel && !fields.done()) {
      const FieldReader::Event begin = fields.event();
      if (!begins(begin, Kind::kDispatch)) continue;
      const NameId label = *labels++;
      if (fields.done()) break;
      const FieldReader::Event end = FieldReader(fields).event();
      if (!canLabel(begin, end)) continue;
      out.bytes(uncopied, static_cast<size_t>(begin.first - uncopied));
      putLabelled(out, label, begin, end);
      uncopied = end.last;
      zones++;
    }
    out.bytes(uncopied, static_cast<size_t>(record + recordSize(record) - uncopied));
  }
  return labelled;
}

}  // namespace gpu_tracer
