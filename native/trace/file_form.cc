#include "trace/file_form.h"

#include <algorithm>

#include "trace/field_reader.h"

namespace gpu_tracer {
namespace {

// A path starts a text, or follows one of these.
constexpr std::string_view kBeforePath = " \"'(=,";

bool mayHoldPath(const uint8_t* record) {
  const auto type = static_cast<RecordType>(*record);
  return type == RecordType::kProcess || type == RecordType::kName || type == RecordType::kStackFrame ||
         type == RecordType::kWarning;
}

}  // namespace

FileForm::FileForm(std::string_view paths, uint64_t run) : run_(run) {
  const auto next = [&paths] {
    const std::string_view field = paths.substr(0, paths.find('\t'));
    paths.remove_prefix(std::min(paths.size(), field.size() + 1));
    return std::string(field);
  };
  for (std::string from = next(); !from.empty(); from = next()) prefixes_.emplace_back(from, next());
}

void FileForm::applyTo(Bytes& records) {
  rewritten_.clear();
  const uint8_t* copied = records.data();
  const uint8_t* const end = copied + records.size();
  for (const uint8_t* record = copied; record < end; record += recordSize(record)) {
    if (!mayHoldPath(record)) continue;
    rewritten_.insert(rewritten_.end(), copied, record);
    rewrite(record, rewritten_);
    copied = record + recordSize(record);
  }
  if (rewritten_.empty()) return;
  rewritten_.insert(rewritten_.end(), copied, end);
  records.swap(rewritten_);
}

void FileForm::rewrite(const uint8_t* record, Bytes& out) const {
  FieldReader fields(record);
  const RecordType type = fields.type();
  RecordWriter writer(out, type);
  if (type != RecordType::kWarning) writer.number(fields.number());
  if (type == RecordType::kStackFrame) writer.number(fields.number());
  if (type == RecordType::kStackFrame || type == RecordType::kName) writer.text(shorten(fields.text(), true));
  writer.text(shorten(fields.text()));
  writer.bytes(fields.rest().data(), fields.rest().size());
  if (type == RecordType::kProcess && run_ != 0)
    writer.namedAttribute("run", AttributeType::kUnsigned).number(run_);
}

std::string FileForm::shorten(std::string_view text, bool onlyHome) const {
  std::string shortened;
  while (!text.empty()) {
    const auto prefix = std::find_if(prefixes_.begin(), prefixes_.end(), [&](const auto& each) {
      return text.substr(0, each.first.size()) == each.first && (!onlyHome || each.second[0] == '~');
    });
    if (prefix != prefixes_.end()) {
      shortened += prefix->second;
      text.remove_prefix(prefix->first.size());
    }
    const std::string_view word = text.substr(0, std::min(text.find_first_of(kBeforePath), text.size()) + 1);
    shortened += word;
    text.remove_prefix(word.size());
  }
  return shortened;
}

}  // namespace gpu_tracer
