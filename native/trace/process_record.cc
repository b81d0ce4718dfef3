#include "trace/process_record.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string>

#include "platform/platform.h"
#include "trace/record_writer.h"
#include "util/crc32.h"

namespace gpu_tracer {
namespace {

using Words = std::vector<std::string>;

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

// A program that sets its title, as npm does, may have put its whole command line into the first word.
std::string programOf(std::string path) {
  if (!platform::isRegularFile(path)) path.erase(std::min(path.find(' '), path.size()));
  return path.substr(path.find_last_of("/\\") + 1);
}

bool isInterpreter(const std::string& program) {
  const auto isLetter = [](unsigned char each) { return std::isalpha(each) != 0; };
  const std::string stem(program.begin(), std::find_if_not(program.begin(), program.end(), isLetter));
  return isOneOf(stem,
                 {"node", "nodejs", "bun", "deno", "electron", "python", "Python", "pypy", "julia", "ruby"});
}

// What an interpreter was told to run, with a space before it. It is empty where that is unclear.
std::string scriptOf(const Words& words) {
  for (size_t i = 1; i < words.size(); i++) {
    const std::string& word = words[i];
    if (isOneOf(word, {"-", "-e", "-p", "-c", "--eval", "--print", "eval"})) break;
    if (word == "-m" && i + 1 < words.size()) return " -m " + words[i + 1];
    if (isOneOf(word, {"-r", "--require", "--import", "--loader", "--preload", "--env-file", "--config"})) {
      i++;
    } else if (word[0] != '-' && word != "run") {
      if (platform::isRegularFile(word)) return " " + word;
      // It may be the value of an option.
      if (words[i - 1][0] != '-') break;
    }
  }
  return {};
}

bool isAskedFor(const char* variable) { return platform::environmentVariable(variable) == "1"; }

std::string describeCommand() {
  const Words words = platform::commandWords();
  if (words.empty()) return {};
  if (!isAskedFor("GPU_TRACER_RUN_ARGUMENTS")) {
    const std::string program = programOf(words[0]);
    return program + (isInterpreter(program) ? scriptOf(words) : "");
  }
  std::string command = words[0];
  for (size_t i = 1; i < words.size(); i++) command.append(" ").append(words[i]);
  return command;
}

}  // namespace

Bytes processRecord() {
  const std::string host = platform::hostName();
  // As hostIdOf() in lib/format/trace-records.ts.
  const uint32_t hostId = crc32(reinterpret_cast<const uint8_t*>(host.data()), host.size()) & UINT16_MAX;
  Bytes record;
  RecordWriter(record, RecordType::kProcess)
      .number(platform::processId())
      .text(describeCommand())
      .text(isAskedFor("GPU_TRACER_RUN_HOST_NAME") ? host : "")
      .uint64(platform::hostNs())
      .uint64(platform::wallNs())
      .namedAttribute("hostId", AttributeType::kUnsigned)
      .number(hostId)
      .namedAttribute("sampled", AttributeType::kUnsigned)
      .number(isAskedFor("GPU_TRACER_RUN_CPU") ? 1 : 0);
  return record;
}

}  // namespace gpu_tracer
