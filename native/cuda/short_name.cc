#include "cuda/short_name.h"

#include <algorithm>
#include <vector>

namespace gpu_tracer::cuda {
namespace {

// The table cuts a longer name.
constexpr size_t kTableWidth = 48;

constexpr std::string_view kOpening = "<({[";
constexpr std::string_view kClosing = ">)}]";

// Splits at each `separator` that is outside all brackets.
std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  size_t from = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); at++) {
    if (depth == 0 && at >= from && text.compare(at, separator.size(), separator) == 0) {
      parts.push_back(text.substr(from, at - from));
      from = at + separator.size();
    }
    if (kOpening.find(text[at]) != std::string_view::npos) depth++;
    if (kClosing.find(text[at]) != std::string_view::npos) depth--;
  }
  parts.push_back(text.substr(from));
  return parts;
}

// The innermost part of a qualified name that the programmer named, with its brackets.
std::string_view innermost(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, "::");
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (part->rfind('{', 0) != 0 && part->rfind("operator()", 0) != 0) return *part;
  }
  return name;
}

std::string_view beforeBrackets(std::string_view name) {
  return name.substr(0, name.find_first_of(kOpening));
}

std::string_view shortArgument(std::string_view argument) {
  // The address of a function is written as in &(op(float)).
  if (argument.rfind("&(", 0) == 0) argument = argument.substr(2, argument.size() - 3);
  // A value of an enumeration is written as in (ggml_type)2.
  const std::string_view part = innermost(argument);
  const std::string_view name = beforeBrackets(part);
  return name.empty() ? part.substr(part.rfind(')') + 1) : name;
}

// Whether a template argument is a class or a function, which says more than a number or a plain type does.
bool isProgramsOwn(std::string_view argument) {
  constexpr std::string_view kPlain[] = {"true", "false", "bool",   "char",     "short", "int",
                                         "long", "float", "double", "unsigned", "void",  "signed"};
  const std::string_view word = argument.substr(0, argument.find_first_of(" *"));
  return word.find_first_not_of("-0123456789ul") != std::string_view::npos &&
         std::find(std::begin(kPlain), std::end(kPlain), word) == std::end(kPlain);
}

// What lies between the first "<" and its ">".
std::string_view templateArguments(std::string_view name) {
  const size_t first = name.find_first_of(kOpening);
  if (first == std::string_view::npos || name[first] != '<') return {};
  return split(name.substr(first + 1), ">").front();
}

}  // namespace

std::string shortName(std::string_view whole) {
  // The last word leaves out the return type.
  const std::string_view function = split(innermost(whole), " ").back();
  std::string name(beforeBrackets(function));
  if (name.empty()) return std::string(whole);
  const std::string_view arguments = templateArguments(function);
  if (arguments.empty()) return name;
  std::string all;
  std::string_view telling;
  for (const std::string_view argument : split(arguments, ", ")) {
    std::string_view text = shortArgument(argument);
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    all.append(all.empty() ? "" : ", ").append(text);
    if (telling.empty() && isProgramsOwn(text)) telling = text;
  }
  const bool fits = name.size() + all.size() + 2 <= kTableWidth;
  return name.append("<").append(fits || telling.empty() ? all : telling).append(">");
}

}  // namespace gpu_tracer::cuda
